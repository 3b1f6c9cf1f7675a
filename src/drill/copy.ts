// The disposable copy. Gates and backstops ask git, so it has the user's history, refs and index, and every file is as
// tracked, untracked or ignored as it is for the user. It shares no file with the user's repository.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { PRIVATE_GIT } from '../workspace/versions/repository.ts';
import { readIfPresent, writeAtomic } from '../core/files.ts';
import { commitOf, currentBranch, git, gitEntries, gitPath, tryGit } from '../git/git.ts';

/** Settings that change what `git status` says. Hooks, filters and credentials stay behind. */
const KEPT_SETTINGS =
  '^(core\\.(autocrlf|eol|filemode|ignorecase)|remote\\..*\\.(url|fetch)|branch\\..*\\.(remote|merge))$';

/** No setting of the user's, such as signing or a filter, acts on the copy from outside its sandbox. */
const UNCONFIGURED = { env: PRIVATE_GIT };

export function makeCopy(root: string, paths: string[], dir: string): void {
  copyHistory(root, dir);
  for (const path of paths) {
    const [from, to] = [join(root, path), join(dir, path)];
    const stat = fs.lstatSync(from);
    if (stat.isDirectory()) fs.mkdirSync(to);
    else if (stat.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(from), to);
    else fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE);
    // Some gates choose by the time of a file.
    fs.lutimesSync(to, stat.atime, stat.mtime);
  }
  git(dir, ['update-index', '-z', '--index-info'], {
    ...UNCONFIGURED,
    stdin: git(root, ['ls-files', '-z', '--stage']),
  });
  tryGit(dir, ['update-index', '-q', '--unmerged', '--refresh'], UNCONFIGURED);
}

/** Commits one file and nothing else, whatever is staged or ignored. */
export function commitFile(dir: string, path: string): void {
  const who = ['-c', 'user.name=proofhouse', '-c', 'user.email=drill@proofhouse.invalid', '--literal-pathspecs'];
  git(dir, [...who, 'add', '--force', '--', path], UNCONFIGURED);
  git(dir, [...who, 'commit', '--quiet', '--allow-empty', '--message', 'Add evidence', '--', path], UNCONFIGURED);
}

function copyHistory(root: string, dir: string): void {
  const gitDir = join(dir, '.git');
  git(root, ['clone', '--quiet', '--mirror', '--no-hardlinks', '--dissociate', '--template=', '--', root, gitDir]);
  const configure = (...args: string[]): void => void git(dir, ['config', '--file', join(gitDir, 'config'), ...args]);
  configure('core.bare', 'false');
  tryGit(dir, ['config', '--remove-section', 'remote.origin'], UNCONFIGURED);
  for (const setting of gitEntries(root, ['config', '-z', '--get-regexp', KEPT_SETTINGS])) {
    const [name = '', value = 'true'] = setting.split('\n');
    configure('--add', name, value.replace(/(?<=:\/\/)[^/]*@/, ''));
  }
  const branch = currentBranch(root);
  const head = branch
    ? ['symbolic-ref', 'HEAD', branch]
    : ['update-ref', '--no-deref', 'HEAD', commitOf(root, 'HEAD') ?? ''];
  git(dir, head, UNCONFIGURED);
  writeAtomic(join(gitDir, 'info/exclude'), readIfPresent(gitPath(root, 'info/exclude')) ?? '');
}
