// node:test. Its TAP and JUnit reports name no file for a test that passed, so its events are written out as they are.
import { posix } from 'node:path';
import { parseJson } from '../../core/json.ts';
import { shellWord } from '../../core/text.ts';
import { crashOf, failureOf } from '../failure.ts';
import { HELPER, isWhole, REPORT, type Reported, type Runner } from '../suite.ts';
import { escapePattern, fileIn, flagsOf, without, wordsFor } from '../words.ts';

const helper = `const { inspect } = require('node:util');
module.exports = async function* (events) {
  for await (const { type, data } of events) {
    if (!/^test:(start|pass|fail|stderr)$/.test(type)) continue;
    const { name, nesting, file, line, skip, todo, message, details: { type: kind, error } = {} } = data;
    const cause = error?.cause ?? error;
    const show = (key) => (/equal$/i.test(cause?.operator) && !/^not/.test(cause.operator) ? inspect(cause[key], { depth: 5 }) : undefined);
    const text = message ?? (cause?.message ? (cause.name ?? 'Error') + ': ' + cause.message : cause && String(cause));
    const marks = { skip: skip !== undefined && skip !== false, todo: todo !== undefined && todo !== false };
    yield JSON.stringify({ type, name, nesting, file, line, kind, text, why: error?.failureType, expected: show('expected'), actual: show('actual'), ...marks }) + '\\n';
  }
};`;

interface Event {
  type: string;
  name: string;
  nesting: number;
  file?: string;
  line?: number;
  kind?: string;
  text?: string;
  why?: string;
  expected?: string;
  actual?: string;
  skip: boolean;
  todo: boolean;
}

export const node: Runner = {
  adopt({ program, args }) {
    const [first = '', ...rest] = [...program, ...args];
    if (!/^(node|tsx)$/.test(posix.basename(first)) || !rest.includes('--test')) return undefined;
    const unwanted = /^--(watch|experimental-test-coverage|test-update-snapshots)$/;
    return { program: [first], args: without(rest, unwanted, /^--test-(reporter|coverage)[\w-]*$/) };
  },
  select(suite, { tests, by }) {
    const files = wordsFor(tests, (test) => fileIn(suite, test));
    const needed = tests.flatMap(({ titles, startedBy }) => titles.slice(startedBy ? titles.indexOf(startedBy) : -1));
    const titles = [...new Set(needed)].map(escapePattern).join('|');
    const isNamed = by === 'name' && tests.length <= 50 && !tests.some(isWhole);
    const names = isNamed ? [shellWord(`--test-name-pattern=^(${titles})$`)] : [];
    return files ? [...names, ...flagsOf(suite.args), ...files] : suite.args;
  },
  reporting: ({ program, args }) => [
    ...program,
    `--test-reporter=${HELPER}`,
    `--test-reporter-destination=${REPORT}`,
    ...args,
  ],
  helper,
  parse({ report }) {
    const tests: Reported[] = [];
    const open: { name: string; from: number }[] = [];
    const printed = new Map<string, string>();
    for (const event of report.split('\n').flatMap((line) => (parseJson(line) as Event | undefined) ?? [])) {
      const { type, name, nesting, line, text = '' } = event;
      const file = event.file?.replace(/^file:\/\//, '');
      const base = posix.basename(file ?? '');
      if (type === 'test:stderr') printed.set(base, `${printed.get(base) ?? ''}${text.replace(/\n?$/, '\n')}`);
      if (type === 'test:start') open.splice(nesting, Infinity, { name, from: tests.length });
      if (type !== 'test:pass' && type !== 'test:fail') continue;
      if (event.kind !== 'suite')
        for (const inner of tests.slice(open[nesting]?.from ?? Infinity)) inner.startedBy = name;
      const failed = type === 'test:fail';
      const isSaidByOthers = failed ? event.why === 'subtestsFailed' : event.kind === 'suite' && !event.skip;
      if (isSaidByOthers) continue;
      const status = event.todo && failed ? 'expected-failure' : event.skip ? 'skipped' : failed ? 'failed' : 'passed';
      const isFile = nesting === 0 && /\.[cm]?[jt]sx?$/.test(name) && file?.endsWith(name);
      const failure = isFile ? crashOf(printed.get(base) ?? text) : failureOf(text, event);
      tests.push({
        titles: isFile ? [] : [...open.slice(0, nesting).map((outer) => outer.name), name],
        file,
        // A loader that compiles the file moves its lines.
        line: /\.[cm]?js$/.test(base) && !isFile ? line : undefined,
        status: event.todo && !failed ? 'skipped' : status,
        ...(failed && { failure }),
      });
    }
    return tests;
  },
};
