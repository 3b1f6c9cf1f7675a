// Rebuilds a record's discovery version.
import { parseConfig, type Config } from '../../config/config.ts';
import { MachineError, UsageError } from '../../core/errors.ts';
import type { PackedVersion } from '../../core/target.ts';
import type { Version } from '../../core/types.ts';
import { commitOf, gitLines, tryGit } from '../../git/git.ts';
import { remember } from '../../core/memo.ts';
import type { Workspace } from '../workspace.ts';
import { readCommit } from './commit.ts';
import { MISSING_CONTENT_HINT, missingContentMessage } from './missing-content.ts';
import { digestOfManifest, type Manifest } from './manifest.ts';
import { packedSchema } from './packed.ts';
import { applyPatch } from './patch.ts';
import { ownSettings, saveUnder } from './settings.ts';

export async function restore(
  workspace: Workspace,
  given: PackedVersion,
  read: (name: string) => Uint8Array | undefined,
): Promise<Version> {
  const parsed = packedSchema.safeParse(given);
  if (!parsed.success)
    throw new UsageError('bad-version', 'The record does not say how to rebuild its discovery version.');
  const { digest, base, patch, layout, build, env, services, expanded = [] } = parsed.data;
  const start =
    base &&
    remember(workspace.bases, JSON.stringify([base, layout, expanded]), () => {
      fetchBase(workspace.root, base);
      return readCommit(workspace, base, { ...parseConfig(undefined), ...layout } as Config, expanded);
    });
  if (start && start.missing.length > 0)
    throw new MachineError('content-missing', missingContentMessage(start.missing), MISSING_CONTENT_HINT);
  let manifest: Manifest | undefined = start ? start.manifest : new Map();
  if (patch) {
    const bytes = read(patch);
    if (!bytes)
      throw new UsageError('version-missing', `The ledger lacks versions/${patch}.`, 'Restore it from git history.');
    manifest = await applyPatch(workspace, manifest, bytes);
  }
  if (!manifest || digestOfManifest(manifest) !== digest) {
    throw new UsageError(
      'version-mismatch',
      `The discovery version${patch ? `'s patch, versions/${patch},` : ''} does not give its digest ${digest.slice(0, 12)}.`,
      'The record or its patch was changed. Restore both from git history.',
    );
  }
  const own = ownSettings(workspace, manifest).settings ?? workspace.config;
  const settings = {
    build: build === undefined ? workspace.config.build : (build ?? undefined),
    env: env ?? own.env,
    services: services ?? own.services,
  };
  return saveUnder(workspace, manifest, settings);
}

export function fetchBase(root: string, commit: string): void {
  if (commitOf(root, commit)) return;
  const remotes = gitLines(root, ['remote']);
  // Objects only: no ref, FETCH_HEAD or shallow boundary of the user's changes.
  const flags = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-auto-gc', '--no-recurse-submodules'];
  for (const remote of remotes) {
    tryGit(root, ['fetch', ...flags, '--end-of-options', remote, commit]);
    if (commitOf(root, commit)) return;
  }
  throw new MachineError(
    'base-missing',
    `This clone lacks commit ${commit}, which a record is built on, and it could not be fetched.`,
    `Run \`git fetch --unshallow\` or \`git fetch origin ${commit}\`. In GitHub Actions, check out with fetch-depth: 0.`,
  );
}
