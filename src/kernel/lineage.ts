// The files that hold one kernel's versions, and which of them is current.
import { join, posix, resolve } from 'node:path';
import * as z from 'zod';
import { parseSource } from '../config/document.ts';
import type { Project } from '../config/project.ts';
import { unlessMistaken } from '../core/errors.ts';
import { namesIn, readIfPresent } from '../core/files.ts';
import { isInside } from '../core/paths.ts';
import { configIn } from '../git/base-policy.ts';
import type { Revision } from '../git/revision.ts';

export const subjectSchema = z.strictObject({
  kind: z.literal('kernel'),
  name: z.string(),
  file: z.string().describe('The file that it was found in, relative to the root.'),
});
export type KernelSubject = z.output<typeof subjectSchema>;

/** A working tree or a commit. Paths are root-relative. */
export interface Tree {
  /** The config's `kernel`. */
  pointer?: string;
  read(path: string): Buffer | undefined;
  /** The names in a folder. */
  list(dir: string): string[];
}

export function workingTree({ root, config }: Project): Tree {
  return {
    pointer: config.kernel,
    read: (path) => readIfPresent(resolve(root, path)),
    list: (dir) => namesIn(join(root, dir)),
  };
}

export function committedTree(revision: Revision): Tree {
  return {
    pointer: configIn(revision)?.kernel,
    read: (path) => revision.read(path),
    list: (dir) => [...revision.readFolder(dir).keys()],
  };
}

const headerSchema = z.object({ kernel: z.string(), version: z.coerce.string() });

/** A kernel's name and version, where that much of it can be read. */
export function headerOf(content: Buffer | undefined): z.output<typeof headerSchema> | undefined {
  return content && headerSchema.safeParse(unlessMistaken(() => parseSource(content, 'kernel').value)).data;
}

/** `kernel/club-v0.2.yaml` is the folder `kernel`, the stem `club`, and so on. Nothing is written outside the project. */
function partsOf(file: string): { dir: string; stem: string; ext: string } {
  const { dir, name, ext } = posix.parse(file);
  return { dir: isInside(file) ? dir || '.' : 'kernel', stem: name.replace(/(^|[-_.])v\d[\w.-]*$/, ''), ext };
}

export function fileOfVersion(file: string, version: string): string {
  const { dir, stem, ext } = partsOf(file);
  return posix.join(dir, `${stem && `${stem}-`}v${version.replace(/^v/, '').replace(/[^\w.-]+/g, '_')}${ext}`);
}

/** Counts up its last number: 0.9 gives 0.10. */
export function nextVersion(version: string): string {
  return /\d/.test(version) ? version.replace(/\d+(?=\D*$)/, (last) => `${BigInt(last) + 1n}`) : `${version}.1`;
}

/** Whether two files are named as versions of one kernel. Renaming a kernel then does not shake off its records. */
export function sameLineage(a: string, b: string): boolean {
  return fileOfVersion(a, '1') === fileOfVersion(b, '1');
}

/** Whether the config's pointer is this kernel's. One that cannot be read may be, so no older file stands in for it. */
export function pointsAt({ pointer, ...tree }: Tree, { name, file }: KernelSubject): boolean {
  if (pointer === undefined) return false;
  return sameLineage(pointer, file) || (headerOf(tree.read(pointer))?.kernel ?? name) === name;
}

/** The file that the config points at, if it is this kernel's. Otherwise the latest version beside the subject's file. */
export function currentFile(tree: Tree, subject: KernelSubject): string {
  if (tree.pointer !== undefined && pointsAt(tree, subject)) return tree.pointer;
  const { dir, stem } = partsOf(subject.file);
  const siblings = tree
    .list(dir)
    .flatMap((name) => (name.startsWith(`${stem && `${stem}-`}v`) ? [posix.join(dir, name)] : []))
    .filter((file) => file !== subject.file);
  // Reading a header means parsing the whole file, which shows in the time of a short search.
  if (siblings.length === 0) return subject.file;
  const versions = [subject.file, ...siblings].flatMap((file) => {
    const header = headerOf(tree.read(file));
    const belongs =
      header?.kernel === subject.name && [subject.file, fileOfVersion(subject.file, header.version)].includes(file);
    return belongs ? [{ file, version: header.version }] : [];
  });
  return (
    versions.toSorted((a, b) => b.version.localeCompare(a.version, 'en', { numeric: true }))[0]?.file ?? subject.file
  );
}
