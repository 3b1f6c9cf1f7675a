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

/** The GitHub workflow that runs the review and the gate for the repository at `root`. `installs` are commands for its package managers. Nothing is written. */
export function githubWorkflow(root: string, installs: string[] = []): Workflow {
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
      .replace('branches: [main]', `branches: ["${branch}"]`)
      .replace(/(?= +- name: Install proofhouse)/, () => toolsStep(installs))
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

function toolsStep(installs: string[]): string {
  const lines = ['- name: Install package managers', '  run: |', ...installs.map((command) => `    ${command}`)];
  return installs.length > 0 ? `${lines.map((line) => `      ${line}\n`).join('')}\n` : '';
}
