// The files of a commit, read from git's objects with no filter, and each object checked against its name.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Config } from '../../config/config.ts';
import { sha256 } from '../../core/digest.ts';
import { UsageError } from '../../core/errors.ts';
import { namesFrom } from '../../core/file-names.ts';
import { readIfPresent } from '../../core/files.ts';
import type { Version } from '../../core/types.ts';
import { commitOf, git, isObject, readObjects } from '../../git/git.ts';
import { withScratch } from '../../sandbox/scratch.ts';
import type { Workspace } from '../workspace.ts';
import { MISSING_CONTENT_HINT, missingContentMessage, lfsObjectOf } from './missing-content.ts';
import { attributesOf, toCrlf } from './line-ends.ts';
import { requireRepository } from './listing.ts';
import { isSafePath, only, type FileEntry, type Manifest, type Mode } from './manifest.ts';
import { withoutOwnContent } from './own-content.ts';
import { initRepository, PRIVATE_GIT } from './repository.ts';
import { ownSettings, saveUnder } from './settings.ts';
import { MAX_FILE_BYTES, refuseHugeFile } from './snapshot.ts';
import { writeTree } from './write-tree.ts';

/** Objects asked of git at once, which bounds the memory that a large commit takes. */
const BATCH = 2000;
const BATCH_BYTES = 64 * 2 ** 20;

export interface CommitFiles {
  manifest: Map<string, FileEntry>;
  /** Submodules and LFS files whose content is in the manifest, and those whose content this clone lacks. */
  expanded: string[];
  missing: string[];
}

export async function versionAt(workspace: Workspace, revision: string): Promise<Version> {
  requireRepository(workspace.root);
  const commit = commitOf(workspace.root, revision);
  if (!commit) {
    const hint = 'Name a commit, branch or tag. In a shallow clone, run `git fetch --unshallow` first.';
    throw new UsageError('no-revision', `This repository has no revision "${revision}".`, hint);
  }
  const { manifest, missing } = readCommit(workspace, commit, workspace.config);
  const inUse = missing.filter((path) => existsSync(join(workspace.root, path, '.git')) || manifest.has(path));
  if (inUse.length > 0) workspace.progress.warn(`${missingContentMessage(inUse)} ${MISSING_CONTENT_HINT}`);
  await applyCrlfAttribute(workspace, manifest);
  const version = underOwnConfig(workspace, manifest, revision);
  workspace.missingContent.set(version, missing);
  workspace.commits.set(version, commit);
  return version;
}

/** Today's services are kept beside its own, since a probe that was written today may need one that came later. */
function underOwnConfig(workspace: Workspace, manifest: Manifest, revision: string): Version {
  const { settings, fault } = ownSettings(workspace, manifest);
  if (fault) workspace.progress.warn(`The config at ${revision} cannot be read, so today's is used. ${fault}`);
  if (!settings) return workspace.store.save(manifest);
  return saveUnder(workspace, manifest, {
    ...settings,
    services: { ...workspace.config.services, ...settings.services },
  });
}

/** `expand` limits which submodules and LFS files are opened, so that every clone reads the same. */
export function readCommit(workspace: Workspace, commit: string, config: Config, expand?: string[]): CommitFiles {
  const { store } = workspace;
  const files: CommitFiles = { manifest: new Map(), expanded: [], missing: [] };
  const add = (path: string, whole: FileEntry): void => {
    const entry = withoutOwnContent(config, store, path, whole);
    if (entry) files.manifest.set(path, entry);
  };
  const walk = (prefix: string, top: string): void => {
    const repository = join(workspace.root, prefix);
    let lfsFolder: string | undefined;
    for (const { mode, id, name } of listCommit(workspace, repository, top)) {
      const path = prefix + name;
      const { blob, lfs } = workspace.objects.get(id) ?? {};
      const wanted = (mode === '160000' || lfs !== undefined) && (expand?.includes(path) ?? true);
      if (mode === '160000' && wanted) {
        const present = existsSync(join(workspace.root, path, '.git')) && commitOf(join(workspace.root, path), id);
        (present ? files.expanded : files.missing).push(path);
        if (present) walk(`${path}/`, id);
      }
      if (!blob) continue;
      const kind: Mode = mode === '120000' || mode === '100755' ? mode : '100644';
      let content: Buffer | undefined;
      if (lfs && wanted) {
        lfsFolder ??= resolve(
          repository,
          git(repository, ['rev-parse', '--git-common-dir']).toString().trim(),
          'lfs/objects',
        );
        content = readIfPresent(join(lfsFolder, lfs.slice(0, 2), lfs.slice(2, 4), lfs), MAX_FILE_BYTES);
        if (content && sha256(content) !== lfs) content = undefined;
        (content ? files.expanded : files.missing).push(path);
      }
      add(path, { mode: kind, blob: content ? store.put(content) : blob });
    }
  };
  walk('', commit);
  return files;
}

