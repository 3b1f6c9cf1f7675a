// A discovery version is built as it was when it was recorded: today's `build` may name a script that it lacks.
import type { Project } from '../../config/project.ts';
import type { Manifest } from './manifest.ts';
import { storeOf } from './store.ts';

/** No working tree, commit or patch can hold this path, so a record's command never builds any version but its own. */
export const BUILD_NOTE = '.git/build';

/** Where the command is not today's, the result is another version, which carries it. */
export function withBuild(project: Project, manifest: Manifest, command: string | null): Manifest {
  if (command === (project.config.build ?? null)) return manifest;
  const blob = storeOf(project).put(Buffer.from(command ?? ''));
  return new Map(manifest).set(BUILD_NOTE, { mode: '100644', blob });
}

export function buildOf(project: Project, manifest: Manifest): string | undefined {
  const note = manifest.get(BUILD_NOTE);
  return note ? storeOf(project).read(note.blob).toString() || undefined : project.config.build;
}
