import { posix } from 'node:path';
import { shellWord } from '../../core/text.ts';
import { failureOf } from '../failure.ts';
import { pytestOptions } from '../find/python.ts';
import { isWhole, REPORT, type Failure, type Reported, type Runner } from '../suite.ts';
import { fileIn, flagsOf, without, wordsFor } from '../words.ts';
import { junitCases, type JunitCase } from './junit.ts';

/** Coverage, linters and early stops. A strict config fails for want of any plugin that it names. */
const UNWANTED =
  /^(-x|--(exitfirst|no-cov.*|cov-(branch|append|reset)|flake8|flakes|black|mypy.*|ruff.*|pylint|isort|pep8|pycodestyle|pydocstyle|strict.*|snapshot-update))$/;
const UNWANTED_WITH_VALUE = /^--(cov.*|junit-?xml|maxfail|color|tb)$/;
const LENIENT = ['Config', 'UnknownMark', 'Deprecation'].map((kind) => `-Wignore::pytest.Pytest${kind}Warning`);
const OVERRIDE = ['-o', 'addopts='];

export const pytest: Runner = {
  adopt(suite, sources) {
    const words = [...suite.program, ...suite.args];
    const index = words.findIndex((word) => /^py\.?test(-3)?$/.test(posix.basename(word)));
    const isModule = words[index - 1] === '-m' && /^(python|coverage)[\d.]*$/.test(posix.basename(words[0] ?? ''));
    if (index !== 0 && !isModule) return undefined;
    const options = pytestOptions(sources, suite.cwd);
    const clean = (args: string[]): string[] => without(args, UNWANTED, UNWANTED_WITH_VALUE);
    const python = words[0]?.includes('/bin/') ? `${posix.dirname(words[0])}/python3` : 'python3';
    const args = [...clean(words.slice(index + 1)), ...(options.length > 0 ? [...clean(options), ...OVERRIDE] : [])];
    return { program: [python, '-m', 'pytest'], args };
  },
  select(suite, { tests, by }) {
    const files = wordsFor(tests, (test) => fileIn(suite, test));
    const ids = wordsFor(tests, (test) => test.file && [fileIn(suite, test), ...test.titles].join('::'));
    const chosen = (by === 'name' && !tests.some(isWhole) ? ids : undefined) ?? files;
    return chosen ? [...chosen, ...flagsOf(suite.args)] : suite.args;
  },
  reporting: ({ program, args, bails }) => [
    ...program,
    ...args,
    ...LENIENT,
    ...(bails ? ['-x'] : []),
    '--continue-on-collection-errors',
    '--color=no',
    '--tb=short',
    '-o required_plugins=',
    '-o junit_family=xunit1',
    `--junitxml=${REPORT}`,
  ],
  async parse({ report }, suite, sources) {
    return (await junitCases(report)).map((test): Reported => {
      const { file, classes } = placeOf(test, (path) => sources.has(posix.join(suite.cwd, path)));
      const isModule = test.classname === '' && !test.name.includes('/');
      const skipped = test.skipped?.type === 'pytest.xfail' ? 'expected-failure' : 'skipped';
      const example = Number(/:(\d+): (?:DocTestFailure|UnexpectedException)\s*$/.exec(test.failure?.text ?? '')?.[1]);
      return {
        titles: isModule ? [] : [...classes, test.name],
        file,
        line:
          example || (file === test.file && test.line !== undefined && !isModule ? Number(test.line) + 1 : undefined),
        status: test.failure ? 'failed' : test.skipped ? skipped : 'passed',
        failure: test.failure && explained(test.failure),
      };
    });
  },
  mend({ args }, { stderr }) {
    // A filter may name a warning of a package that is not installed.
    if (
      /parsing the following warning configuration|in parse_warning_filter/.test(stderr) &&
      !args.includes('filterwarnings=')
    )
      return [...args, '-o', 'filterwarnings='];
    const unknown = /error: unrecognized arguments: (.*)/.exec(stderr)?.[1]?.split(' ').map(shellWord) ?? [];
    const plugin = /Error importing plugin "([^"]+)"/.exec(stderr)?.[1];
    const isRefused = (index: number): boolean =>
      (unknown.includes(args[index] ?? '') && args[index]?.startsWith('-')) ||
      (args[index] === '-p' && args[index + 1] === plugin);
    // pytest takes the value of a flag that it does not know for a path.
    const isValue = (word: string, index: number): boolean =>
      isRefused(index - 1) && !args[index - 1]?.includes('=') && !/^-|\/|\.py$|^tests?$/.test(word);
    const kept = args.filter((word, index) => !isRefused(index) && !isValue(word, index));
    return kept.length < args.length ? kept : undefined;
  },
};

/** `file` is where the function is defined, which for an inherited test is not the module that runs it. */
function placeOf(
  { classname, name, file }: JunitCase,
  has: (path: string) => boolean,
): { file?: string; classes: string[] } {
  const parts = (classname || name).split('.');
  for (let length = parts.length; length > 0; length--) {
    const module = `${parts.slice(0, length).join('/')}.py`;
    if (has(module)) return { file: module, classes: parts.slice(length) };
  }
  return { file, classes: [] };
}

const EXPECTED = /^([-\d"'[{(]|[bfr]["']|(True|False|None)$|\w*(expect|want))/i;

function explained({ message, text }: { message: string; text: string }): Failure {
  const lines = text.split('\n');
  const last = lines.findLastIndex((line) => line.startsWith('E '));
  const first = lines.findLastIndex((line, index) => index < last && !/^E( |$)/.test(line)) + 1;
  if (last < 0) {
    // A doctest's failure starts with the prose above it, and its error follows the last example.
    const outcome = lines.findIndex((line) => /^(Expected|UNEXPECTED EXCEPTION)/.test(line));
    const example = lines.findLastIndex((line, index) => index < outcome && /^\d+ +>>>/.test(line));
    const end = lines.findIndex((line, index) => index > outcome && line.startsWith('Traceback'));
    return failureOf(
      outcome < 0
        ? text || message
        : lines.slice(example < 0 ? outcome : example, end < 0 ? undefined : end).join('\n'),
    );
  }
  const said = lines
    .slice(first, last + 1)
    .map((line) => line.slice(1))
    .filter((line) => !/^\s*Use -v/.test(line));
  const [, left, right] = /^\s*(?:AssertionError: )?assert (.+) == (.+)$/.exec(said[0] ?? '') ?? [];
  // An assertion does not say which side is expected, but its source usually shows it.
  const [, leftSource = '', rightSource = ''] = /assert (.+) == (.+)/.exec(lines[first - 1] ?? '') ?? [];
  const isReversed = EXPECTED.test(leftSource) && !EXPECTED.test(rightSource);
  const values = isReversed ? { expected: left, actual: right } : { expected: right, actual: left };
  return failureOf(said.join('\n'), said[0]?.includes('...') ? {} : values);
}
