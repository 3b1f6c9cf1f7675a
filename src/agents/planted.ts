// Agent programs obey settings, hooks and memory files that they find in a project, and a builder can write those.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { environment } from '../core/environment.ts';
import { MachineError } from '../core/errors.ts';
import { runProcess } from '../sandbox/process.ts';

const OBEYED =
  /^(\.(agents|claude|codex|cursor|gemini|opencode|env|mcp\.json)|(AGENTS|CLAUDE|GEMINI)(\.\w+)?\.md|CONTEXT\.md|opencode\.jsonc?)$/i;

const COMMIT_ALL = [
  'git init --quiet --initial-branch main --template=',
  'git config user.name proofhouse',
  'git config user.email proofhouse@localhost',
  'git add --all --force',
  'git -c gc.auto=0 -c maintenance.auto=false commit --quiet --allow-empty --message Version',
].join(' && ');

/** Removes them from a disposable copy, and from its one commit, where `git diff` would show them and `git stash` restore them. */
export async function removePlanted(dir: string, signal: AbortSignal): Promise<void> {
  const planted = findPlanted(dir);
  for (const path of planted) rmSync(path, { recursive: true });
  if (planted.length === 0 || !existsSync(join(dir, '.git'))) return;
  rmSync(join(dir, '.git'), { recursive: true });
  // With no HOME, no filter or hook of the user's applies.
  const env = { PATH: environment().PATH, GIT_CONFIG_NOSYSTEM: '1' };
  const { exit, stderr } = await runProcess({ argv: ['/bin/sh', '-c', COMMIT_ALL], cwd: dir, env, signal });
  if (exit !== 0) throw new MachineError('git-failed', `git failed in ${dir}: ${stderr.toString().trim()}`);
}

/** At any depth. Links are not followed. */
function findPlanted(dir: string): string[] {
  return readdirSync(dir, { withFileTypes: true }).flatMap((entry) => {
    if (OBEYED.test(entry.name)) return [join(dir, entry.name)];
    return entry.isDirectory() && entry.name !== '.git' ? findPlanted(join(dir, entry.name)) : [];
  });
}

/** Keeps the name of each such file in a git diff, and drops what it says. */
export function withoutPlanted(diff: string): string {
  return diff
    .split(/^(?=diff --git )/m)
    .map((part) => {
      const header = /^diff --git .*/.exec(part)?.[0];
      const obeyed = header?.split(/[ /"]/).some((name) => OBEYED.test(name));
      return obeyed
        ? `${header}\n[Settings for agents: left out here and in your copy. Probes still see them.]\n`
        : part;
    })
    .join('');
}
