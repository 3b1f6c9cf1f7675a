// Agent programs obey settings, hooks and memory files that they find in a project, and a builder can write those.
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';

const OBEYED =
  /^(\.(agents|claude|codex|cursor|gemini|opencode|env|mcp\.json)|(AGENTS|CLAUDE|GEMINI)(\.\w+)?\.md|CONTEXT\.md|opencode\.jsonc?)$/i;

/** Removes them from a disposable copy, at any depth. Links are not followed. */
export function removePlanted(dir: string): void {
  for (const entry of readdirSync(dir, { withFileTypes: true })) {
    if (OBEYED.test(entry.name)) rmSync(join(dir, entry.name), { recursive: true });
    else if (entry.isDirectory() && entry.name !== '.git') removePlanted(join(dir, entry.name));
  }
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
