// Patches between versions, made and applied by git on only the files that differ.
import { namesFrom } from '../../core/file-names.ts';
import { listFiles } from '../../core/files.ts';
import { writeFiles } from '../../sandbox/box.ts';
import { tryGit } from '../../git/git.ts';
import { withScratch } from '../../sandbox/scratch.ts';
import type { Workspace } from '../workspace.ts';
import { changedPaths, isSafePath, only, type Manifest } from './manifest.ts';
import { readable } from './readable.ts';
import { importCommits, initRepository, PRIVATE_GIT } from './repository.ts';
import { readFromDisk } from './snapshot.ts';
import { writeTree } from './write-tree.ts';

/** A version's own .gitattributes may neither hide a change from a diff nor convert a file. */
function initPlainRepository(dir: string): void {
  initRepository(dir);
  writeFiles(dir, { '.git/info/attributes': '* -text -filter -ident !eol !diff !working-tree-encoding\n' });
}

/** One that can be applied holds binary files too. One for reading only names them, and shows no secret. */
export async function makePatch(
  workspace: Workspace,
  from: Manifest,
  to: Manifest,
  use: 'apply' | 'read',
): Promise<Buffer> {
  const paths = changedPaths(from, to);
  if (paths.length === 0) return Buffer.alloc(0);
  const sides = [only(from, paths), only(to, paths)];
  const imports = (use === 'read' ? await readable(workspace.store, sides) : sides).map((files, at) => ({
    branch: at === 0 ? 'from' : 'to',
    files,
  }));
  const diff = use === 'apply' ? 'git diff-tree -p --binary' : 'git -c core.quotePath=false diff-tree -p';
  return withScratch(async (dir) => {
    initPlainRepository(dir);
    return Buffer.from(await importCommits(workspace.store, dir, imports, `${diff} --no-renames from to --`), 'latin1');
  });
}

/** `undefined` where the patch does not apply. */
export function applyPatch(workspace: Workspace, base: Manifest, patch: Uint8Array): Promise<Manifest | undefined> {
  const { store } = workspace;
  return withScratch((dir) => {
    initPlainRepository(dir);
    const apply = (...flags: string[]): Buffer | undefined =>
      tryGit(dir, ['apply', '--whitespace=nowarn', ...flags], { stdin: patch, env: PRIVATE_GIT });
    const listed = apply('--numstat', '-z');
    if (!listed) return undefined;
    const paths = namesFrom(listed).map((line) => line.replace(/^[\d-]+\t[\d-]+\t/, ''));
    writeTree(store, only(base, paths), dir);
    if (!apply()) return undefined;
    const patched = new Map(base);
    for (const path of paths) patched.delete(path);
    for (const path of listFiles(dir).filter(isSafePath)) {
      const file = readFromDisk(dir, path);
      if (file) patched.set(path, { mode: file.mode, blob: store.put(file.content) });
    }
    return patched;
  });
}
