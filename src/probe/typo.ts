// A tool that is given a mistyped name fails on an empty tree too, but in other words: it misses its manifest first.
// So such a probe gets a second control, on the version with its manifests as they are and every other file emptied.
import { basename } from 'node:path';
import type { Version } from '../core/types.ts';
import { stageControl, type Ready } from '../workspace/stage/stage.ts';
import type { Manifest } from '../workspace/versions/manifest.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { runOnce, type Run } from './run.ts';
import type { Probe } from './schema.ts';
import { actionsOf } from './steps/kinds.ts';

const SETTINGS =
  /^(\..*|[\w-]+\.(config|workspace)\.\w+|.*\.(toml|ini|cfg|lock)|(package|[jt]sconfig|deno|composer|turbo)[\w.-]*\.jsonc?|pnpm-.*\.yaml|go\.(mod|sum|work)|pom\.xml|(Make|Gem|[Jj]ust)file)$/;
const LOCKFILE = /[.-]lock\b|\.sum$/;
/** The last is Vitest's, which names what it looked for on a line of its own. */
const SAYS_MISSING =
  /not found|no such|missing|(cannot|can't|could not|couldn't) find|does not exist|unknown|is not in|\bno [\w ]{0,30}(named|found|matching|target)|^filter: /i;

const holdsWord = (text: string, word: string): boolean =>
  new RegExp(`(?<![\\w-])${word.replace(/\W/g, '\\$&')}(?![\\w-])`).test(text);

export interface Suspect {
  probe: Probe;
  version: Version;
  staged: Ready;
  /** One of the runs that broke, and the run on the empty tree. */
  run: Run;
  control: Run;
  /** The text of the rule that the probe cites. */
  rule: string;
}

/** The name in the failing command that the project lacks, if none of the project's code had a part in the failure. */
export async function mistypedName(workspace: Workspace, suspect: Suspect): Promise<string | undefined> {
  const { probe, version, staged, run, control, rule } = suspect;
  if (run.kind !== 'broke' || run.detector.exit === 0) return undefined;
  const step = actionsOf(probe.steps)[run.detector.step - 1];
  // An earlier step that only the project passes is how a probe says that it means what is missing.
  const gotAsFar = run.detector.step === 1 || (control.kind === 'broke' && control.detector.step === run.detector.step);
  if (step?.kind !== 'run' || !gotAsFar) return undefined;

  const words = (step.line.match(/[\w./@:+-]+/g) ?? []).map((word) => word.replace(/^\.\//, ''));
  const complaints = run.printed.split('\n').filter((line) => SAYS_MISSING.test(line.slice(0, 1000)));
  const missed = words.filter((word) => /^[\w./@]./.test(word) && complaints.some((line) => holdsWord(line, word)));
  if (missed.length === 0) return undefined;

  const { store } = workspace;
  const manifest = store.load(version);
  const isSettings = (path: string): boolean => SETTINGS.test(basename(path)) && !words.includes(path);
  // What the rule asks for, or a manifest promises, is no slip of the probe's.
  const promises = [...manifest]
    .filter(([path]) => isSettings(path) && !LOCKFILE.test(path))
    .map(([, { blob }]) => store.read(blob).toString());
  const isMeant = (word: string): boolean =>
    manifest.has(word) || [rule, ...promises].some((text) => holdsWord(text, word));
  const name = missed.findLast((word) => !isMeant(word));
  if (name === undefined || missed.some((word) => holdsWord(rule, word) && word.length >= name.length))
    return undefined;

  const blank = store.put(Buffer.alloc(0));
  const hollow: Manifest = new Map(
    [...manifest].map(([path, entry]) => [
      path,
      isSettings(path) || entry.mode === '120000' ? entry : { ...entry, blob: blank },
    ]),
  );
  const box = await stageControl(workspace, staged, hollow, () => true);
  const again = await runOnce(workspace, { ...probe, frozen: undefined }, box);
  return again.kind === 'broke' && again.seen === run.seen ? name : undefined;
}
