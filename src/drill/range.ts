// Where a drill's commands run. Each starts from the same copy, in the sandbox of probes, and leaves nothing behind.
import { mkdtempSync, realpathSync } from 'node:fs';
import { join, posix } from 'node:path';
import { tempDir } from '../core/environment.ts';
import { missingCommand } from '../sandbox/describe-output.ts';
import { expectedFiles } from '../probe/expect.ts';
import { run as runStep } from '../probe/steps/run.ts';
import { bareBox } from '../workspace/stage/bare-box.ts';
import type { Project } from '../config/project.ts';
import { removeTree, writeAtomic } from '../core/files.ts';
import type { Box } from '../sandbox/box.ts';
import { withScratch } from '../sandbox/scratch.ts';
import { withSession, type Output } from '../sandbox/session.ts';
import { Workspace } from '../workspace/workspace.ts';
import { commitFile, makeCopy } from './copy.ts';
import { DECOY_MARK, type Adopted, type Drill } from './file.ts';
import { lendOwnCommand } from './own-command.ts';
import type { GateRun } from './trace.ts';
import type { Tree } from './tree.ts';

/** How a shell reports SIGILL, SIGABRT, SIGBUS, SIGFPE, SIGKILL, SIGSEGV and SIGTERM. */
const SIGNAL_EXITS = [132, 134, 135, 136, 137, 139, 143];

export interface Range {
  run(command: string, plant?: Uint8Array, adopted?: Adopted): Promise<GateRun>;
  /** Runs the gate with this at the decoy's path. The output reads as if that were the plant's. */
  decoy(content: Uint8Array): Promise<GateRun>;
  /** Commits a plant in the copy, for every later run. */
  commit(plant: Uint8Array): void;
}

export function withRange<T>(
  project: Project,
  drill: Drill,
  tree: Tree,
  use: (range: Range) => Promise<T>,
): Promise<T> {
  const { root } = project;
  return withScratch(async (copy) => {
    project.progress.status('Copying the repository');
    makeCopy(
      root,
      tree.copied.filter((path) => path !== drill.strayReceipt),
      copy,
    );
    // Not in the cache, which no sandbox may see.
    const visible = realpathSync(mkdtempSync(join(tempDir(), 'proofhouse-drill-')));
    try {
      const own = lendOwnCommand(root, visible);
      const bare = bareBox(new Workspace(project));
      const box: Box = {
        ...bare,
        tree: { layers: [copy] },
        lent: tree.lent.map((path) => ({ at: join(root, path), layers: [join(root, path)] })),
        readOnly: [...bare.readOnly, ...own.readOnly],
        writable: [visible],
        env: { ...bare.env, PATH: `${bare.env.PATH}:${own.bin}`, PROOFHOUSE_HOME: own.home },
      };
      return await use({
        run: (command, plant, adopted) => runIn(project, box, drill, command, plant, adopted),
        async decoy(content) {
          const run = await runIn(project, box, { ...drill, plant: drill.decoy }, drill.gate, content);
          const [stdout = '', stderr = ''] = [run.stdout, run.stderr].map((text) => text.replaceAll(DECOY_MARK, ''));
          return { ...run, stdout, stderr };
        },
        commit(plant) {
          writeAtomic(join(copy, drill.plant), plant);
          commitFile(copy, drill.plant);
        },
      });
    } finally {
      removeTree(visible);
    }
  });
}

function runIn(
  { signal }: Project,
  box: Box,
  { cwd, plant: path, timeout }: Drill,
  command: string,
  plant: Uint8Array | undefined,
  adopted: Adopted = {},
): Promise<GateRun> {
  return withSession(box, plant ? { [path]: plant } : {}, signal, async (session) => {
    // A gate can adopt a plant and still fail for another reason, so any exit code will do unless one is given.
    const file = expectedFiles(adopted).map((one) => ({ ...one, path: posix.join(cwd, one.path) }));
    const expect = { exit: { not: -1 }, ...adopted, file };
    const step = await runStep(
      { session, services: [], ports: {}, sharesPorts: false },
      { run: command, cwd, timeout, expect },
    );
    // Only bubblewrap shows every copy at one path.
    const [stdout = '', stderr = ''] = [step.stdout, step.stderr].map((text) =>
      text.replaceAll(session.root, box.root),
    );
    const output = { exit: step.exit, stdout, stderr };
    return { ...output, adopted: step.failed === undefined, unfinished: whyUnfinished(command, output, step.failed) };
  });
}

function whyUnfinished(command: string, output: Output, failed: string | undefined): string | undefined {
  if (output.exit === null) return `was stopped, where it was expected that it ${failed}`;
  if (output.exit === 126 || output.exit === 127 || missingCommand(command, output)) return 'could not be run';
  return SIGNAL_EXITS.includes(output.exit) ? `died of signal ${output.exit - 128}` : undefined;
}
