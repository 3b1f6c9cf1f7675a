// Takes out of a text what changes from run to run, and finds the line that names an error.
import { stripVTControlCharacters } from 'node:util';
import { oneLine } from '../core/text.ts';

const VOLATILE: [RegExp, string][] = [
  [/\b\d{4}-\d\d-\d\d[T ]\d\d[:_]\d\d(?:[:_]\d\d(?:[._,]\d+)?)?(?:Z|[+-]\d\d:?\d\d)?/g, '<time>'],
  [/\b\d\d:\d\d:\d\d(?:\.\d+)?\b|\b1\d{9}(?:\d{3})?(?:\.\d+)?\b/g, '<time>'],
  [/\b\d{1,12}(?:\.\d{1,12})? ?(?:[nµum]?s|secs?|(?:milli)?seconds?)\b|(?<=duration(?:_ms)?:? )[\d.]+/g, '<time>'],
  [/\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b0x[0-9a-f]{6,16}\b/gi, '<id>'],
  [/(?<=\b(?:pid|process|node|goroutine|thread(?: '\w{1,40}')?)[ :=]\(?)\d+/gi, '<id>'],
  [/(?<=(?:127\.0\.0\.1|localhost|::1\]?):)[3-6]\d{4}\b/g, '<port>'],
  [/(?<=\/tmp\/)[\w.-]+/g, '<name>'],
];

const LOCATIONS: [RegExp, string][] = [
  [/(?:file:\/\/)?(?<![\w/])(?:[\w.@<>-]*\/)+[\w.@<>-]*\.\w+|(?<![\w/.:])\.{0,2}(?:\/[\w.@<>-]+){2,}\/?/g, '<path>'],
  [/(?<=<path>|\.\w{1,4})(?::\d+){1,2}\b|(?<=<path>)\(\d+,\d+\)| \(\d+:\d+\)/g, ''],
  [/\b(line|column|col|position|offset|char|at) \d+(?::\d+)?/gi, '$1 <n>'],
];

const replaceAll = (text: string, rules: [RegExp, string][]): string =>
  rules.reduce((result, [pattern, by]) => result.replace(pattern, by), text);

/** `root` is where the copy was, which differs between runs that are not sandboxed. */
export function normalise(text: string, root: string): string {
  const relative = stripVTControlCharacters(text).replaceAll(root, '/project').replaceAll(encodeURI(root), '/project');
  return replaceAll(relative, VOLATILE);
}

const THROWN =
  /^\s*(?:Uncaught |Exception in thread "[^"]*" )?(?:[\w$.]*(?:Error|Exception)(?: \[\w+\])?(?::|$)|panic: |fatal error: )/i;
const MAX_LINE = 400;

/** The line of normalised output that names the error. Runtimes print a location or a trace before it. */
export function errorLine(stderr: string, stdout = ''): string {
  const linesOf = (text: string): string[] =>
    text
      .split('\n')
      .map((line) => line.slice(0, MAX_LINE))
      .filter((line) => line.trim() !== '');
  const lines = linesOf(stderr).filter((line) => !/^\((node:|Use `node)/.test(line));
  const traceback = lines.findLastIndex((line) => line.startsWith('Traceback (most recent call last)'));
  const panic = lines.findIndex((line) => /^thread .* panicked at .*:$/.test(line));
  const line =
    (traceback >= 0 ? lines.slice(traceback + 1).find((text) => !text.startsWith(' ')) : undefined) ??
    (panic >= 0 ? lines[panic + 1] : undefined) ??
    lines.find((text) => THROWN.test(text)) ??
    lines[0] ??
    linesOf(stdout).find((text) => THROWN.test(text.replace(/^E /, '')));
  return oneLine(replaceAll(line ?? '', LOCATIONS));
}
