// Kernels and tournaments as files of a project.
import { join, relative, resolve } from 'node:path';
import { decodeText } from '../config/decode.ts';
import { readUserFile } from '../config/document.ts';
import type { Project } from '../config/project.ts';
import { sha256 } from '../core/digest.ts';
import { unlessMistaken, UsageError } from '../core/errors.ts';
import { isInside } from '../core/paths.ts';
import type { Version } from '../core/types.ts';
import { loadKernel } from './language/kernel.ts';
import type { Kernel } from './language/model.ts';
import { loadTournament, type Tournament } from './language/tournament.ts';

/** One version of a kernel, whether or not it loads. */
export interface Edition {
  version: Version;
  /** What messages call it. */
  name: string;
  /** UTF-8 with LF line ends wherever the file is text, so that how it was saved changes no digest. */
  content: Buffer;
  /** Throws the kernel's first mistake. */
  load(): Kernel;
}

export function editionOf(bytes: Uint8Array | string, name: string): Edition {
  const given = Buffer.from(bytes);
  const content = Buffer.from(unlessMistaken(() => decodeText(given, name)) ?? given);
  let kernel: Kernel | undefined;
  return { version: sha256(content), name, content, load: () => (kernel ??= loadKernel(content, name)) };
}

export function readEdition(project: Project, file: string): Edition {
  const name = shownPath(project, resolve(project.root, file));
  return editionOf(readUserFile(resolve(project.root, file), name), name);
}

export function shownPath({ root }: Project, file: string): string {
  return isInside(relative(root, file)) ? relative(root, file) : file;
}

/** `onRead` hears each root-relative path that is asked for, even where the file is missing or faulty. */
export function readTournament(project: Project, file: string, onRead?: (path: string) => void): Tournament {
  return loadTournament(file, (wanted) => {
    const name = shownPath(project, wanted);
    if (!isInside(name)) return { content: readUserFile(wanted), name };
    onRead?.(name);
    const content = project.policy.read(name);
    if (content) return { content, name };
    throw new UsageError(
      'unreadable-file',
      `Cannot read the tournament ${name}: there is no such file.`,
      'Check the path.',
    );
  });
}

export function configuredTournaments({ root, config }: Project): string[] {
  return config.tournaments.map((path) => join(root, path));
}

/** These tournaments and what they extend, root-relative. */
export function tournamentFiles(project: Project, files: string[]): string[] {
  const paths = new Set<string>();
  for (const file of files) unlessMistaken(() => readTournament(project, file, (path) => paths.add(path)));
  return [...paths];
}
