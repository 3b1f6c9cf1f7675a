// The part of a runner's output that says why a test failed.
import { stripVTControlCharacters } from 'node:util';
import { oneLine } from '../core/text.ts';
import type { Failure } from './suite.ts';

const MAX_LINES = 10;
const MAX_WIDTH = 200;
const NOISE =
  /^\s*(at .*(:\d+\)?|\(.*\))( \{)?$|❯ |⎯|\^+$|Node\.js v|Require stack:|During handling of|Serialized Error|note: run with|● Test suite failed|(> *)?\d* *\| |npm (ERR!|error|warn))/;
const ERROR = /^\s*(?:[\w$.]*(?:Error|Exception)(?: \[\w+\])?:|panic: |fatal error: |error(?:\[\w+\]| TS\d+)?:)/;

function linesOf(text: string): string[] {
  return stripVTControlCharacters(text)
    .split(/\r?\n/)
    .map((line) => line.slice(0, MAX_WIDTH).trimEnd())
    .filter((line) => line !== '' && !NOISE.test(line));
}

/** From the text of one test's failure. The values are taken from it unless they are given. */
export function failureOf(text: string, values: { expected?: string; actual?: string } = {}): Failure {
  const lines = linesOf(text);
  const margin = lines.reduce((least, line) => Math.min(least, line.search(/\S/)), MAX_WIDTH);
  const message = lines.slice(0, MAX_LINES).map((line) => line.slice(margin));
  const labelled = (label: RegExp): string | undefined => lines.map((line) => label.exec(line)?.[1]).find(Boolean);
  const expected = values.expected ?? labelled(/^\s*(?:Expected|expected *|right): +(.+)/);
  const actual = values.actual ?? labelled(/^\s*(?:Received|actual *|left): +(.+)/);
  const both = expected !== undefined && actual !== undefined && expected !== actual;
  return {
    message: message.join('\n') || 'failed',
    ...(both && { expected: oneLine(expected), actual: oneLine(actual) }),
  };
}

/** From all that a process printed: the error that it names, or else its last lines. */
export function crashOf(output: string): Failure {
  const lines = linesOf(output.slice(-200_000));
  const from = lines.some((line) => line.startsWith('Traceback (most'))
    ? lines.findLastIndex((line) => ERROR.test(line))
    : lines.findIndex((line) => ERROR.test(line));
  return failureOf((from < 0 ? lines.slice(-MAX_LINES / 2) : lines.slice(from, from + MAX_LINES / 2)).join('\n'));
}
