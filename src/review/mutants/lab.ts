// Where mutants run: the version's box with rewritten files laid over it. Nothing here is a version, and nothing is kept.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { removeTree } from '../../core/files.ts';
import { packageFile } from '../../core/home.ts';
import type { Version } from '../../core/types.ts';
import { flatten, writeFiles, type Box } from '../../sandbox/box.ts';
import { sandbox } from '../../sandbox/sandbox.ts';
import { withScratch } from '../../sandbox/scratch.ts';
import { withSession, type Files, type Output } from '../../sandbox/session.ts';
import { keepingGoCache, withGoCache } from '../../workspace/stage/go-cache.ts';
import { PREPARE_MS } from '../../workspace/stage/setup.ts';
import { stage, type Ready } from '../../workspace/stage/stage.ts';
import { settingsOf } from '../../workspace/versions/settings.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { readLog, type Log } from './log.ts';
import type { Mutant } from './mutant.ts';

/** A test that takes longer is not replayed, and a mutant that has cost as much in replays gets a run of its own. */
const REPLAYS = { testMs: 250, mutantMs: 500 };
/** The longest that a timer can wait. */
const LONGEST_MS = 2 ** 31 - 1;

export class Lab {
  readonly workspace: Workspace;
  readonly version: Version;
  readonly staged: Ready;
  readonly deadline: number;
  /** Aborted at the deadline too. */
  readonly signal: AbortSignal;
  /** The folder that rewritten files read. They write to the log beside it, and can replace neither. */
  readonly runtime: string;
  readonly #dir: string;
  #lent: Box['lent'];

  constructor(workspace: Workspace, version: Version, staged: Ready, dir: string, deadline: number) {
    this.workspace = workspace;
    this.version = version;
    this.staged = staged;
    this.deadline = deadline;
    const left = Math.min(LONGEST_MS, Math.max(0, Math.ceil(this.msLeft)));
    const timeUp = new AbortController();
    setTimeout(() => timeUp.abort(), left).unref();
    this.signal = AbortSignal.any([workspace.signal, timeUp.signal]);
    this.#dir = dir;
    this.#lent = staged.box.lent;
    this.runtime = join(dir, 'mutants');
    fs.cpSync(packageFile('templates/mutants'), this.runtime, { recursive: true });
    this.switchOn([]);
  }

  get msLeft(): number {
    return this.deadline - performance.now();
  }

  /** For the next run: `on` are on throughout, and `replay` may each be tried inside a test that has passed. */
  switchOn(on: Mutant[], replay: Mutant[] = []): void {
    removeTree(join(this.runtime, 'on'));
    fs.mkdirSync(join(this.runtime, 'on'));
    for (const { id } of on) fs.writeFileSync(join(this.runtime, 'on', String(id)), '');
    const settings = {
      ...REPLAYS,
      replay: replay.map(({ id }) => id),
      until: Date.now() + Math.min(this.msLeft, LONGEST_MS) / 2,
    };
    fs.writeFileSync(join(this.runtime, 'settings.json'), JSON.stringify(settings));
    fs.writeFileSync(`${this.runtime}.log`, '');
  }

  /** What the run since `switchOn` has noted. */
  log(): Log {
    return readLog(`${this.runtime}.log`);
  }

  /** Lays files over the version, and builds it again if it has a build. `more` commands run after that, once for all runs. */
  async withFiles<T>(files: Files, more: string[], use: (staged: Ready) => Promise<T>): Promise<T | 'unbuilt'> {
    const { box: own } = this.staged;
    const dir = fs.mkdtempSync(join(this.#dir, 'tree-'));
    const [layer, keep, lent] = [join(dir, 'files'), join(dir, 'built'), this.#lent];
    try {
      fs.mkdirSync(layer);
      writeFiles(layer, files);
      const layers = [...('layers' in own.tree ? own.tree.layers : []), layer];
      const box: Box = {
        ...own,
        tree: { layers },
        lent,
        env: { ...own.env, PROOFHOUSE_MUTANTS: this.runtime },
        readOnly: [...own.readOnly, this.runtime],
        writable: [...own.writable, `${this.runtime}.log`],
      };
      const commands = [settingsOf(this.workspace, this.version).build ?? [], more].flat();
      if (commands.length === 0) return await use({ ...this.staged, box });
      await flatten(layers, keep);
      if (!(await this.#builds({ ...box, tree: { keep } }, keep, commands))) return 'unbuilt';
      this.#lent = withGoCache(box, keep);
      return await use({ ...this.staged, box: { ...box, tree: { layers: [keep] }, lent: this.#lent } });
    } finally {
      this.#lent = lent;
      removeTree(dir);
    }
  }

  async #builds(box: Box, keep: string, commands: string[]): Promise<boolean> {
    const { workspace, signal } = this;
    const hasMounts = sandbox().name === 'bubblewrap';
    const isGo = hasMounts && [...workspace.store.load(this.version).keys()].some((path) => path.endsWith('.go'));
    const command = commands.map((one) => `(${one}\n)`).join(' && ');
    const { exit } = await workspace.pool.run(() =>
      withSession(box, {}, signal, (session) => {
        const build = (): Promise<Output> => session.run({ command }, PREPARE_MS);
        return isGo ? keepingGoCache(box, session, build) : build();
      }),
    );
    // With no mounts, what was lent has been copied into the build, and every run would copy it twice.
    if (!hasMounts) for (const { path } of this.staged.folders) removeTree(join(keep, path));
    return exit === 0;
  }
}

/** Gives `undefined` where the version cannot be run, or the deadline passes first. */
export async function withLab<T>(
  workspace: Workspace,
  version: Version,
  deadline: number,
  use: (lab: Lab) => Promise<T>,
): Promise<T | undefined> {
  const staged = performance.now() < deadline ? await stage(workspace, version) : undefined;
  if (staged?.kind !== 'ready') return undefined;
  return withScratch(async (dir) => {
    const lab = new Lab(workspace, version, staged, dir, deadline);
    try {
      return await use(lab);
    } catch (error) {
      if (workspace.signal.aborted || !lab.signal.aborted || error !== lab.signal.reason) throw error;
      return undefined;
    } finally {
      workspace.progress.status(undefined);
    }
  });
}
