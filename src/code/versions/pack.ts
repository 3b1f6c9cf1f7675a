// A version as a record carries it: a patch on a commit that every clone has, or can fetch.
import * as z from 'zod';
import { parseConfig, type Config } from '../../config/config.ts';
import type { Project } from '../../config/project.ts';
import { sha256 } from '../../core/digest.ts';
import { MachineError, UsageError } from '../../core/errors.ts';
import type { PackedVersion } from '../../core/target.ts';
import type { Version } from '../../core/words.ts';
import { commitOf, defaultBranch, git, tryGit } from '../../exec/git.ts';
import { perProject, recent, remember } from '../memo.ts';
import { commitsRead, LACKING_HINT, lackingMessage, readCommit, type CommitFiles } from './commit.ts';
import { attributesOf } from './line-ends.ts';
import { ignoredAmong, listWorkingTree } from './listing.ts';
import { changedPaths, digestOfManifest, only, type Manifest } from './manifest.ts';
import { applyPatch, makePatch } from './patch.ts';
import { withBuild } from './recorded-build.ts';
import { hasSecretName, secretIn } from './secrets.ts';
import { storeOf } from './store.ts';

/** The settings that decide which files of the base are proofhouse's own. They may be moved after a record is made. */
const LAYOUT = ['exploits', 'changelog', 'reports', 'evidence', 'ratifications'] as const;
const MAX_PATCH_BYTES = 20 * 2 ** 20;

export const packedSchema = z.strictObject({
  digest: z.string().regex(/^[0-9a-f]{64}$/),
  base: z
    .string()
    .regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/)
    .nullable()
    .describe('The commit that the patch applies to, or null for the empty tree.'),
  patch: z
    .string()
    .regex(/^[0-9a-f]{64}\.patch$/)
    .optional()
    .describe('A file in the versions folder.'),
  untracked: z.array(z.string()).optional().describe('Files of the version that git did not track.'),
  expanded: z.array(z.string()).optional().describe('Submodules and LFS files of the base whose content is needed.'),
  build: z
    .string()
    .nullable()
    .optional()
    .describe("The config's `build` when the record was made, or null for none. Unless given, it is today's."),
  layout: z
    .partialRecord(z.enum(LAYOUT), z.string())
    .optional()
    .describe('Where the config kept files, if not by default.'),
});
type Packed = z.output<typeof packedSchema>;

export async function pack(
  project: Project,
  version: Version,
): Promise<{ packed: PackedVersion; files: Record<string, Uint8Array> }> {
  const { root, config } = project;
  const whole = storeOf(project).load(version);
  const tip = commitsRead(project).get(version) ?? commitOf(root, 'HEAD');
  const branch = defaultBranch(root);
  const base = (tip && branch && tryGit(root, ['merge-base', tip, branch])?.toString().trim()) || null;
  const start = base ? readCommit(project, base, config) : undefined;
  const from: Manifest = start?.manifest ?? new Map();
  const committed: Manifest = !tip || tip === base ? from : readCommit(project, tip, config).manifest;

  const tracked = listWorkingTree(root, config.share).paths;
  const untracked = [...whole.keys()].filter((path) => !committed.has(path) && !tracked.get(path)).toSorted();
  const ignored = ignoredAmong(root, untracked);
  if (ignored.size > 0)
    project.progress.warn(
      `git ignores ${[...ignored].slice(0, 5).join(', ')}, so the record's version leaves that out.`,
    );
  const kept = [...whole.keys()].filter((path) => !ignored.has(path));
  const manifest = withoutFiltered(project, committed, only(whole, kept));
  refuseSecrets(project, committed, manifest);

  const patch = await makePatch(project, from, manifest, 'apply');
  if (patch.length > MAX_PATCH_BYTES) refuseSize(from, manifest);
  const name = `${sha256(patch)}.patch`;
  const defaults = parseConfig(undefined);
  const moved = LAYOUT.filter((key) => config[key] !== defaults[key]).map((key) => [key, config[key]] as const);
  const packed: Packed = {
    digest: storeOf(project).save(manifest),
    base,
    ...(patch.length > 0 && { patch: name }),
    untracked: untracked.filter((path) => manifest.has(path)),
    ...(start?.expanded.length ? { expanded: start.expanded } : {}),
    build: config.build ?? null,
    ...(moved.length > 0 && { layout: Object.fromEntries(moved) }),
  };
  // A version that cannot be rebuilt must fail now, while the user still has it.
  await restore(project, packed, () => patch);
  return { packed, files: patch.length > 0 ? { [name]: patch } : {} };
}