function listCommit(
  workspace: Workspace,
  repository: string,
  commit: string,
): { mode: string; id: string; name: string }[] {
  const rows = namesFrom(git(repository, ['ls-tree', '-r', '-t', '-l', '-z', '--full-tree', commit])).map((line) => {
    const tab = line.indexOf('\t');
    const [mode = '', , id = '', size] = line.slice(0, tab).split(/ +/);
    return { mode, id, size: Number(size) || 0, name: line.slice(tab + 1) };
  });
  const names = new Set<string>();
  for (const { name, size } of rows) {
    if (!isSafePath(name) || names.has(name))
      throw new UsageError('bad-file-name', `Commit ${commit.slice(0, 12)} holds the unsafe path ${name}.`);
    if (size > MAX_FILE_BYTES) refuseHugeFile(`${name} in commit ${commit.slice(0, 12)}`);
    names.add(name);
  }
  // Asking git for a very large file takes twice its size in memory, and the working tree usually has the same one.
  for (const { id, size, name } of rows.filter((row) => row.size > BATCH_BYTES && !workspace.objects.has(row.id))) {
    const blob = workspace.lastSnapshot?.manifest.get(name)?.blob;
    if (blob?.size === size && isObject(id, 'blob', workspace.store.read(blob))) workspace.objects.set(id, { blob });
  }
  const unseen = rows.filter(({ mode, id }) => mode !== '160000' && !workspace.objects.has(id));
  let [ids, bytes] = [[commit, `${commit}^{tree}`], 0];
  for (const [id, size] of new Map(unseen.map((row) => [row.id, row.size]))) {
    if (ids.length >= BATCH || bytes + size > BATCH_BYTES) {
      checkObjects(workspace, repository, ids);
      [ids, bytes] = [[], 0];
    }
    ids.push(id);
    bytes += size;
  }
  checkObjects(workspace, repository, ids);
  return rows;
}

function checkObjects(workspace: Workspace, repository: string, ids: string[]): void {
  for (const { id, type, content } of readObjects(repository, ids)) {
    const lfs = lfsObjectOf(content);
    workspace.objects.set(id, type === 'blob' ? { blob: workspace.store.put(content), lfs } : {});
  }
}

/** Files that the commit's own attributes mark `eol=crlf` have CRLF in every checkout, so also in its version. */
async function applyCrlfAttribute(workspace: Workspace, manifest: Map<string, FileEntry>): Promise<void> {
  const { store } = workspace;
  const rules: Manifest = only(
    manifest,
    [...manifest.keys()].filter((path) => /(^|\/)\.gitattributes$/.test(path)),
  );
  if (![...rules.values()].some(({ blob }) => store.read(blob).includes('eol=crlf'))) return;
  const attributes = await withScratch((dir) => {
    initRepository(dir);
    writeTree(store, rules, dir);
    return attributesOf(dir, [...manifest.keys()], PRIVATE_GIT);
  });
  for (const [path, { mode, blob }] of manifest) {
    const { text, eol } = attributes.get(path) ?? {};
    if (eol !== 'crlf' || text === 'unset' || mode === '120000' || store.read(blob).includes(0)) continue;
    manifest.set(path, { mode, blob: store.put(toCrlf(store.read(blob))) });
  }
}
