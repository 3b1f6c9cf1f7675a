import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createAtomic } from '../core/files.ts';
import { packageFile } from '../core/home.ts';

/** Where Claude Code looks for a project's skills, and where Codex does. */
const FOLDERS = ['.claude/skills', '.agents/skills'];

/** Installs the `attack-loop` skill in a project, overwriting nothing. The paths are root-relative. */
export function installSkill(root: string): { written: string[]; kept: string[] } {
  const skill = readFileSync(packageFile('skills/attack-loop/SKILL.md'));
  const paths = FOLDERS.map((folder) => `${folder}/attack-loop/SKILL.md`);
  const written = paths.filter((path) => createAtomic(join(root, path), skill));
  return { written, kept: paths.filter((path) => !written.includes(path)) };
}
