// Which commands are a version's tests. Nothing of the project's is run.
import { posix } from 'node:path';
import { isMap } from '../../core/json.ts';
import { parentOf } from '../../workspace/versions/manifest.ts';
import { keyOf, type Sources, type Suite } from '../suite.ts';
import { follow, type Step } from './follow.ts';
import { manifestOf, packagesBelow, scriptsOf } from './package-scripts.ts';
import { pythonCommand, pythonPath } from './python.ts';

const OTHER_SCRIPTS = /^(tests?[:_-](unit|only|run|node|js|ci|src)|unit([:-]?tests?)?|tests|spec|jest|mocha|vitest)$/;
const LOOKS_LIKE_TESTS = /(\b|_)(tests?|specs?|uvu|jasmine|qunit|lab|borp|bats|prove|rspec|phpunit)(\b|_)/i;
const BUILDS =
  /^((vue-)?tsc|babel|rollup|webpack|esbuild|tsup|tshy|unbuild|swc|vite|rimraf|rm|del|mkdir|mkdirp|cp|shx|cc|gcc)$/;
const TIDIES = /cov|report|badge|build|compile|clean|docs?\b(?!\/)|stop|teardown|kill/i;
/** The flags with which Go and Cargo run other tests than they usually do, or check more. */
const SELECTS = /^'?--?(race|tags|(all-)?features|F|short|skip)\b/;

/** The suites that these checks run, and the project's own where the checks run no tests. */
export function findSuites(sources: Sources, checks: string[] = []): Suite[] {
  const checked = checks.flatMap((check) => suitesOfCheck(check, sources));
  const all = checked.some((suite) => !suite.isCheck) ? checked : [...checked, ...ownSuites(sources)];
  const distinct = [...new Map(all.map((suite) => [keyOf(suite), suite])).values()];
  return distinct.map((suite) =>
    posix.basename(suite.program[0] ?? '').startsWith('python')
      ? { ...suite, env: [...suite.env, ...pythonPath(sources, suite.cwd)] }
      : suite,
  );
}

const stepsOf = (text: string, sources: Sources, cwd = ''): Step[] => follow({ name: '', cwd, text }, sources);

function suitesOfCheck(check: string, sources: Sources): Suite[] {
  const steps = stepsOf(check, sources);
  if (!steps.some(({ role }) => role === 'tests')) {
    const isCheck = !steps.some(
      (step) => step.role === 'other' && !BUILDS.test(step.program[0] ?? '') && !/build/.test(step.script),
    );
    return [{ runner: 'command', cwd: '', env: [], program: [check], args: [], prepare: [], isCheck }];
  }
  return withChecks(steps, () => true);
}

/** The tests, and as checks those of the linters and of the steps after the tests that are wanted. */
function withChecks(steps: Step[], isWanted: (step: Step) => boolean): Suite[] {
  const tests = testsAmong(steps);
  const isTest = (step: Step): boolean => tests.some((suite) => keyOf(suite) === keyOf(step));
  const last = steps.findLastIndex(isTest);
  if (last < 0) return tests;
  const isLeft = (step: Step): boolean => step.role === 'other' && !isTest(step);
  const rest = steps.flatMap((step, at) => {
    if (!isWanted(step)) return [];
    if (step.role === 'inspects') return [suiteOf(step, [])];
    return at > last && isLeft(step) && !step.isIgnored ? [suiteOf(step, steps.slice(0, at).filter(isLeft))] : [];
  });
  return [...tests, ...rest.map((suite) => ({ ...suite, isCheck: true }))];
}

/** As a smoke test or an example does. */
function runsTheProject({ role, program, script }: Step): boolean {
  return role === 'other' && !BUILDS.test(program[0] ?? '') && !TIDIES.test([script, ...program].join(' '));
}

function ownSuites(sources: Sources): Suite[] {
  const python = pythonCommand(sources);
  const made = sources.paths.some((path) => /^(GNUm|M|m)akefile$/.test(path) && /^test *:/m.test(sources.text(path)));
  const byMake = made ? withChecks(stepsOf('make test', sources), runsTheProject) : [];
  const fromMake = byMake
    .filter(({ runner }) => runner === 'pytest' || runner === 'unittest')
    .map((suite) => ({ ...suite, prepare: [] }));
  const others = [...javascript(sources), ...compiled(sources, byMake)];
  // A stray script in another language's project is not its test suite.
  const isPython =
    others.length === 0 ||
    ['pyproject.toml', 'setup.py', 'setup.cfg', 'pytest.ini', 'requirements.txt'].some((file) => sources.has(file));
  const found = [
    ...others,
    ...(fromMake.length > 0 ? fromMake : python && isPython ? testsAmong(stepsOf(python, sources)) : []),
  ];
  const hasRunner = byMake.some(({ runner }) => runner !== 'command');
  return found.length > 0 ? [...found, ...byMake.filter(({ runner }) => hasRunner && runner === 'command')] : byMake;
}

