// Makes a version portable.
import { CONFIG_FILE, parseConfig, type Config } from '../../config/config.ts';
import { canonicalJson, sha256 } from '../../core/digest.ts';
import { UsageError } from '../../core/errors.ts';
import { secretsIn } from '../../core/secrets.ts';
import { listed } from '../../core/text.ts';
import type { PackedVersion, Portable } from '../../core/target.ts';
import type { Version } from '../../core/types.ts';
import { commitOf, defaultBranch, gitLine, upstreamBranch } from '../../git/git.ts';
import type { Workspace } from '../workspace.ts';
import { readCommit } from './commit.ts';
import { readDiskNote } from './disk-note.ts';
import { LARGE_BYTES, sizeOnDisk } from './left-out.ts';
import { attributesOf } from './line-ends.ts';
import { ignoredAmong, listWorkingTree } from './listing.ts';
import { changedPaths, only, type Manifest } from './manifest.ts';
import { LAYOUT, packedSchema, type Packed } from './packed.ts';
import { makePatch } from './patch.ts';
import { largestChanges, MAX_PATCH_BYTES, refuseLargeChange, refuseSecrets, refuseSize } from './publish.ts';
import { quietPatch } from './quiet-patch.ts';
import { restore } from './restore.ts';
import { clearedAmong, howToClear } from './secrets.ts';
import { ownSettings, settingsOf, type Settings } from './settings.ts';

export async function pack(workspace: Workspace, version: Version): Promise<Portable> {
  const portable = await packWhole(workspace, version);
  const { untracked = [] } = packedSchema.parse(portable.packed);
  if (untracked.length > 0)
    workspace.progress.note(`The record publishes these files, which git does not track: ${listed(untracked, 50)}.`);
  return portable;
}

async function packWhole(workspace: Workspace, version: Version): Promise<Portable> {
  const { root, config } = workspace;
  // The failure may be for want of a file that was too large for the version. One that git ignores is meant to be absent.
  const leftOut = workspace.commits.has(version) ? [] : (readDiskNote(root, version).leftOut ?? []);
  const large = leftOut.filter((path) => sizeOnDisk(root, path) > LARGE_BYTES);
  const excused = ignoredAmong(root, large);
  if (large.length > excused.size) refuseSize(large.filter((path) => !excused.has(path)));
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
  refuseLargeChange(from, manifest);
  const patch = await patchWithout(workspace, from, manifest, await refuseSecrets(workspace, from, manifest));
  if (patch.length > MAX_PATCH_BYTES) refuseSize(largestChanges(from, manifest));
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

/** `held` gives the files whose base holds secrets. Those are in git's history, but must not outlive it in a patch. */
async function patchWithout(
  workspace: Workspace,
  from: Manifest,
  to: Manifest,
  held: Map<string, string[]>,
): Promise<Buffer> {
  const [before, after] = [new Map(from), new Map(to)];
  const parts: Buffer[] = [];
  for (const [path, secrets] of held) {
    const [old, now] = [from.get(path), to.get(path)];
    if (!old || old.blob.hash === now?.blob.hash || old.mode === '120000' || now?.mode === '120000') continue;
    parts.push(quietPatch(workspace.store, path, [old, now], secrets));
    before.delete(path);
    after.delete(path);
  }
  return Buffer.concat([...parts, await makePatch(workspace, before, after, 'apply')]);
}

/** `env` and `services` are stored only where the version's own config does not give them. */
function storedSettings(workspace: Workspace, manifest: Manifest, { build, env, services }: Settings): Facts {
  const own = ownSettings(workspace, manifest).settings;
  // A config that git ignores may hold passwords.
  const isPrivate = workspace.policy.read(CONFIG_FILE) && !workspace.working.manifest.has(CONFIG_FILE);
  if (isPrivate || (own && canonicalJson([own.env, own.services]) === canonicalJson([env, services])))
    return { build: build ?? null };
  const text = canonicalJson([env, services]);
  const committed = gitLine(workspace.root, ['cat-file', 'blob', `HEAD:${CONFIG_FILE}`]) ?? '';
  const held = secretsIn(text).find(
    ({ start, end, byName }) => !(byName && committed.includes(text.slice(start, end))),
  );
  if (held && clearedAmong(workspace.root, [CONFIG_FILE]).size === 0)
    throw new UsageError(
      'secret-in-version',
      `\`env\` or \`services\` in ${CONFIG_FILE} holds ${held.kind}, and a record would publish it.`,
      `Probes have no network, so give them a dummy value. ${howToClear(CONFIG_FILE)}`,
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
