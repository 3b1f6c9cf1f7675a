// Anything that prints TAP. A test is a subtest, or the assertions under one heading, or else one assertion.
import { posix } from 'node:path';
import { inspect } from 'node:util';
import type { Parser, Result } from 'tap-parser';
import { isMap } from '../../core/json.ts';
import { crashOf, failureOf } from '../failure.ts';
import type { Failure, Printed, Reported, Runner, Sources, Suite } from '../suite.ts';
import { fileIn, flagsOf, splitAt, without, wordsFor } from '../words.ts';

interface Point {
  result: Result;
  /** The last comment before it, which tape uses for the test's name. */
  heading?: string;
  /** Set where it ends a subtest. */
  inner?: Point[];
}

const SUMMARY = /^(tests|suites|pass|fail(ed)?|skip(ped)?:?|todo:?|cancelled|duration_ms) +\d|^ok$|^time=/;
const COVERAGE = /^--(100|(no-)?(check-)?coverage|cov|bail|watch|snapshot)$/;

export const tap: Runner = {
  adopt(suite, sources) {
    const ava = splitAt(suite, /^ava$/);
    if (ava)
      return {
        ...ava,
        args: [...without(ava.args, /^(-[tuvw]|--(tap|verbose|watch|fail-fast|update-snapshots))$/), '--tap'],
      };
    const found = splitAt(suite, /^tap$/);
    if (!found) return splitAt(suite, /^tape$/);
    const manifest = sources.text(posix.join(suite.cwd, 'package.json')) + sources.text('package.json');
    const major = Number(/"tap":\s*"\D*(\d+)/.exec(manifest)?.[1] ?? Infinity);
    const noCoverage = major < 18 ? ['--no-coverage'] : ['--disable-coverage', '--allow-empty-coverage'];
    const args = without(found.args, COVERAGE, /^(-R|--(reporter|coverage-report))$/);
    return { ...found, args: [...args, ...noCoverage, '-Rtap'] };
  },
  // AVA names its tests differently when it is given one file, and tape names no file.
  select(suite, { tests }) {
    const files = splitAt(suite, /^tap$/) && wordsFor(tests, (test) => fileIn(suite, test));
    return files ? [...files, ...flagsOf(suite.args)] : suite.args;
  },
  reporting: ({ program, args }) => [...program, ...args],
  parse: parseTap,
};

export async function parseTap({ stdout, stderr }: Printed, suite: Suite, sources: Sources): Promise<Reported[]> {
  if (!/^(TAP version \d+|1\.\.\d+.*)$/m.test(stdout)) return [];
  const { Parser } = await import('tap-parser');
  const parser = new Parser({ omitVersion: true });
  const skipped: Reported[] = [];
  const points = pointsOf(parser, (title) => skipped.push({ titles: [title], status: 'skipped' }));
  parser.end(stdout);

  const testsOf = (level: Point[], titles: string[], file?: string): Reported[] =>
    level.flatMap(({ result, inner }): Reported[] => {
      const isFile = titles.length === 0 && !file && sources.has(posix.join(suite.cwd, result.name));
      const own = { titles: isFile ? [] : [...titles, result.name], file: isFile ? result.name : file };
      const isTest = (point: Point): boolean =>
        point.inner !== undefined || Boolean(point.result.skip || point.result.todo);
      const below = testsOf(inner?.filter(isTest) ?? [], own.titles, own.file);
      const assertions = inner?.filter((point) => !isTest(point)).map((point) => point.result) ?? [];
      const failing = assertions.find((assertion) => !assertion.ok);
      if (!failing && below.some((test) => test.status === 'failed'))
        return assertions.length > 0 ? [{ ...own, status: 'passed' }, ...below] : below;
      if (below.length > 0 && assertions.length === 0 && result.ok) return below;
      const test = { ...own, ...outcomeOf(failing ?? result) };
      if (isFile && !failing && test.status === 'failed') test.failure = crashOf(stderr || stdout);
      return [test, ...below];
    });

  const hasHeadings = points.length > 0 && points.every((point) => point.heading !== undefined && !point.inner);
  if (!hasHeadings) return testsOf(points, []);
  const groups = new Map<string, Result[]>();
  for (const { heading = '', result } of points) groups.set(heading, (groups.get(heading) ?? []).concat(result));
  const tests = [...groups].map(([heading, results]): Reported => {
    const telling =
      results.find((one) => !one.ok && !one.todo) ?? results.find((one) => !one.ok) ?? results.find((one) => !one.skip);
    return { titles: [heading], ...(telling ? outcomeOf(telling) : { status: 'skipped' }) };
  });
  return [...tests, ...skipped];
}

/** The list fills as the parser reads. */
function pointsOf(parser: Parser, onSkip?: (title: string) => void): Point[] {
  const points: Point[] = [];
  let heading: string | undefined;
  let inner: Point[] | undefined;
  parser.on('child', (child: Parser) => (inner = pointsOf(child)));
  parser.on('comment', (comment: string) => {
    const text = comment.replace(/^\s*# ?/, '').trim();
    // A subtest's parser is told its own name in the same way.
    if (text.startsWith('Subtest: ')) inner ??= text === `Subtest: ${parser.name}` ? undefined : [];
    else if (text.startsWith('SKIP ')) onSkip?.(text.slice('SKIP '.length));
    else if (!SUMMARY.test(text)) heading = text.replace(/^TODO /, '');
  });
  parser.on('assert', (result: Result) => {
    points.push({ result, heading, inner });
    inner = undefined;
  });
  return points;
}

function outcomeOf(result: Result): Pick<Reported, 'status' | 'failure'> {
  if (result.skip || (result.todo && result.ok)) return { status: 'skipped' };
  if (result.ok) return { status: 'passed' };
  return { status: result.todo ? 'expected-failure' : 'failed', failure: diagnosed(result) };
}

function diagnosed({ name, diag }: Result): Failure {
  const said: Record<string, unknown> = isMap(diag) ? diag : {};
  const value = (...keys: string[]): string | undefined => {
    const key = keys.find((one) => one in said);
    return key && inspect(said[key], { depth: 5 });
  };
  const [expected, actual] = [value('expected', 'wanted'), value('actual', 'found')];
  const details = [said.details, said.values].flatMap((map) => (isMap(map) ? Object.entries(map).flat() : []));
  const values = expected && actual && !said.diff ? [`expected: ${expected}`, `actual: ${actual}`] : [];
  const lines = [said.error || said.message || name, said.diff, ...details, ...values].filter(
    (line) => typeof line === 'string',
  );
  const text = lines
    .join('\n')
    .replace(/^@@ .*|^--- expected\n\+\+\+ actual$/gm, (line) => (line.startsWith('@') ? '' : '- expected, + actual'));
  const [, removed, added] =
    /^@@.*\n-(.*)\n\+(.*)\n?$(?![^])/m.exec(typeof said.diff === 'string' ? said.diff : '') ?? [];
  return failureOf(text, { expected: expected ?? removed, actual: actual ?? added });
}
