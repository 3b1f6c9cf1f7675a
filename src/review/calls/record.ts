// Runs the tests that are nearest to a change with a recorder in them, and reads the calls that they made.
import { posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseJson } from '../../core/json.ts';
import type { Call } from '../../fuzz/compare/call.ts';
import { moduleNamed } from '../../fuzz/compare/javascript/package.ts';
import type { Language } from '../../fuzz/compare/language.ts';
import { callSchema } from '../../fuzz/compare/schema.ts';
import { testFilesOf, type TestFiles } from '../../probe/test-files.ts';
import { withSession, type Files } from '../../sandbox/session.ts';
import { boxWith, servicesOfChecks, startAll } from '../../probe/services/services.ts';
import { reportingCommand, selected, throughYarn } from '../../suite/command-line.ts';
import type { Ran } from '../../suite/run-suite.ts';
import { standIns } from '../../suite/stand-ins.ts';
import type { Sources, Suite } from '../../suite/suite.ts';
import { boxFor, type Ready } from '../../workspace/stage/stage.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { syntaxOf } from '../diff/syntax/languages.ts';
import { withParser } from '../diff/syntax/parser.ts';
import type { Side } from '../tests/side.ts';
import { watchJavaScript, watchPython } from './watch-calls.ts';

const CALLS = '.probe/calls';
const MAX_CALLS_BYTES = 32 * 2 ** 20;
/** Characters of tests that are rewritten: a few seconds' work. */
const MAX_PARSED = 3_000_000;
const POLL_MS = 25;
const RUNNERS = { javascript: /^(node|vitest|jest|mocha|tap|command)$/, python: /^(pytest|unittest|command)$/ };

export interface Recording {
  side: Side;
  staged: Ready;
  language: Language;
  /** Every changed path. */
  changed: Set<string>;
  limitMs: number;
}

export async function recordCalls(
  workspace: Workspace,
  { side, staged, language, changed, limitMs }: Recording,
): Promise<Call[]> {
  const { sources } = side;
  const tests = testFilesOf(workspace.store, workspace.store.load(side.version));
  const isTest = (path: string): boolean => tests.mayBe(path) && !tests.isProduct(path);
  const code = sources.paths.filter((path) => language.source.test(path) && !path.includes('node_modules/'));
  const distanceOf = distances(tests, changed);
  const runs = side.runs.filter(({ suite }) => !suite.isCheck && RUNNERS[language.name].test(suite.runner));
  const suites = runs.map((run) => nearest(run, distanceOf, limitMs / runs.length));
  const unrun = new Set(side.tests.flatMap(({ file }) => file ?? []));
  for (const file of suites.flatMap(({ files }) => files)) unrun.delete(file);
  const watched = [...new Set([...suites.flatMap(({ files }) => files), ...code.filter(isTest)])].filter(
    (path) => language.source.test(path) && !unrun.has(path),
  );
  if (watched.length === 0 || runs.length === 0) return [];

  const files: Files = {
    ...(await rewritten(watched, sources, tests, isTest)),
    [`${CALLS}.sources`]: JSON.stringify(code.filter((path) => !isTest(path))),
  };
  const commands = suites.map(
    ({ suite }) => `(\n${throughYarn(reportingCommand(suite, standIns(suite, sources, workspace.config)), sources)}\n)`,
  );
  const command = [
    `export PROOFHOUSE_CALLS="$PWD/${CALLS}" PYTHONPATH="\${PYTHONPATH:+$PYTHONPATH:}$PROOFHOUSE_TOOLS/python"`,
    `{\n${commands.join('\n')}\n} >/dev/null 2>&1`,
  ].join('\n');
  const services = servicesOfChecks(workspace, side.version);
  const box = boxWith(boxFor(staged, files), services);
  const { stdout } = await workspace.pool.run(() =>
    withSession(box, files, workspace.signal, async (session) => {
      await startAll(session, box, services);
      // In the background, so that what was recorded is kept when the time is up.
      const output = await session.start({ command });
      const isLate = session.deadline(limitMs);
      while (output().exit === null && !isLate()) await sleep(POLL_MS);
      return session.run({ command: `head -c ${MAX_CALLS_BYTES} ${CALLS}`, maxOutput: MAX_CALLS_BYTES + 1 }, 60_000);
    }),
  );
  return [...new Set(stdout.split('\n'))].flatMap((line) => callSchema.safeParse(parseJson(line)).data ?? []);
}

/** How many imports lead from a file to a changed one. */
function distances(tests: TestFiles, changed: Set<string>): (file: string) => number {
  return (file) => {
    const seen = new Map([[file, 0]]);
    for (const [path, distance] of seen) {
      if (changed.has(path)) return distance;
      for (const next of tests.importsOf(path)) if (!seen.has(next)) seen.set(next, distance + 1);
    }
    return 99;
  };
}

/** As many of a suite's files as should fit in the time, the nearest to the change first. */
function nearest(run: Ran, distanceOf: (file: string) => number, limitMs: number): { suite: Suite; files: string[] } {
  const all = [...new Set(run.tests.flatMap(({ file }) => file ?? []))];
  const room = Math.ceil((all.length * limitMs) / (2 * run.ms));
  if (room >= all.length) return { suite: run.suite, files: all };
  const files = all
    .map((file) => ({ file, distance: distanceOf(file) }))
    .toSorted((a, b) => a.distance - b.distance)
    .slice(0, room)
    .map(({ file }) => file);
  return {
    suite: selected(run.suite, { tests: run.tests.filter(({ file }) => files.includes(file ?? '')), by: 'file' }),
    files,
  };
}

function rewritten(
  paths: string[],
  sources: Sources,
  tests: TestFiles,
  isTest: (path: string) => boolean,
): Promise<Files> {
  const moduleOf = (from: string, specifier: string): string | undefined => {
    const isRelative = /^\.\.?(\/|$)/.test(specifier);
    const aliased = tests.resolve('', specifier.replace(/^[@~#]\/|^src\//, 'src/'));
    if (!isRelative)
      return (
        moduleNamed(specifier, sources) ?? (/^([@~#]|src)\//.test(specifier) && aliased ? `./${aliased}` : undefined)
      );
    const path = posix.join(posix.dirname(from), specifier).replace(/\/$/, '');
    // A package's folder stands for its `main`. A path that git does not have may be built.
    const file = sources.has(posix.join(path, 'package.json')) ? path : (tests.resolve('', path) ?? path);
    return isTest(file) || /^\.\.|\.json$/.test(file) ? undefined : `./${file}`;
  };
  return withParser(
    paths.flatMap((path) => syntaxOf(path) ?? []),
    (parse) => {
      const files: Files = {};
      let room = MAX_PARSED;
      for (const path of paths) {
        const [text, syntax] = [sources.text(path), syntaxOf(path)];
        const root = syntax && (room -= text.length) > 0 ? parse(syntax, text) : undefined;
        if (root)
          files[path] = path.endsWith('.py')
            ? watchPython(text, root)
            : watchJavaScript(text, root, (specifier) => moduleOf(path, specifier));
      }
      return files;
    },
  );
}
