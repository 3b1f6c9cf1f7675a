import * as z from 'zod';
import { parseJson } from '../../core/json.ts';
import { failureOf } from '../failure.ts';
import { HELPER, REPORT, type Reported, type Runner } from '../suite.ts';
import { byTitle, escapePattern, fileIn, flagsOf, splitAt, without, wordsFor } from '../words.ts';

const UNWANTED = /^(-[ub]|--(watch|watchAll|updateSnapshot|coverage|collectCoverage|json|ci|onlyChanged))$/;
const UNWANTED_WITH_VALUE = /^--(reporters|outputFile|coverage[A-Z]\w*|bail)$/;
/** What Jest adds after the failures of a file's tests, as for an `afterAll` that failed. */
const OUTSIDE = /● .{0,12}Test suite failed to run[^]*/;

const reportSchema = z.object({
  testResults: z.array(
    z.object({
      name: z.string(),
      status: z.string(),
      message: z.string().catch(''),
      assertionResults: z.array(
        z.object({
          ancestorTitles: z.array(z.string()),
          title: z.string(),
          status: z.string(),
          failureMessages: z.array(z.string()).catch([]),
        }),
      ),
    }),
  ),
});

export const jest: Runner = {
  // Tests that run in Jest's own process see its command line, and some parse it. This reporter takes our flags off.
  helper: 'module.exports = class { onRunStart() { process.argv.length = 2; } };',
  adopt(suite) {
    const wrapped = splitAt(suite, /^(react-scripts|craco|tsdx|dts)$/);
    const found =
      wrapped?.args[0] === 'test'
        ? { program: [...wrapped.program, 'test', '--watchAll=false'], args: wrapped.args.slice(1) }
        : splitAt(suite, /^jest$/);
    return found && { ...found, args: without(found.args, UNWANTED, UNWANTED_WITH_VALUE) };
  },
  select(suite, selection) {
    const files = wordsFor(selection.tests, (test) => test.file && escapePattern(fileIn(suite, test) ?? ''));
    const args = files ? [...files, ...flagsOf(suite.args), ...byTitle('-t', selection)] : suite.args;
    return [...args, '--coverage=false'];
  },
  reporting: ({ program, args, bails }) => [
    ...program,
    ...without(args, /^--coverage$/),
    '--ci',
    '--coverage=false',
    bails ? '--bail=1' : '--bail=0',
    '--json',
    `--reporters=${HELPER}`,
    `--outputFile=${REPORT}`,
  ],
  parse({ report }) {
    const files = reportSchema.safeParse(parseJson(report)).data?.testResults ?? [];
    return files.flatMap(({ name: file, status, message, assertionResults }): Reported[] => {
      const tests = assertionResults.map((test): Reported => ({
        titles: [...test.ancestorTitles, test.title],
        file,
        status: test.status === 'passed' || test.status === 'failed' ? test.status : 'skipped',
        failure: test.status === 'failed' ? failureOf(test.failureMessages[0] ?? '') : undefined,
      }));
      const outside = tests.some((test) => test.status === 'failed') ? OUTSIDE.exec(message)?.[0] : message;
      return status === 'failed' && outside !== undefined
        ? [...tests, { titles: [], file, status: 'failed', failure: failureOf(outside) }]
        : tests;
    });
  },
};
