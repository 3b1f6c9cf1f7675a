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
    err: z
      .object({ message: z.string().catch(''), stack: z.string().catch(''), expected: shown, actual: shown })
      .optional(),
  }),
);
const reportSchema = z.object({ passes: tests, failures: tests, pending: tests.catch([]), tests });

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
    const key = ({ file, fullTitle }: z.output<typeof tests>[number]): string => `${file} ${fullTitle}`;
    const [pending, listed] = [new Set(report.pending.map(key)), new Set(report.tests.map(key))];
    const hooks = report.failures.filter((test) => !listed.has(key(test)));
    const failed = new Set(report.failures.map(key));
    return [...report.tests, ...hooks].map((test): Reported => {
      const { title, fullTitle, file, err } = test;
      const hasFailed =
        failed.has(key(test)) && Boolean(err?.message || err?.stack || !report.passes.map(key).includes(key(test)));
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
