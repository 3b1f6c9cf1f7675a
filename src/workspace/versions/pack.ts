// Makes a version portable, and refuses what a record may not publish.
import { CONFIG_FILE, parseConfig, type Config } from '../../config/config.ts';
import { canonicalJson, sha256 } from '../../core/digest.ts';
import { UsageError } from '../../core/errors.ts';
import type { PackedVersion, Portable } from '../../core/target.ts';
import type { Version } from '../../core/types.ts';
import { commitOf, defaultBranch, gitLine, tryGit, upstreamBranch } from '../../git/git.ts';
import type { Workspace } from '../workspace.ts';
import { readCommit } from './commit.ts';
import { attributesOf } from './line-ends.ts';
import { ignoredAmong, listWorkingTree } from './listing.ts';
import { changedPaths, only, type Manifest } from './manifest.ts';
import { LAYOUT, packedSchema, type Packed } from './packed.ts';
import { makePatch } from './patch.ts';
import { restore } from './restore.ts';
import { hasSecretName, secretIn } from './secrets.ts';
import { ownSettings, settingsOf, type Settings } from './settings.ts';

const MAX_PATCH_BYTES = 20 * 2 ** 20;
const NO_SECRET = 'proofhouse-no-secret';

export async function pack(workspace: Workspace, version: Version): Promise<Portable> {
  const { root, config } = workspace;
  const whole = workspace.store.load(version);
  const paths = [...whole.keys()];
  const tip = workspace.commits.get(version) ?? commitOf(root, 'HEAD');
  const committed: Manifest = tip ? readCommit(workspace, tip, config).manifest : new Map();

  const tracked = listWorkingTree(root, config.share).paths;
  const untracked = paths.filter((path) => !committed.has(path) && !tracked.get(path)).toSorted();
  const ignored = ignoredAmong(root, untracked);
  if (ignored.size > 0)
    workspace.progress.warn(
      `git ignores ${[...ignored].slice(0, 5).join(', ')}, so the record's version leaves that out.`,
    );
  const kept = paths.filter((path) => !ignored.has(path));
  const manifest = withoutFiltered(workspace, committed, only(whole, kept));
  const defaults = parseConfig(undefined);
  const moved = LAYOUT.filter((key) => config[key] !== defaults[key]).map((key) => [key, config[key]] as const);
  const facts: Facts = {
    untracked: untracked.filter((path) => manifest.has(path)),
    ...storedSettings(workspace, manifest, settingsOf(workspace, version)),
    ...(moved.length > 0 && { layout: Object.fromEntries(moved) }),
  };
  // A squash leaves what only a fork has out of every clone of its upstream.
  const upstream = mergeBase(root, tip, upstreamBranch(root));
  if (upstream) {
    try {
      return await packOn(workspace, upstream, manifest, facts);
    } catch (error) {
      if (!(error instanceof UsageError) || error.code !== 'version-too-large') throw error;
      workspace.progress.warn(
        "The version is too far from upstream, so the record is based on this fork's own history.",
      );
    }
  }
  return packOn(workspace, mergeBase(root, tip, defaultBranch(root)), manifest, facts);
}

export async function repack(
  workspace: Workspace,
  given: PackedVersion,
  read: (name: string) => Uint8Array | undefined,
  onto: string | undefined,
): Promise<Portable> {
  const whole = workspace.store.load(await restore(workspace, given, read));
  const { digest: _digest, base: _base, patch: _patch, expanded: _expanded, ...facts } = packedSchema.parse(given);
  return packOn(workspace, onto ?? null, whole, facts);
}

/** What a record says of its version, whatever its base. */
type Facts = Omit<Packed, 'digest' | 'base' | 'patch' | 'expanded'>;

function mergeBase(root: string, one: string | undefined, other: string | undefined): string | null {
  return (one && other && gitLine(root, ['merge-base', '--end-of-options', one, other])) || null;
}

