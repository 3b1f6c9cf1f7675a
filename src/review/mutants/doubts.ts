// A test that gave no result here, or that runs a copy of the code, may guard what seems unguarded.
import { testFilesOf } from '../../probe/test-files.ts';
import { isWhole } from '../../suite/suite.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { syntaxOf } from '../diff/syntax/languages.ts';
import { hasFailed, hasPassed, ranAll, type Side } from '../tests/side.ts';
import type { Unit } from './mutant.ts';
import { calledBy, stemOf } from './near-tests.ts';

const BUILT = /(^|\/)(dist|build|out|lib|cjs|esm|umd|bundles?)(\/|$)|\.(min|bundle)\.js$/;
/** These reach code without naming it. */
const END_TO_END = /\b(e2e|integration|acceptance|browser|cypress|playwright)\b/i;
const DECLARES_TESTS = /^\s*((async )?def test|func Test|(it|test|describe)[.(])/m;

/** `isRun`: some test reaches the unit's file. */
export function doubtsIn(workspace: Workspace, side: Side): (unit: Unit, isRun: boolean) => string | undefined {
  const { sources, tests } = side;
  if (!ranAll(side) || tests.some((test) => hasFailed(test) && isWhole(test) && !isCheck(side, test.suite)))
    return () => 'some tests could not be run';
  const testFiles = testFilesOf(workspace.store, workspace.store.load(side.version));
  const heard = new Set(tests.map(({ file }) => file));
  const passing = new Set(tests.filter(hasPassed).map(({ file }) => file));
  const unsure = new Set(tests.filter((test) => !hasPassed(test)).map(({ file }) => file));
  const namesFiles = side.runs.every((run) => run.suite.isCheck || run.tests.every(({ file }) => file !== undefined));
  const silent = sources.paths.filter(
    (path) =>
      unsure.has(path) ||
      (namesFiles &&
        !heard.has(path) &&
        testFiles.mayBe(path) &&
        syntaxOf(path) &&
        DECLARES_TESTS.test(sources.text(path))),
  );
  const borrowed = workspace.config.share.find((path) => BUILT.test(path));
  return (unit, isRun) => {
    const [name, stem] = [calledBy(unit), stemOf(unit.file)];
    const isAbout = (path: string): boolean =>
      stemOf(path) === stem || sources.text(path).includes(name) || (!passing.has(path) && END_TO_END.test(path));
    const test = silent.find(isAbout);
    if (test !== undefined) return `${test} has tests that did not run or did not pass`;
    if (isRun) return undefined;
    const isCopy = (path: string): boolean =>
      path !== unit.file &&
      !testFiles.mayBe(path) &&
      syntaxOf(path)?.family === syntaxOf(unit.file)?.family &&
      (stemOf(path) === stem || (BUILT.test(path) && BUILT.exec(path)?.[0] !== BUILT.exec(unit.file)?.[0])) &&
      sources.text(path).includes(name);
    const copy = borrowed ?? (syntaxOf(unit.file) && sources.paths.find(isCopy));
    return copy && `the tests may run a copy of it, in ${copy}`;
  };
}

function isCheck({ runs }: Side, suite: string): boolean {
  return runs.some((run) => run.suite.isCheck && run.tests.some((test) => test.suite === suite));
}
