import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readIfPresent } from '../core/files.ts';
import { packageFile } from '../core/home.ts';
import { currentBranch, tryGit } from '../git/git.ts';
import { namedDefaultBranch } from './base.ts';

export interface Workflow {
  /** Root-relative. */
  path: string;
  text: string;
  /** What the user still has to do. */
  next: string[];
}

/** The GitHub workflow that runs the gate for the repository at `root`. Nothing is written. */
export function githubWorkflow(root: string): Workflow {
  const path = '.github/workflows/proofhouse.yml';
  const named = namedDefaultBranch(root) ?? currentBranch(root) ?? '';
  const branch = /^refs\/(?:heads|remotes\/[^/]+)\/(?!HEAD$)([\w./-]+)$/.exec(named)?.[1] ?? 'main';
  const template = readFileSync(packageFile('templates/github-workflow.yml'), 'utf8');
  const locked = readIfPresent(join(root, 'package-lock.json'))?.includes('"node_modules/proofhouse"');
  const has = (pathspec: string): boolean =>
    Boolean(tryGit(root, ['ls-files', '-co', '--exclude-standard', '--', pathspec])?.length);
  const submodules = has('.gitmodules');
  const checkout = [
    ...(submodules ? ['submodules: recursive'] : []),
    ...(has(':(attr:filter=lfs)') ? ['lfs: true'] : []),
  ];
  return {
    path,
    text: template
      .replace('branches: [main]', `branches: ['${branch}']`)
      .replace(/ +fetch-depth: 0\n/, (line) =>
        [line, ...checkout.map((input) => line.replace('fetch-depth: 0', input))].join(''),
      ),
    next: [
      ...(locked ? [] : [`Set PROOFHOUSE_PACKAGE in ${path} to the tarball or git URL that proofhouse comes from.`]),
      ...(submodules ? [`If a submodule is private, give the checkout step in ${path} a token that can read it.`] : []),
      'Make each "gate" job a required check, and have code owners review the workflow, proofhouse.yaml and the ledger.',
    ],
  };
}
