// Vitest. Only its JUnit report holds the difference between the values.
import { failureOf } from '../failure.ts';
import { REPORT, type Runner } from '../suite.ts';
import { byTitle, fileIn, flagsOf, splitAt, without, wordsFor } from '../words.ts';
import { junitCases } from './junit.ts';

const UNWANTED = /^(-[uw]|--(run|watch|ui|update|coverage|typecheck(\..*)?))$/;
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
    ...args,
    '--coverage.enabled=false',
    bails ? '--bail=1' : '--bail=0',
    '--reporter=junit',
    `--outputFile=${REPORT}`,
  ],
  async parse({ report }) {
    return (await junitCases(report)).map(({ name, classname, file = classname, failure, skipped }) => {
      const [, actual, expected] = COMPARED.exec(failure?.message.includes('…') ? '' : (failure?.message ?? '')) ?? [];
      return {
        titles: name === file ? [] : name.split(' > '),
        file,
        status: failure ? 'failed' : skipped ? 'skipped' : 'passed',
        failure: failure && failureOf(failure.text.trim() || failure.message, { expected, actual }),
      };
    });
  },
};
