// The files of a commit, read from git's objects with no filter, and each object checked against its name.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Config } from '../../config/config.ts';
import type { Project } from '../../config/project.ts';
import { sha256 } from '../../core/digest.ts';
import { UsageError } from '../../core/errors.ts';
import { readIfPresent } from '../../core/files.ts';
import type { Version } from '../../core/types.ts';
import { commitOf, git, readObjects, treeRows } from '../../git/git.ts';
import { withScratch } from '../../sandbox/scratch.ts';
import { perProject } from '../../core/memo.ts';
import { MISSING_CONTENT_HINT, missingContent, missingContentMessage, lfsObjectOf } from './missing-content.ts';
import { attributesOf, toCrlf } from './line-ends.ts';
import { refuseUndecodable, requireRepository } from './listing.ts';
import { isSafePath, only, type Blob, type FileEntry, type Manifest, type Mode } from './manifest.ts';
import { withoutOwnContent } from './own-content.ts';
import { initRepository, PRIVATE_GIT } from './repository.ts';
import { ownSettings, withSettings } from './settings.ts';
import { storeOf } from './store.ts';
import { writeTree } from './write-tree.ts';

/** Objects asked of git at once, which bounds the memory that a large commit takes. */
const BATCH = 2000;

export interface CommitFiles {
  manifest: Map<string, FileEntry>;
  /** Submodules and LFS files whose content is in the manifest, and those whose content this clone lacks. */
  expanded: string[];
  missing: string[];
}

/** Objects that have been checked, by name. A blob's content is in the store. */
const checked = perProject(() => new Map<string, { blob?: Blob; lfs?: string }>());

/** The commit that `at` read a version from. It is a better base than one that came after it. */
export const commitsRead: (project: Project) => Map<Version, string> = perProject(() => new Map<Version, string>());

export async function versionAt(project: Project, revision: string): Promise<Version> {
  requireRepository(project.root);
  const commit = commitOf(project.root, revision);
  if (!commit) {
    const hint = 'Name a commit, branch or tag. In a shallow clone, run `git fetch --unshallow` first.';
    throw new UsageError('no-revision', `This repository has no revision "${revision}".`, hint);
  }
  const { manifest, missing } = readCommit(project, commit, project.config);
  const inUse = missing.filter((path) => existsSync(join(project.root, path, '.git')) || manifest.has(path));
  if (inUse.length > 0) project.progress.warn(`${missingContentMessage(inUse)} ${MISSING_CONTENT_HINT}`);
  await applyCrlfAttribute(project, manifest);
  const version = storeOf(project).save(underOwnConfig(project, manifest, revision));
  missingContent(project).set(version, missing);
  commitsRead(project).set(version, commit);
  return version;
}

/** Today's services are kept beside its own, since a probe that was written today may need one that came later. */
function underOwnConfig(project: Project, manifest: Manifest, revision: string): Manifest {
  const { settings, fault } = ownSettings(project, manifest);
  if (fault) project.progress.warn(`The config at ${revision} cannot be read, so today's is used. ${fault}`);
  if (!settings) return manifest;
  return withSettings(project, manifest, {
    ...settings,
    services: { ...project.config.services, ...settings.services },
  });
}

/** `expand` limits which submodules and LFS files are opened, so that every clone reads the same. */
export function readCommit(project: Project, commit: string, config: Config, expand?: string[]): CommitFiles {
  const store = storeOf(project);
  const files: CommitFiles = { manifest: new Map(), expanded: [], missing: [] };
  const add = (path: string, whole: FileEntry): void => {
    const entry = withoutOwnContent(config, store, path, whole);
    if (entry) files.manifest.set(path, entry);
  };
  const walk = (prefix: string, top: string): void => {
    const repository = join(project.root, prefix);
    let lfsFolder: string | undefined;
    for (const { mode, id, name } of listCommit(project, repository, top)) {
      const path = prefix + name;
      const { blob, lfs } = checked(project).get(id) ?? {};
      const wanted = (mode === '160000' || lfs !== undefined) && (expand?.includes(path) ?? true);
      if (mode === '160000' && wanted) {
        const present = existsSync(join(project.root, path, '.git')) && commitOf(join(project.root, path), id);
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
        content = readIfPresent(join(lfsFolder, lfs.slice(0, 2), lfs.slice(2, 4), lfs));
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
  project: Project,
  repository: string,
  commit: string,
): { mode: string; id: string; name: string }[] {
  const listed = git(repository, ['ls-tree', '-r', '-t', '-z', '--full-tree', commit]);
  refuseUndecodable(listed);
  const rows = treeRows(listed).map(({ mode, id, path }) => ({ mode, id, name: path }));
  const names = new Set<string>();
  for (const { name } of rows) {
    if (!isSafePath(name) || names.has(name))
      throw new UsageError('bad-file-name', `Commit ${commit.slice(0, 12)} holds the unsafe path ${name}.`);
    names.add(name);
  }
  const unseen = rows.filter(({ mode, id }) => mode !== '160000' && !checked(project).has(id));
  const ids = [commit, `${commit}^{tree}`, ...new Set(unseen.map(({ id }) => id))];
  for (let at = 0; at < ids.length; at += BATCH) checkObjects(project, repository, ids.slice(at, at + BATCH));
  return rows;
}

function checkObjects(project: Project, repository: string, ids: string[]): void {
  for (const { id, type, content } of readObjects(repository, ids)) {
    const lfs = lfsObjectOf(content);
    checked(project).set(id, type === 'blob' ? { blob: storeOf(project).put(content), lfs } : {});
  }
}

/** Files that the commit's own attributes mark `eol=crlf` have CRLF in every checkout, so also in its version. */
async function applyCrlfAttribute(project: Project, manifest: Map<string, FileEntry>): Promise<void> {
  const store = storeOf(project);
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