/** Go and Rust. A Makefile's commands mostly add tools that a sandbox may lack, so they count only where they would show something else. */
function compiled(sources: Sources, byMake: Suite[]): Suite[] {
  const rootsOf = (file: string): string[] =>
    sources.has(file)
      ? ['']
      : sources.paths.filter((path) => path.endsWith(`/${file}`) && path.split('/').length <= 2).map(parentOf);
  const used = [...sources.text('go.work').matchAll(/^\s*(?:use\s+)?\.\/(\S+?)\/?\s*$/gm)].map(([, dir = '']) => dir);
  const cargo = /^\[workspace\]/m.test(sources.text('Cargo.toml')) ? 'cargo test --workspace' : 'cargo test';
  const usual = [
    ...[...rootsOf('go.mod'), ...used].flatMap((cwd) => testsAmong(stepsOf('go test ./...', sources, cwd))),
    ...rootsOf('Cargo.toml').flatMap((cwd) => testsAmong(stepsOf(cargo, sources, cwd))),
  ];
  const made = byMake
    .filter(({ runner }) => runner === 'go' || runner === 'cargo')
    .map((suite) => ({ ...suite, prepare: [] }));
  const isBeside = (one: Suite, other: Suite): boolean => one.runner === other.runner && one.cwd === other.cwd;
  const differs = (suite: Suite): boolean =>
    suite.env.length > 0 || suite.args.some((word) => SELECTS.test(word)) || !usual.some((one) => isBeside(one, suite));
  if (!made.some(differs)) return usual;
  const isMade = (suite: Suite): boolean =>
    made.some((one) => isBeside(one, suite) && suite.args.every((word) => one.args.includes(word)));
  return [...usual.filter((suite) => !isMade(suite)), ...made];
}

function javascript(sources: Sources): Suite[] {
  const own = packageTests(sources, '');
  return own.length > 0 ? own : packagesBelow(sources, '').flatMap((dir) => packageTests(sources, dir));
}

function packageTests(sources: Sources, cwd: string): Suite[] {
  const scripts = scriptsOf(sources, cwd);
  const run = (name: string): Suite[] => withChecks(stepsOf(`npm run ${name}`, sources, cwd), runsTheProject);
  if (scripts.test !== undefined && !scripts.test.includes('no test specified')) {
    const suites = run('test');
    if (suites.length > 0) return suites;
  }
  const other = Object.keys(scripts)
    .filter((name) => OTHER_SCRIPTS.test(name))
    .map(run)
    .find((suites) => suites.length > 0);
  // A test script that runs no tests succeeds whatever they do.
  if (other) return other.map((suite) => ({ ...suite, isIgnored: suite.isIgnored || scripts.test !== undefined }));
  if (scripts.test !== undefined && !scripts.test.includes('no test specified')) return [];
  const files = sources.paths.filter(
    (path) => path.startsWith(cwd) && /(\.(test|spec)|(^|\/)(tests?|__tests__)\/.*)\.[cm]?[jt]sx?$/.test(path),
  );
  const { devDependencies } = manifestOf(sources, cwd);
  const installed = ['vitest', 'jest', 'mocha', 'ava', 'tap'].find(
    (name) => isMap(devDependencies) && name in devDependencies,
  );
  const command =
    installed ??
    (cwd === '' && files.some((file) => /['"]node:test['"]/.test(sources.text(file))) ? 'node --test' : undefined);
  return command && files.length > 0 ? testsAmong(stepsOf(command, sources, cwd)) : [];
}

/** Each step that runs tests, with the steps before it that may make what the tests need. */
function testsAmong(steps: Step[]): Suite[] {
  const unknown = steps.filter(
    (step) =>
      step.role === 'other' &&
      !BUILDS.test(step.program[0] ?? '') &&
      !/^(pre|post)|build|compile|clean/.test(step.script),
  );
  const named = unknown.filter((step) => LOOKS_LIKE_TESTS.test(step.program.join(' ')));
  const known = steps.filter(({ role }) => role === 'tests');
  const tests = known.length + named.length > 0 ? [...known, ...named] : unknown.slice(-1);
  return steps.flatMap((step, index) => {
    const before = steps
      .slice(0, index)
      .filter((one) => one.role === 'other' && !tests.includes(one) && [step.cwd, ''].includes(one.cwd));
    return tests.includes(step) ? [suiteOf(step, before)] : [];
  });
}

function suiteOf({ role: _role, script: _script, ...suite }: Step, before: Step[]): Suite {
  const prepare = before.map(({ cwd, env, program, isIgnored }) => {
    const command = [...env, ...program, ...(isIgnored ? ['|| true'] : [])].join(' ');
    return cwd === suite.cwd ? command : `(cd ${posix.relative(`/${suite.cwd}`, '/')} && ${command})`;
  });
  return { ...suite, prepare };
}
