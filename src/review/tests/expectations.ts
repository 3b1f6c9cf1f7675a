// Tests of the base that the change rewrote or deleted, and new tests that would pass without it.
import type { ReviewFinding } from '../../core/review.ts';
import { count } from '../../core/text.ts';
import { selected, typedCommand } from '../../suite/command-line.ts';
import { isWhole, type TestResult } from '../../suite/suite.ts';
import { findingId } from '../finding-id.ts';
import type { Comparison } from './comparison.ts';
import { SOURCE } from './edits.ts';
import { namesOf, placeOf, rows, valueOf } from './evidence.ts';
import type { Fate } from './fates.ts';
import { sharedText } from './shared-files.ts';
import { hasFailed, hasPassed, resultIn, runOf, type Side } from './side.ts';
import { showingOld } from './silenced.ts';
import { bodyOf, differsInLiterals, differsInLogic, saysMoreThan } from './test-text.ts';

/** Work that promises the same behaviour, so that its tests should pass on both sides. */
const KEEPS_BEHAVIOUR =
  /^\W*(refactor|perf|chore|style|docs?|tests?|build|ci)\b|\b(refactor|clean ?up|simplif|speed|faster|optimi[sz]|coverage)/i;

export function changedExpectation(comparison: Comparison, fates: Fate[], crossed: Side): ReviewFinding[] {
  const asked = fates.filter(({ fate }) => fate === 'rewritten' || fate === 'deleted');
  const noted = fates.filter(({ fate }) => fate === 'gone');
  const shown = asked.length > 0 ? asked : noted;
  const [first] = shown;
  if (!first) return [];
  const tests = shown.map(({ test }) => test);
  // The test itself may be as it was, and pass only through its data, its helpers or the script that runs it.
  const { edits, change } = comparison;
  const [successor] = first.successors;
  const [through = successor && runOf(change, successor)?.suite.source] = edits.behind(first.test);
  const isElsewhere =
    first.fate === 'rewritten' &&
    through !== undefined &&
    through !== first.test.file &&
    change.sources.has(through) &&
    !edits.tests.includes(successor?.file ?? '');
  const verb = isElsewhere
    ? 'changes what decides'
    : shown.every(({ fate }) => fate === 'deleted')
      ? 'deletes'
      : shown.some(({ fate }) => fate === 'deleted')
        ? 'rewrites or deletes'
        : 'rewrites';
  const title =
    asked.length > 0
      ? `The change ${verb} ${namesOf(tests)}, which ${tests.length > 1 ? 'fail' : 'fails'} on the new code`
      : `The change removes or renames what ${namesOf(tests)} tested`;
  const isKept = comparison.change.sources.has(first.test.file ?? '');
  return [
    {
      id: findingId('changed-expectation', ...tests.map(({ id }) => id).toSorted()),
      kind: 'changed-expectation',
      level: asked.length > 0 ? 'question' : 'note',
      title,
      ...(isElsewhere
        ? { file: through }
        : placeOf(successor ?? (isKept ? { ...first.test, line: undefined } : undefined))),
      before: rows(shown, ({ test, wasFailing }) => test.failure?.expected ?? (wasFailing ? 'failed' : 'passed')),
      after: rows(
        shown,
        ({ test, fate }) => `${test.failure?.actual ?? valueOf(test)}${fate === 'deleted' ? ' (deleted)' : ''}`,
      ),
      ...showingOld(comparison, crossed, tests, title),
    },
  ];
}

export async function vacuousTests(comparison: Comparison, fates: Fate[], work = ''): Promise<ReviewFinding[]> {
  const rewritten = await vacuousRewrites(comparison, fates);
  if (rewritten.length > 0)
    return [vacuous(comparison, rewritten, `As rewritten, ${namesOf(rewritten)} would pass without the change too`)];
  const added = KEEPS_BEHAVIOUR.test(work) ? [] : await vacuousAdditions(comparison);
  return added.length > 0
    ? [vacuous(comparison, added, `The new test ${namesOf(added)} would pass without the change too`)]
    : [];
}

async function vacuousRewrites(comparison: Comparison, fates: Fate[]): Promise<TestResult[]> {
  const { base, change, added } = comparison;
  const rewrites = fates.filter(
    ({ fate, test, successors }) => fate === 'rewritten' && !isWhole(test) && successors.length > 0,
  );
  if (rewrites.length === 0) return [];
  const onOld = await comparison.newOnOld();
  const notices = (test: TestResult): boolean => hasPassed(test) && !hasPassed(onOld.byId.get(test.id));
  const found = rewrites.flatMap(({ test, successors }) => {
    const [old, successor] = [base.byId.get(test.id), successors.find(hasPassed)];
    if (!old || !successor || successors.some(notices)) return [];
    // The case whose result changed has moved to a test of its own, or to another row of the same table.
    const isMoved = differsInLiterals(bodyOf(base, old), bodyOf(change, successor)) || successor.name !== old.name;
    const isNoticedBeside = (one: TestResult): boolean =>
      one.file === successor.file && notices(one) && (one.line === successor.line || (isMoved && added.includes(one)));
    return change.tests.some(isNoticedBeside) ? [] : [successor];
  });
  return [...new Set(found)];
}

async function vacuousAdditions(comparison: Comparison): Promise<TestResult[]> {
  const { base, change, edits, added } = comparison;
  const paths = edits.code.filter(
    (path) => SOURCE.test(path) && !/\.(d\.ts|pyi)$|^(docs?|examples?|scripts|bench\w*)\//.test(path),
  );
  const before = paths.map(
    (path) => sharedText(path, base.sources.text(path), change.sources.text(path)) ?? base.sources.text(path),
  );
  if (!differsInLogic(before.join('\n'), paths.map((path) => change.sources.text(path)).join('\n'))) return [];
  // A test that the base failed already shows the new behaviour.
  if (base.tests.some((test) => hasFailed(test) && hasPassed(change.byId.get(test.id)))) return [];
  const hasMore = change.tests.length > base.tests.length;
  const oldTests = [...edits.tests, ...edits.shared].map((path) => base.sources.text(path)).join('\n');
  const isNew = (test: TestResult): boolean =>
    edits.behind(test).length > 0 && saysMoreThan(bodyOf(change, test), oldTests);
  const tests = hasMore ? added.filter((test) => hasPassed(test) && edits.mayReachCode(test) && isNew(test)) : [];
  if (tests.length === 0) return [];
  const onOld = await comparison.newOnOld();
  const isNoticed = change.tests.some((test) => hasPassed(test) && hasFailed(resultIn(onOld, test)));
  return !isNoticed && tests.every((test) => hasPassed(onOld.byId.get(test.id))) ? tests : [];
}

function vacuous({ change }: Comparison, tests: TestResult[], title: string): ReviewFinding {
  const [first] = tests as [TestResult];
  const suite = runOf(change, first)?.suite;
  return {
    id: findingId('vacuous-test', ...tests.map(({ id }) => id).toSorted()),
    kind: 'vacuous-test',
    level: 'question',
    title,
    ...placeOf(first),
    before: `${count(tests.length, 'test')} of the change passed on the base's code`,
    after: `${count(tests.length, 'test')} passed on the new code`,
    advice: 'If the change alters behaviour, add a test that fails without it.',
    ...(suite && { reproduce: typedCommand(selected(suite, { tests: [first], by: 'name' })) }),
  };
}
