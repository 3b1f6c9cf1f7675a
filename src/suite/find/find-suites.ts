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
  const tests = testsAmong(steps);
  const last = steps.findLastIndex(({ role }) => role === 'tests');
  const isLeft = (step: Step): boolean => step.role === 'other' && !tests.some((suite) => keyOf(suite) === keyOf(step));
  // What the check runs after its tests is part of it too.
  const rest = steps.flatMap((step, at) => {
    if (step.role === 'inspects') return [suiteOf(step, [])];
    return at > last && isLeft(step) && !step.isIgnored ? [suiteOf(step, steps.slice(0, at).filter(isLeft))] : [];
  });
  return [...tests, ...rest.map((suite) => ({ ...suite, isCheck: true }))];
}

function ownSuites(sources: Sources): Suite[] {
  const python = pythonCommand(sources);
  const made = sources.paths.some((path) => /^(GNUm|M|m)akefile$/.test(path) && /^test *:/m.test(sources.text(path)));
  const byMake = made ? testsAmong(stepsOf('make test', sources)) : [];
  // A Makefile's Go and Rust commands add only tools and flags that a sandbox may lack.
  const fromMake = byMake
    .filter(({ runner }) => runner === 'pytest' || runner === 'unittest')
    .map((suite) => ({ ...suite, prepare: [] }));
  const rootsOf = (file: string): string[] =>
    sources.has(file)
      ? ['']
      : sources.paths.filter((path) => path.endsWith(`/${file}`) && path.split('/').length <= 2).map(parentOf);
  const usual = (file: string, command: string): Suite[] =>
    rootsOf(file).flatMap((cwd) => testsAmong(stepsOf(command, sources, cwd)));
  const others = [
    ...javascript(sources),
    ...usual('go.mod', 'go test ./...'),
    ...usual(
      'Cargo.toml',
      /^\[workspace\]/m.test(sources.text('Cargo.toml')) ? 'cargo test --workspace' : 'cargo test',
    ),
  ];
  // A stray script in another language's project is not its test suite.
  const isPython =
    others.length === 0 ||
    ['pyproject.toml', 'setup.py', 'setup.cfg', 'pytest.ini', 'requirements.txt'].some((file) => sources.has(file));
  const found = [
    ...others,
    ...(fromMake.length > 0 ? fromMake : python && isPython ? testsAmong(stepsOf(python, sources)) : []),
  ];
  return found.length > 0 ? found : byMake;
}

function javascript(sources: Sources): Suite[] {
  const own = packageTests(sources, '');
  return own.length > 0 ? own : packagesBelow(sources, '').flatMap((dir) => packageTests(sources, dir));
}

function packageTests(sources: Sources, cwd: string): Suite[] {
  const scripts = scriptsOf(sources, cwd);
  const run = (name: string): Suite[] => testsAmong(stepsOf(`npm run ${name}`, sources, cwd));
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