async function packOn(workspace: Workspace, base: string | null, manifest: Manifest, facts: Facts): Promise<Portable> {
  const start = base
    ? readCommit(workspace, base, { ...parseConfig(undefined), ...facts.layout } as Config)
    : undefined;
  const from: Manifest = start?.manifest ?? new Map();
  const patch = await makePatch(workspace, from, manifest, 'apply');
  if (patch.length > MAX_PATCH_BYTES) refuseSize(from, manifest);
  refuseSecrets(workspace, from, manifest);
  const name = `${sha256(patch)}.patch`;
  const packed: Packed = {
    digest: workspace.store.save(manifest),
    base,
    ...(patch.length > 0 && { patch: name }),
    ...(start?.expanded.length ? { expanded: start.expanded } : {}),
    ...facts,
  };
  // A version that cannot be rebuilt must fail now, while the user still has it.
  await restore(workspace, packed, () => patch);
  return { packed, files: patch.length > 0 ? { [name]: patch } : {} };
}

/** `env` and `services` are stored only where the version's own config does not give them. */
function storedSettings(workspace: Workspace, manifest: Manifest, { build, env, services }: Settings): Facts {
  const own = ownSettings(workspace, manifest).settings;
  // A config that git ignores may hold passwords.
  const isPrivate = workspace.policy.read(CONFIG_FILE) && !workspace.working.manifest.has(CONFIG_FILE);
  if (isPrivate || (own && canonicalJson([own.env, own.services]) === canonicalJson([env, services])))
    return { build: build ?? null };
  const held = secretIn(Buffer.from(canonicalJson([env, services])));
  if (held)
    throw new UsageError(
      'secret-in-version',
      `\`env\` or \`services\` in ${CONFIG_FILE} holds ${held}, and a record would publish it.`,
      'Probes have no network, so give them a dummy value.',
    );
  return { build: build ?? null, env, services };
}

/** A filter such as git-crypt's keeps what is on disk out of the repository, so a record must too. */
function withoutFiltered({ root, progress }: Workspace, committed: Manifest, manifest: Manifest): Manifest {
  const changed = changedPaths(committed, manifest).filter((path) => manifest.has(path));
  const filtered = [...attributesOf(root, changed)]
    .filter(([, { filter = 'unset' }]) => !['unspecified', 'unset', 'lfs'].includes(filter))
    .map(([path]) => path);
  if (filtered.length === 0) return manifest;
  progress.warn(
    `git filters ${filtered.slice(0, 5).join(', ')}, so the record's version has only what was committed of that.`,
  );
  const published = new Map(manifest);
  for (const path of filtered) published.delete(path);
  return new Map([...published, ...only(committed, filtered)]);
}

/** A commit that the base lacks is no safer than an untracked file: the patch outlives its amendment, and a squash. */
function refuseSecrets(workspace: Workspace, base: Manifest, manifest: Manifest): void {
  const { store } = workspace;
  for (const [path, { blob }] of only(manifest, changedPaths(base, manifest))) {
    const before = base.get(path);
    const held = secretIn(store.read(blob), before && store.read(before.blob));
    if (!held && !hasSecretName(path)) continue;
    if (tryGit(workspace.root, ['check-attr', '-z', NO_SECRET, '--', path])?.toString().endsWith('\0set\0')) continue;
    const pattern = /[\s"]/.test(path) ? JSON.stringify(`/${path}`) : `/${path}`;
    throw new UsageError(
      'secret-in-version',
      `${path} looks like a secret${held ? ` (it holds ${held})` : ''}, and a record would publish it.`,
      `Remove it, or untrack it and ignore it in .gitignore. If it is no secret, add this line to .gitattributes: ${pattern} ${NO_SECRET}`,
    );
  }
}

function refuseSize(from: Manifest, manifest: Manifest): never {
  const largest = [...only(manifest, changedPaths(from, manifest))].toSorted(
    ([, a], [, b]) => b.blob.size - a.blob.size,
  );
  const names = largest.slice(0, 3).map(([path]) => path);
  throw new UsageError(
    'version-too-large',
    `The version differs from the default branch by more than ${MAX_PATCH_BYTES / 2 ** 20} MiB. Its largest changed files are ${names.join(', ')}.`,
    'Ignore what is generated in .gitignore, or merge the large files first.',
  );
}
