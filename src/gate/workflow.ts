import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readIfPresent } from '../core/files.ts';
import { packageFile } from '../core/home.ts';
import { tryGit } from '../exec/git.ts';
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
  const named = namedDefaultBranch(root) ?? tryGit(root, ['symbolic-ref', '--quiet', 'HEAD'])?.toString().trim() ?? '';
  const branch = /^refs\/(?:heads|remotes\/[^/]+)\/(?!HEAD$)([\w./-]+)$/.exec(named)?.[1] ?? 'main';
  const template = readFileSync(packageFile('templates/github-workflow.yml'), 'utf8');
  const locked = readIfPresent(join(root, 'package-lock.json'))?.includes('"node_modules/proofhouse"');
  return {
    path,
    text: template.replace('branches: [main]', `branches: ['${branch}']`),
    next: [
      ...(locked ? [] : [`Set PROOFHOUSE_PACKAGE in ${path} to the tarball or git URL that proofhouse comes from.`]),
      'Make each "gate" job a required check, and have code owners review the workflow, proofhouse.yaml and the ledger.',
    ],
  };
}
