import { basename, dirname, join } from 'node:path';
import type { Project } from '../config/project.ts';
import { sha256 } from '../core/digest.ts';
import { writeAtomic } from '../core/files.ts';
import { home } from '../core/home.ts';

/** Saves a root-relative file's content outside the repository, before a write that would lose some of it. */
export function keepCopy({ progress }: Project, path: string, content: Uint8Array, what: string): void {
  const copy = join(dirname(home().runs), 'kept', sha256(content).slice(0, 12), basename(path));
  writeAtomic(copy, content);
  progress.warn(`${path} ${what}. The file as it was is kept at ${copy}`);
}
