// A probe that names a file under .probe/ and never supplies it fails on correct code, and the empty tree does not show that.
import { posix } from 'node:path';
import { shellWord } from '../core/text.ts';
import type { Ready } from '../workspace/stage/stage.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { expectedFiles } from './expect.ts';
import { filesOf, runOnce, type Run } from './run.ts';
import type { Probe, RunStep } from './schema.ts';
import { actionsOf } from './steps/kinds.ts';
import { keyOf } from './verdict.ts';

/** A name that goes on with a variable or a glob is not known. */
const NAMED = /(?<![\w.-])\.probe\/[\p{L}\d_.@+/-]*[\p{L}\d_](?![\p{L}\d_.@+/-]*[\p{L}\d_*?${[])/gu;
const ABSENT = /missing|absent|non.?existent|not.?(exist|found|there)|no.?such|ENOENT|can.?(no)?t.(open|read|find)/i;
/** In prose, what is missing may as well be a column. */
const ABOUT_ABSENCE =
  /non.?existent|not exist|no such|(missing|absent) (\w+ )?(file|path|folder|directory|input|config)|(file|path|folder|directory|input|config)( that)? is (missing|absent|not (there|found))/i;
/** Each costs two runs. */
const MAX_TRIED = 3;

/** The names that the failing step, or a script of the probe, may have got wrong, as far as the probe's text tells. */
export function doubtfulNames(probe: Probe, at: number): { name: string; meant?: string }[] {
  const actions = actionsOf(probe.steps);
  const failing = actions[at];
  if (failing?.kind !== 'run') return [];
  const scripts = Object.values(probe.files ?? {}).filter((content) => typeof content === 'string');
  const supplied = Object.keys(filesOf({ files: probe.files }));
  const all = JSON.stringify([probe.steps, scripts]);
  const unused = supplied.find((path) => !all.includes(posix.basename(path)));
  const { expect = {} } = failing.step;
  const named: string[] = [failing.line, ...scripts].join('\n').match(NAMED) ?? [];
  const earlier = JSON.stringify(actions.slice(0, at).map(({ step }) => step));
  const isKnown = (name: string): boolean =>
    supplied.some((path) => path === name || [`${name}/`, `${name} `].some((start) => path.startsWith(start))) ||
    earlier.includes(name) ||
    expectedFiles(expect).some(({ path }) => posix.normalize(path) === name) ||
    ABSENT.test(name);
  // A file that is supplied and never used outweighs these weaker signs.
  const seemsMeant = (name: string): boolean =>
    named.filter((other) => other === name).length > 1 ||
    ABOUT_ABSENCE.test(probe.hypothesis ?? '') ||
    expectsRefusal(expect, posix.basename(name));
  return [...new Set(named)]
    .filter((name) => !isKnown(name) && (unused !== undefined || !seemsMeant(name)))
    .map((name) => ({ name, meant: unused }));
}

/** An error that is about the file's absence, or any error at all. */
function expectsRefusal({ exit = 0, stdout, stderr }: NonNullable<RunStep['expect']>, file: string): boolean {
  const wanted = [stdout, stderr]
    .flatMap((matcher) => (typeof matcher === 'object' ? [matcher.equals, matcher.contains, matcher.matches] : matcher))
    .flatMap((text) => text ?? [])
    .join('\n');
  return wanted === '' ? exit !== 0 : ABSENT.test(wanted) || wanted.includes(file);
}

/** The file that no step made, and without which the probe fails in another way than with it. */
export async function unsuppliedFile(
  workspace: Workspace,
  probe: Probe,
  staged: Ready,
  { detector }: Run & { kind: 'broke' },
): Promise<string | undefined> {
  const at = detector.step - 1;
  const failing = actionsOf(probe.steps)[at];
  if (failing?.kind !== 'run' || detector.exit === null) return undefined;
  const ending = (...steps: RunStep[]): Promise<Run> =>
    runOnce(workspace, { ...probe, steps: [...(probe.steps ?? []).slice(0, at), ...steps] }, staged);
  for (const { name, meant } of doubtfulNames(probe, at).slice(0, MAX_TRIED)) {
    const file = { path: name, exists: false };
    const without = await ending({ ...failing.step, expect: { exit: detector.exit, file } });
    if (without.kind !== 'held') continue;
    // An output that the program never got to write is absent too, but supplying it changes nothing.
    const supply = `mkdir -p ${shellWord(posix.dirname(name))} && cat ${shellWord(meant ?? '/dev/null')} > ${shellWord(name)}`;
    const given = await ending({ run: supply }, failing.step);
    const isSame = given.kind === 'broke' && keyOf({ ...given.detector, step: detector.step }) === keyOf(detector);
    if (given.kind !== 'stopped' && !isSame) return name;
  }
  return undefined;
}
