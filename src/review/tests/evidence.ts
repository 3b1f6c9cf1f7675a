// How a finding about tests is shown, and shown again.
import { join } from 'node:path';
import { statOf } from '../../core/files.ts';
import { parentOf } from '../../workspace/versions/manifest.ts';
import type { Json } from '../../core/digest.ts';
import type { ReviewFinding } from '../../core/review.ts';
import { count, hanging, oneLine, shellWord } from '../../core/text.ts';
import { gitLine, tryGit } from '../../git/git.ts';
import { probeContent } from '../../probe/schema.ts';
import { servicesOfChecks } from '../../probe/services/services.ts';
import { plainCommand, throughYarn, selected, typedCommand } from '../../suite/command-line.ts';
import { standIns } from '../../suite/stand-ins.ts';
import type { TestResult } from '../../suite/suite.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { runOf, type Side } from './side.ts';

const SHOWN_TESTS = 5;
const SELECTED_TESTS = 3;
const MAX_FROZEN_BYTES = 2 ** 20;
const MAX_RESTORED_FILES = 8;
const PROBE_SECONDS = 600;

/** `"adds up"`, or `"adds up" and 3 more tests`. */
export function namesOf([first, ...others]: TestResult[]): string {
  return `"${oneLine(first?.name ?? '', 90)}"${others.length > 0 ? ` and ${count(others.length, 'more test')}` : ''}`;
}

export function placeOf(test: TestResult | undefined): Pick<ReviewFinding, 'file' | 'line'> {
  return { ...(test?.file && { file: test.file }), ...(test?.line && { line: test.line }) };
}

/** A line for each of the first few tests. */
export function rows<T extends { test: TestResult }>(items: T[], say: (item: T) => string): string {
  const shown = items.slice(0, SHOWN_TESTS).map((item) => `${oneLine(item.test.name, 90)}: ${oneLine(say(item), 160)}`);
  return [...shown, ...(items.length > SHOWN_TESTS ? [`and ${items.length - SHOWN_TESTS} more`] : [])].join('\n');
}

export function valueOf({ failure }: TestResult): string {
  return failure?.actual === undefined
    ? (failure?.message ?? 'failed')
    : `expected ${failure.expected}, got ${failure.actual}`;
}

/** The first test's assertion in full, and a line for each of the next few. */
export function failuresOf([first, ...others]: TestResult[]): string {
  const { message = 'failed', expected, actual } = first?.failure ?? {};
  const said =
    actual === undefined || !message.includes('\n')
      ? message
      : `${message.split('\n')[0]}\nexpected: ${expected}\nactual:   ${actual}`;
  const different = others.filter((test) => test.failure?.message !== message).map((test) => ({ test }));
  return different.length === 0
    ? said
    : `${oneLine(first?.name ?? '', 90)}: ${hanging(said)}\n${rows(different, ({ test }) => valueOf(test))}`;
}

interface Showing {
  side: Side;
  tests: TestResult[];
  title: string;
  /** The side's files that a probe carries. */
  frozen: string[];
  /** Whether the working tree has other files in their place. */
  isCrossed?: boolean;
  /** Whether they depend on other tests, so that the whole suite must run. */
  needsOthers?: boolean;
}

/** A command and a probe that run a few of these tests, which fail on this side. */
export function showing(
  workspace: Workspace,
  { side, tests, title, frozen, isCrossed, needsOthers }: Showing,
): Pick<ReviewFinding, 'reproduce' | 'probe'> {
  const [first] = tests;
  const run = first && runOf(side, first);
  if (!run) return {};
  const few = tests.filter((test) => test.suite === first.suite).slice(0, SELECTED_TESTS);
  const suite = needsOthers ? run.suite : selected(run.suite, { tests: few, by: 'name' });
  const files = [...new Set(frozen)].map((path) => ({ path, content: workspace.file(side.version, path) }));
  const present = files.flatMap(({ path, content }) => (content ? [{ path, content }] : []));
  const needs = servicesOfChecks(workspace, side.version).map(([name]) => name);
  const probe: Json = {
    hypothesis: title,
    category: 'real-caller',
    rule: { id: 'tests', text: "The project's own tests pass." },
    ...(needs.length > 0 && { needs }),
    ...(present.length > 0 && {
      frozen: Object.fromEntries(present.map(({ path, content }) => [path, probeContent(content)])),
    }),
    steps: [
      {
        run: [
          ...files.filter(({ content }) => !content).map(({ path }) => `rm -f -- ${shellWord(path)}`),
          ...standIns(suite, side.sources, workspace.config),
          throughYarn(plainCommand(suite), side.sources),
        ].join('\n'),
        timeout: PROBE_SECONDS,
        expect: { exit: 0 },
      },
    ],
  };
  // A probe knows only the exit code.
  const canProbe = run.exit !== 0 && present.reduce((sum, { content }) => sum + content.length, 0) <= MAX_FROZEN_BYTES;
  const reproduce =
    isCrossed && files.length > 0 ? inCopy(workspace.root, files, typedCommand(suite)) : typedCommand(suite);
  return { ...(reproduce && { reproduce }), ...(canProbe && { probe }) };
}

/** Runs the command in a copy that has the base's files, so that the user's own stay as they are. */
function inCopy(root: string, files: { path: string; content?: Buffer }[], command: string): string | undefined {
  if (files.length > MAX_RESTORED_FILES) return undefined;
  const steps = files.map(({ path, content }) => {
    if (!content) return `rm -f -- ${shellWord(path)}`;
    const id = gitLine(root, ['hash-object', '--stdin'], { stdin: content });
    // A base that was never committed is not in git.
    if (!id || !tryGit(root, ['cat-file', '-e', id])) return undefined;
    const folder = statOf(join(root, parentOf(path))) ? '' : `mkdir -p -- ${shellWord(parentOf(path))} && `;
    return `${folder}git show ${id.slice(0, 12)} >${shellWord(path)}`;
  });
  return steps.includes(undefined)
    ? undefined
    : `(d=$(mktemp -d) && cp -a . "$d" && cd "$d" && ${[...steps, command].join(' && ')})`;
}
