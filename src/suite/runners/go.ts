import { posix } from 'node:path';
import { remember } from '../../core/memo.ts';
import { parseJson } from '../../core/json.ts';
import { shellWord } from '../../core/text.ts';
import { parentOf } from '../../workspace/versions/manifest.ts';
import { crashOf, failureOf } from '../failure.ts';
import { isWhole, type Reported, type Runner, type Sources, type Suite, type TestStatus } from '../suite.ts';
import { flagsOf, without, wordsFor } from '../words.ts';

interface Event {
  Action: string;
  Package?: string;
  ImportPath?: string;
  FailedBuild?: string;
  Test?: string;
  Output?: string;
}

interface Heard {
  unit: string;
  test?: string;
  status?: TestStatus;
  output: string;
}

const STATUS: Record<string, TestStatus | undefined> = { pass: 'passed', fail: 'failed', skip: 'skipped' };
const RACE = /^--?race(=true)?$/;
const FRAMING = /^\s*(=== [A-Z]+ |={18}$|--- [A-Z]+: |FAIL\b|PASS$|exit status |# \S+( \[.*\])?$).*\n/gm;
/** The race detector needs cgo, a C compiler, and a platform and kernel that it knows. */
const CANNOT_DETECT_RACES = /-race (requires cgo|is not supported)|# runtime\/cgo\b|FATAL: ThreadSanitizer/;

export const detectsRaces = ({ runner, args }: Suite): boolean =>
  runner === 'go' && args.some((word) => RACE.test(word));

export const go: Runner = {
  adopt({ program, args }) {
    const [first = '', second, ...rest] = [...program, ...args];
    if (posix.basename(first) !== 'go' || second !== 'test') return undefined;
    const kept = without(rest, /^--?(json|v|cover|failfast)$/, /^--?(cover\w+|count|bench)$/);
    return { program: [first, 'test'], args: kept };
  },
  select({ args }, { tests }) {
    const packages = wordsFor(tests, (test) => test.unit);
    const names = tests.some(isWhole) ? undefined : wordsFor(tests, (test) => test.titles[0]);
    const run = names ? ['-run', shellWord(`^(${names.join('|').replaceAll("'", '')})$`)] : [];
    return packages ? [...flagsOf(args).filter((word) => !word.startsWith('./')), ...run, ...packages] : args;
  },
  reporting: ({ program, args, bails }) => [...program, '-json', '-count=1', ...(bails ? ['-failfast'] : []), ...args],
  parse({ stdout, stderr }, suite, sources) {
    const heard = new Map<string, Heard>();
    const builds = new Map<string, string>();
    for (const line of stdout.split('\n')) {
      // Before Go 1.24, a package that does not compile is reported in plain text.
      const plain = /^FAIL\t(\S+) \[(build|setup) failed\]/.exec(line)?.[1];
      const event = plain ? { Action: 'fail', Package: plain } : (parseJson(line) as Event | undefined);
      if (event?.ImportPath) builds.set(event.ImportPath, (builds.get(event.ImportPath) ?? '') + (event.Output ?? ''));
      if (!event?.Package) continue;
      const { Package: unit, Test: test, Action, Output = '', FailedBuild = '' } = event;
      const one = remember(heard, `${unit} ${test ?? ''}`, (): Heard => ({ unit, test, output: '' }));
      one.output += Output + (builds.get(FailedBuild) ?? '');
      one.status = STATUS[Action] ?? one.status;
    }
    // A test that never ended took its process down, and what holds a failed test says nothing more.
    const explained = new Set<string>();
    for (const { unit, test, status = 'failed' } of heard.values())
      if (status === 'failed' && test)
        for (const depth of test.split('/').keys())
          explained.add(`${unit} ${test.split('/').slice(0, depth).join('/')}`);
    const module = /^module\s+"?([^\s"]+)/m.exec(sources.text(posix.join(suite.cwd, 'go.mod')))?.[1] ?? '';
    const declared = new Map<string, Map<string, string>>();
    return [...heard].flatMap(([key, { unit, test, status = 'failed', output }]): Reported[] => {
      if (explained.has(key) || (!test && status !== 'failed')) return [];
      const titles = test?.split('/') ?? [];
      const dir = posix.join('/', suite.cwd, unit.slice(module.length)).slice(1).replace(/\/$/, '');
      const file = remember(declared, dir, () => testFunctions(sources, dir)).get(titles[0] ?? '');
      const said =
        output.replace(FRAMING, '') ||
        heard.get(`${unit} ${titles[0]}`)?.output.replace(FRAMING, '') ||
        stderr.replace(FRAMING, '');
      const failure = /^panic: /m.test(said) ? crashOf(said.replace(/\ngoroutine [^]*/, '')) : failureOf(said);
      return [
        {
          titles,
          unit,
          file: file && posix.relative(`/${suite.cwd}`, `/${file}`),
          status,
          ...(status === 'failed' && { failure }),
        },
      ];
    });
  },
  mend: (suite, { stdout, stderr }) =>
    detectsRaces(suite) && CANNOT_DETECT_RACES.test(stdout + stderr)
      ? suite.args.filter((word) => !RACE.test(word))
      : undefined,
};

/** The file that declares each function of a package's tests. */
function testFunctions(sources: Sources, dir: string): Map<string, string> {
  const files = sources.paths.filter((path) => path.endsWith('_test.go') && parentOf(path) === dir);
  return new Map(
    files.flatMap((file) =>
      [...sources.text(file).matchAll(/^func (\S+?)\(/gm)].map(([, name = '']) => [name, file] as const),
    ),
  );
}
