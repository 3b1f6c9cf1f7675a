// The versions of the runtimes that a project's probes get. They are asked inside a box, where shims pick as they will for probes.
import { join } from 'node:path';
import { versionNumberIn } from '../../core/text.ts';
import { LANGUAGES } from '../../ecosystems/ecosystems.ts';
import { withScratch } from '../../sandbox/scratch.ts';
import { withSession } from '../../sandbox/session.ts';
import { only } from '../versions/manifest.ts';
import { writeTree } from '../versions/write-tree.ts';
import type { Workspace } from '../workspace.ts';
import { bareBox } from './bare-box.ts';
import { installedIn } from './installed.ts';

const ASK_MS = 30_000;
const PINS = [
  '.python-version',
  '.ruby-version',
  '.node-version',
  '.tool-versions',
  'mise.toml',
  'rust-toolchain',
  'rust-toolchain.toml',
];

export function toolchainOf(workspace: Workspace): Promise<Record<string, string>> {
  return (workspace.toolchain ??= withScratch((dir) => {
    const manifest = workspace.working.manifest;
    const paths = [...manifest.keys()];
    writeTree(workspace.store, only(manifest, PINS), dir);
    const lent = installedIn(workspace, workspace.root, new Map())
      .filter(({ ecosystem }) => ecosystem === 'python')
      .map(({ path, from }) => ({ at: join(workspace.root, path), layers: [from] }));
    return withSession(
      { ...bareBox(workspace), tree: { layers: [dir] }, lent },
      {},
      workspace.signal,
      async (session) => {
        const toolchain: Record<string, string> = {};
        for (const [name, { sources, version: command }] of Object.entries(LANGUAGES)) {
          if (!paths.some((path) => sources.test(path))) continue;
          const { exit, stdout, stopped } = await session.run({ command }, ASK_MS);
          if (stopped) break;
          const version = versionNumberIn(stdout);
          if (exit === 0 && version) toolchain[name] = version;
        }
        return toolchain;
      },
    );
  }));
}
