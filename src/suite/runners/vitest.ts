// Vitest. Only its JUnit report holds the difference between the values.
import { stripVTControlCharacters } from 'node:util';
import { crashOf, failureOf } from '../failure.ts';
import { REPORT, type Reported, type Runner } from '../suite.ts';
import { byTitle, fileIn, flagsOf, splitAt, without, wordsFor } from '../words.ts';
import { junitCases } from './junit.ts';

const UNWANTED = /^(-[uw]|--(run|watch|ui|update|coverage))$/;
const TYPECHECK = /^--typecheck(\..*)?$/;
const UNHANDLED = /⎯ (Unhandled Rejection|Uncaught Exception|Unhandled (Source )?Error) ⎯+\n([^]*)/;
const UNWANTED_WITH_VALUE = /^--(reporter|outputFile(\..*)?|coverage\..*|bail)$/;
const COMPARED = /^expected (.+) to (?:be|(?:deeply |strictly )?equal) (.+?)(?: \/\/ Object\.is equality)?$/;

export const vitest: Runner = {
  adopt(suite) {
    const found = splitAt(suite, /^vitest$/);
    if (!found || /^(bench|typecheck)$/.test(found.args[0] ?? '')) return undefined;
    const args = without(found.args, UNWANTED, UNWANTED_WITH_VALUE).filter((word) => !/^(run|watch|dev)$/.test(word));
    return { program: [...found.program, 'run'], args };
  },
  select(suite, selection) {
    const files = wordsFor(selection.tests, (test) => fileIn(suite, test));
    return files ? [...files, ...flagsOf(suite.args), ...byTitle('-t', selection)] : suite.args;
  },
  // Without CI, a snapshot that is missing is written, and its test passes.
  reporting: ({ program, args, bails }) => [
    'CI=true',
    ...program,
    // Rewritten code has no types to check.
    ...(bails === undefined ? args : without(args, TYPECHECK)),
    '--coverage.enabled=false',
    bails ? '--bail=1' : '--bail=0',
    '--reporter=junit',
    // That report leaves out the errors that no test caught.
    '--reporter=dot',
    `--outputFile=${REPORT}`,
  ],
  async parse({ report, stdout, stderr, exit }) {
    const tests = (await junitCases(report)).map(
      ({ name, classname, file = classname, failure, skipped }): Reported => {
        const [, actual, expected] =
          COMPARED.exec(failure?.message.includes('…') ? '' : (failure?.message ?? '')) ?? [];
        return {
          titles: name === file ? [] : name.split(' > '),
          file,
          status: failure ? 'failed' : skipped ? 'skipped' : 'passed',
          failure: failure && failureOf(failure.text.trim() || failure.message, { expected, actual }),
        };
      },
    );
    const outside = UNHANDLED.exec(stripVTControlCharacters(`${stderr}\n${stdout}`))?.[3];
    return outside === undefined || exit === 0 || tests.length === 0
      ? tests
      : [...tests, { titles: [], status: 'failed', failure: crashOf(outside) }];
  },
};
