// Mocha. Its report is read from stdout, because old versions cannot write it to a file.
import * as z from 'zod';
import { parseJson } from '../../core/json.ts';
import { failureOf } from '../failure.ts';
import type { Reported, Runner, TestStatus } from '../suite.ts';
import { byTitle, splitAt, without } from '../words.ts';

const shown = z
  .unknown()
  .transform((value) => (typeof value === 'string' ? value : JSON.stringify(value)))
  .optional();
const tests = z.array(
  z.object({
    title: z.string(),
    fullTitle: z.string(),
    file: z.string().optional().catch(undefined),
    duration: z.unknown().optional(),
    speed: z.unknown().optional(),
    err: z
      .object({ message: z.string().catch(''), stack: z.string().catch(''), expected: shown, actual: shown })
      .optional(),
  }),
);
const reportSchema = z.object({ failures: tests, pending: tests.catch([]), tests });

export const mocha: Runner = {
  adopt(suite) {
    const found = splitAt(suite, /^(_|ts-)?mocha$/);
    const reporter = /^(-[RO]|--reporter(-options?)?)$/;
    return found && { ...found, args: without(found.args, /^(-[bw]|--(bail|watch))$/, reporter) };
  },
  // Every file is loaded even so: Mocha's files share their globals and root hooks.
  select({ args }, selection) {
    const isFiltered = args.some((word) => /^'?(-[gfi]$|--(f?grep|invert))/.test(word));
    return isFiltered ? args : [...args, ...byTitle('--grep', { ...selection, by: 'name' })];
  },
  reporting: ({ program, args, bails }) => [...program, ...args, ...(bails ? ['--bail'] : []), '--reporter', 'json'],
  parse({ stdout }) {
    const json = stdout.slice(stdout.lastIndexOf('{\n  "stats": {'));
    const report = reportSchema.safeParse(parseJson(json.slice(0, json.indexOf('\n}') + 2))).data;
    if (!report) return [];
    // Each list has its own copy of a test, and only all of its fields tell it from one of the same name.
    const key = (test: z.output<typeof tests>[number]): string => JSON.stringify(test);
    const keysOf = (list: z.output<typeof tests>): Set<string> => new Set(list.map(key));
    const [pending, listed, failed] = [keysOf(report.pending), keysOf(report.tests), keysOf(report.failures)];
    const hooks = report.failures.filter((test) => !listed.has(key(test)));
    return [...report.tests, ...hooks].map((test): Reported => {
      const { title, fullTitle, file, err } = test;
      const hasFailed = failed.has(key(test));
      const status: TestStatus = hasFailed ? 'failed' : pending.has(key(test)) ? 'skipped' : 'passed';
      const text = err?.stack.includes(err.message) ? err.stack : err?.message;
      return {
        titles: [fullTitle.slice(0, fullTitle.length - title.length).trim(), title].filter(Boolean),
        file,
        status,
        failure: hasFailed ? failureOf(text ?? '', err) : undefined,
      };
    });
  },
};