/** A filter such as git-crypt's keeps what is on disk out of the repository, so a record must too. */
function withoutFiltered({ root, progress }: Project, committed: Manifest, manifest: Manifest): Manifest {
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

function refuseSecrets(project: Project, committed: Manifest, manifest: Manifest): void {
  const store = storeOf(project);
  for (const [path, { blob }] of only(manifest, changedPaths(committed, manifest))) {
    const before = committed.get(path);
    const held = secretIn(store.read(blob), before && store.read(before.blob));
    if (!held && !hasSecretName(path)) continue;
    throw new UsageError(
      'secret-in-version',
      `${path} looks like a secret${held ? ` (it holds ${held})` : ''}, and a record would publish it.`,
      'Ignore it in .gitignore or remove it. If it is no secret, commit it first.',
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

const bases = perProject(() => recent<CommitFiles>(4));

export async function restore(
  project: Project,
  given: PackedVersion,
  read: (name: string) => Uint8Array | undefined,
): Promise<Version> {
  const parsed = packedSchema.safeParse(given);
  if (!parsed.success)
    throw new UsageError('bad-version', 'The record does not say how to rebuild its discovery version.');
  const { digest, base, patch, layout, build, expanded = [] } = parsed.data;
  const start =
    base &&
    remember(bases(project), JSON.stringify([base, layout, expanded]), () => {
      fetchBase(project.root, base);
      return readCommit(project, base, { ...parseConfig(undefined), ...layout } as Config, expanded);
    });
  if (start && start.lacking.length > 0)
    throw new MachineError('content-missing', lackingMessage(start.lacking), LACKING_HINT);
  let manifest: Manifest | undefined = start ? start.manifest : new Map();
  if (patch) {
    const bytes = read(patch);
    if (!bytes)
      throw new UsageError('version-missing', `The ledger lacks versions/${patch}.`, 'Restore it from git history.');
    manifest = await applyPatch(project, manifest, bytes);
  }
  if (!manifest || digestOfManifest(manifest) !== digest) {
    throw new UsageError(
      'version-mismatch',
      `The discovery version${patch ? `'s patch, versions/${patch},` : ''} does not give its digest ${digest.slice(0, 12)}.`,
      'The record or its patch was changed. Restore both from git history.',
    );
  }
  return storeOf(project).save(build === undefined ? manifest : withBuild(project, manifest, build));
}

function fetchBase(root: string, commit: string): void {
  if (commitOf(root, commit)) return;
  const remotes = git(root, ['remote']).toString().split('\n').filter(Boolean);
  // Objects only: no ref, FETCH_HEAD or shallow boundary of the user's changes.
  const flags = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-auto-gc', '--no-recurse-submodules'];
  for (const remote of remotes) {
    tryGit(root, ['fetch', ...flags, '--end-of-options', remote, commit]);
    if (commitOf(root, commit)) return;
  }
  throw new MachineError(
    'base-missing',
    `This clone lacks commit ${commit}, which the discovery version is built on, and it could not be fetched.`,
    `Run \`git fetch --unshallow\` or \`git fetch origin ${commit}\`. In GitHub Actions, check out with fetch-depth: 0.`,
  );
}
