// Expectations, each as words for a person and a test of what was seen.
import { isDeepStrictEqual } from 'node:util';
import { parseJson, isMap } from '../core/json.ts';
import { count, oneLine } from '../core/text.ts';
import type { Output } from '../sandbox/session.ts';
import { matchesPattern } from './pattern.ts';
import type { BrowserStep, FileExpectation, HttpStep, Matcher, RunStep } from './schema.ts';

export interface Check {
  /** Such as `stderr contains "row 2"`. It names the expectation in a detector. */
  text: string;
  met: () => boolean;
  /** Once it is not met: what a reader would not see in the text. */
  hint?: () => string | undefined;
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

/** What is expected of a response is expected of each. */
export function httpChecks({ expect = {} }: HttpStep, replies: Reply[]): Check[] {
  const { status, statuses = {}, headers = {}, body, json } = expect;
  const counted = Object.entries(statuses).map(([code, amount]): Check => ({
    text: `${count(amount, 'response')} with status ${code}`,
    met: () => replies.filter((reply) => reply.status === Number(code)).length === amount,
  }));
  const checksOf = (reply: Reply): Check[] => {
    const checks: Check[] = [];
    if (status !== undefined) checks.push({ text: `status ${status}`, met: () => reply.status === status });
    for (const [name, matcher] of Object.entries(headers))
      checks.push(...textChecks(`header ${name}`, matcher, reply.headers[name.toLowerCase()] ?? ''));
    checks.push(...textChecks('body', body, reply.body));
    if (json !== undefined)
      checks.push({ text: `JSON with ${quote(json)}`, met: () => includesJson(parseJson(reply.body), json) });
    return checks.length + counted.length > 0
      ? checks
      : [{ text: 'a status below 400', met: () => reply.status < 400 }];
  };
  const each = replies.map(checksOf);
  const ofAll = (each[0] ?? []).map(({ text }, at): Check => {
    const unmet = (): Check | undefined => each.map((checks) => checks[at] as Check).find(({ met }) => !met());
    return { text, met: () => unmet() === undefined, hint: () => unmet()?.hint?.() };
  });
  return [...counted, ...ofAll];
}

export interface PageState {
  text: string;
  /** Whether it shows each of `rolesOf` its step. */
  roles: boolean[];
  errors: string[];
}

export const rolesOf = ({ expect }: BrowserStep): { role: string; name?: string }[] => [expect?.role ?? []].flat();

export function pageChecks(step: BrowserStep, page: PageState): Check[] {
  const { text, consoleErrors } = step.expect ?? {};
  return [
    ...(consoleErrors === undefined ? [] : [{ text: 'no console error', met: () => page.errors.length === 0 }]),
    ...textChecks('text', text, page.text),
    ...rolesOf(step).map(({ role, name }, at) => ({
      text: `an element with the role ${role}${name === undefined ? '' : ` and the name ${quote(name)}`}`,
      met: () => page.roles[at] === true,
    })),
  ];
}

function textChecks(subject: string, matcher: Matcher | undefined, text: string, negated = false): Check[] {
  if (matcher === undefined) return [];
  const { equals, contains = [], matches, not } = typeof matcher === 'string' ? { equals: matcher } : matcher;
  const check = (yes: string, no: string, value: string, test: () => boolean, hint?: Check['hint']): Check => ({
    text: `${subject} ${negated ? `does not ${no}` : yes} ${value}`,
    met: () => test() !== negated,
    hint: negated ? undefined : hint,
  });
  return [
    ...(equals === undefined
      ? []
      : [
          check(
            'equals',
            'equal',
            quote(String(equals)),
            () => text === String(equals),
            () => difference(subject, String(equals), text),
          ),
        ]),
    ...[contains]
      .flat()
      .map((part) => check('contains', 'contain', quote(String(part)), () => text.includes(String(part)))),
    ...(matches === undefined
      ? []
      : [
          check(
            'matches',
            'match',
            `/${oneLine(matches, 300)}/`,
            () => matchesPattern(matches, text),
            () => slashesHint(matches),
          ),
        ]),
    ...(not === undefined ? [] : textChecks(subject, typeof not === 'object' ? not : { contains: not }, text, true)),
  ];
}

const SHOWN_AROUND = 30;

/** Escapes all but ASCII, so that two texts that differ never look alike. */
const spelled = (text: string): string =>
  JSON.stringify(text).replace(/[^ -~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);

function difference(subject: string, wanted: string, seen: string): string | undefined {
  if (seen === '') return undefined;
  let at = 0;
  while (wanted[at] === seen[at]) at++;
  const from = Math.max(0, at - SHOWN_AROUND);
  const near = (text: string): string =>
    `${from > 0 ? '...' : ''}${spelled(text.slice(from, at + SHOWN_AROUND))}${text.length > at + SHOWN_AROUND ? '...' : ''}`;
  const both = `${near(seen)}, where ${near(wanted)} was expected`;
  const advice = '`equals` is exact: expect that very text, or use `contains`.';
  if (seen === `${wanted}\n` || wanted === `${seen}\n`)
    return `${subject} differs only by a final newline: ${both}. ${advice}`;
  if (seen.replace(/\s/g, '') === wanted.replace(/\s/g, ''))
    return `${subject} differs only in blanks or line ends: ${both}. ${advice}`;
  return `${subject} first differs on line ${seen.slice(0, at).split('\n').length}: ${both}.`;
}

function slashesHint(pattern: string): string | undefined {
  const [, inner, flags = ''] = /^\/(.+)\/([gimsu]*)$/s.exec(pattern) ?? [];
  if (inner === undefined) return undefined;
  const kept = flags.replace(/[gmu]/g, '');
  return `The slashes are part of the pattern. If they only enclose it, write ${oneLine(`${kept && `(?${kept})`}${inner}`, 300)} without them.`;
}

function includesJson(seen: unknown, wanted: unknown): boolean {
  if (Array.isArray(wanted))
    return (
      Array.isArray(seen) && seen.length === wanted.length && wanted.every((item, at) => includesJson(seen[at], item))
    );
  if (wanted === null || typeof wanted !== 'object') return isDeepStrictEqual(seen, wanted);
  if (!isMap(seen)) return false;
  return Object.entries(wanted).every(([key, item]) => Object.hasOwn(seen, key) && includesJson(seen[key], item));
}
