// Expectations, each as words for a person and a test of what was seen.
import { isDeepStrictEqual } from 'node:util';
import { oneLine } from '../../core/text.ts';
import type { Output } from '../../exec/session.ts';
import { matchesPattern } from './pattern.ts';
import type { FileExpectation, HttpStep, Matcher, RunStep } from './schema.ts';

export interface Check {
  /** Such as `stderr contains "row 2"`. It names the expectation in a detector. */
  text: string;
  met: () => boolean;
}

export interface Reply {
  status: number;
  headers: Record<string, string>;
  body: string;
}

const quote = (value: unknown): string => oneLine(JSON.stringify(value).replaceAll('  ', ' \\u0020'), 300);

export function runChecks({ expect = {} }: RunStep, output: Output, files: Map<string, string | undefined>): Check[] {
  const { exit = 0 } = expect;
  return [
    typeof exit === 'number'
      ? { text: `exit ${exit}`, met: () => output.exit === exit }
      : { text: `an exit other than ${exit.not}`, met: () => output.exit !== exit.not },
    ...textChecks('stdout', expect.stdout, output.stdout),
    ...textChecks('stderr', expect.stderr, output.stderr),
    ...expectedFiles(expect).flatMap(({ path, exists = true, ...matcher }) => [
      {
        text: `file ${path} ${exists ? 'exists' : 'does not exist'}`,
        met: () => (files.get(path) !== undefined) === exists,
      },
      ...textChecks(`file ${path}`, matcher, files.get(path) ?? ''),
    ]),
  ];
}

export function expectedFiles({ file }: NonNullable<RunStep['expect']> = {}): FileExpectation[] {
  if (file === undefined || Array.isArray(file)) return file ?? [];
  if (typeof file.path === 'string') return [file as FileExpectation];
  return Object.entries(file as Record<string, object>).map(([path, matcher]) => ({ path, ...matcher }));
}

export function httpChecks({ expect = {} }: HttpStep, reply: Reply): Check[] {
  const { status, headers = {}, body, json } = expect;
  const checks: Check[] = [];
  if (status !== undefined) checks.push({ text: `status ${status}`, met: () => reply.status === status });
  for (const [name, matcher] of Object.entries(headers))
    checks.push(...textChecks(`header ${name}`, matcher, reply.headers[name.toLowerCase()] ?? ''));
  checks.push(...textChecks('body', body, reply.body));
  if (json !== undefined)
    checks.push({ text: `JSON with ${quote(json)}`, met: () => includesJson(parsed(reply.body), json) });
  return checks.length > 0 ? checks : [{ text: 'a status below 400', met: () => reply.status < 400 }];
}

function textChecks(subject: string, matcher: Matcher | undefined, text: string, negated = false): Check[] {
  if (matcher === undefined) return [];
  const { equals, contains = [], matches, not } = typeof matcher === 'string' ? { equals: matcher } : matcher;
  const check = (yes: string, no: string, value: string, test: () => boolean): Check => ({
    text: `${subject} ${negated ? `does not ${no}` : yes} ${value}`,
    met: () => test() !== negated,
  });
  return [
    ...(equals === undefined ? [] : [check('equals', 'equal', quote(String(equals)), () => text === String(equals))]),
    ...[contains]
      .flat()
      .map((part) => check('contains', 'contain', quote(String(part)), () => text.includes(String(part)))),
    ...(matches === undefined
      ? []
      : [check('matches', 'match', `/${oneLine(matches, 300)}/`, () => matchesPattern(matches, text))]),
    ...(not === undefined ? [] : textChecks(subject, typeof not === 'object' ? not : { contains: not }, text, true)),
  ];
}

function parsed(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}

function includesJson(seen: unknown, wanted: unknown): boolean {
  if (Array.isArray(wanted))
    return (
      Array.isArray(seen) && seen.length === wanted.length && wanted.every((item, at) => includesJson(seen[at], item))
    );
  if (wanted === null || typeof wanted !== 'object') return isDeepStrictEqual(seen, wanted);
  if (seen === null || typeof seen !== 'object' || Array.isArray(seen)) return false;
  return Object.entries(wanted).every(
    ([key, item]) => Object.hasOwn(seen, key) && includesJson((seen as Record<string, unknown>)[key], item),
  );
}
