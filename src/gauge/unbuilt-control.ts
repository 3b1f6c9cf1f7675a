// A control whose build fails would break every probe alike, so it counts only where that failure is not the reason.
import { join } from 'node:path';
import { lstatSync, readFileSync, readlinkSync } from 'node:fs';
import { listFiles } from '../core/files.ts';
import { shellWord } from '../core/text.ts';
import type { Version } from '../core/types.ts';
import { compare } from '../probe/compare.ts';
import type { Probe } from '../probe/schema.ts';
import { stage } from '../workspace/stage/stage.ts';
import { settingsOf } from '../workspace/versions/settings.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** The version with whatever its build leaves, however that ends. */
export function forgivingBuild(workspace: Workspace, version: Version): Version {
  const settings = settingsOf(workspace, version);
  return workspace.derive(version, [], { ...settings, build: `sh -c ${shellWord(settings.build ?? '')}; exit 0` });
}

/** Whether the probe needs no build, or the control's failed build left all that the version's build makes. */
export async function buildPlaysNoPart(
  workspace: Workspace,
  probe: Probe,
  version: Version,
  forgiven: Version,
): Promise<boolean> {
  // With no build of its own, the version says nothing about what the control's should have made.
  const settings = settingsOf(workspace, version);
  if (settings.build === undefined) return false;
  const [unbuilt] = await compare(workspace, probe, [workspace.derive(version, [], { ...settings, build: undefined })]);
  if (unbuilt?.outcome === 'held') return true;
  const [whole, partial] = [await builtFolder(workspace, version), await builtFolder(workspace, forgiven)];
  if (whole === undefined || partial === undefined) return false;
  const [sources, others] = [workspace.store.load(version), workspace.store.load(forgiven)];
  const left = new Set(listFiles(partial));
  return listFiles(whole)
    .filter((path) => !path.startsWith('.git/') && sources.get(path)?.blob.hash === others.get(path)?.blob.hash)
    .every((path) => left.has(path) && contentOf(join(whole, path)).equals(contentOf(join(partial, path))));
}

async function builtFolder(workspace: Workspace, version: Version): Promise<string | undefined> {
  const staged = await stage(workspace, version);
  return staged.kind === 'ready' && 'layers' in staged.box.tree ? staged.box.tree.layers[0] : undefined;
}

/** A build may leave links and pipes, which are not to be opened outside the box. */
function contentOf(file: string): Buffer {
  const stats = lstatSync(file);
  return stats.isFile() ? readFileSync(file) : Buffer.from(stats.isSymbolicLink() ? readlinkSync(file) : '');
}
