// One run writes one new file with the next version. Old versions stay as they are.
import { lstatSync, realpathSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { CONFIG_FILE } from '../config/config.ts';
import type { Project } from '../config/project.ts';
import type { AmendmentReport } from '../core/amendment.ts';
import type { Json } from '../core/digest.ts';
import { readIfPresent, storedJson, writeAtomic } from '../core/files.ts';
import type { Version } from '../core/types.ts';
import { rewrite } from './amender/rewrite.ts';
import { editionOf, readEdition, type Edition } from './files.ts';
import { fileOfVersion, nextVersion, pointsAt, workingTree, type KernelSubject } from './lineage.ts';
import { withPointer } from './pointer.ts';

/** Fixed when the first turn opens. */
export interface Amending {
  format: 1;
  subject: KernelSubject;
  /** The starting version's text. */
  text: string;
  /** The same under the next version's number. */
  blank: string;
  next: { file: string; version: string };
  /** The config in base64, where its pointer is this run's to move. */
  config?: string;
}

const stateFile = (stateDir: string): string => join(stateDir, 'kernel.json');

function readKept(stateDir: string | undefined, fileIn: (stateDir: string) => string): unknown {
  const stored = stateDir === undefined ? undefined : readIfPresent(fileIn(stateDir));
  return stored && JSON.parse(stored.toString());
}

export function readAmending(stateDir: string | undefined): Amending | undefined {
  return readKept(stateDir, stateFile) as Amending | undefined;
}

/** What the built-in builder knows of the amendment that it wrote last. */
export interface Planned {
  version: Version;
  amendments: AmendmentReport[];
  closed: { transcript: Json; version: Version }[];
}

const planFile = (stateDir: string): string => join(stateDir, 'amendment.json');

export function keepPlanned(stateDir: string, planned: Planned): void {
  writeAtomic(planFile(stateDir), storedJson({ format: 1, ...planned }));
}

/** Nothing unless it is about this very version. */
export function readPlanned(stateDir: string | undefined, version: Version | undefined): Planned | undefined {
  const planned = readKept(stateDir, planFile) as Planned | undefined;
  return planned?.version === version ? planned : undefined;
}

export function beginAmending(project: Project, subject: KernelSubject, stateDir: string): Amending {
  const start = readEdition(project, subject.file);
  let { version } = start.load();
  do version = nextVersion(version);
  while (lstatSync(join(project.root, fileOfVersion(subject.file, version)), { throwIfNoEntry: false }));
  const [tree, text] = [workingTree(project), start.content.toString()];
  const amending: Amending = {
    format: 1,
    subject,
    text,
    blank: rewrite(text, { version, params: new Map(), drafts: [] }),
    next: { file: fileOfVersion(subject.file, version), version },
    config:
      tree.pointer === undefined || pointsAt(tree, subject) ? tree.read(CONFIG_FILE)?.toString('base64') : undefined,
  };
  writeAtomic(stateFile(stateDir), storedJson(amending));
  return amending;
}

/** The new file, where it says anything new. */
export function amendedEdition(project: Project, amending: Amending): Edition | undefined {
  const content = readIfPresent(join(project.root, amending.next.file));
  const edition = content && editionOf(content, amending.next.file);
  return edition && ![amending.text, amending.blank].includes(edition.content.toString()) ? edition : undefined;
}

export function writeNext({ root }: Project, { subject, next }: Amending, content: Buffer | string): void {
  const hadCrlf = readIfPresent(resolve(root, subject.file))?.includes('\r\n');
  writeAtomic(join(root, next.file), hadCrlf ? content.toString().replaceAll('\n', '\r\n') : content);
}

/** Makes sure that the new file is there, and says what a builder must be told. */
export function openNext(project: Project, amending: Amending): string {
  const { subject, next } = amending;
  if (!amendedEdition(project, amending)) writeNext(project, amending, amending.blank);
  return [
    `The target is a kernel. Edit only ${next.file}: it is the next version of ${subject.file}.`,
    'Older versions, the tournaments and the config are put back if you change them.',
    "A recorded path is closed only when an article refuses one of the coalition's moves on it, or no longer refuses",
    "an honest move that it must then wait for. A change to an action's `when` or to what it sets closes nothing.",
    'Every `must_allow` of the tournaments has to stay reachable.',
  ].join('\n');
}

/** Keeps the new file and points the config at it or, where it says nothing new, leaves no trace of it. */
export function settleNext(project: Project, amending: Amending): void {
  const { file } = amending.next;
  const amended = amendedEdition(project, amending) !== undefined;
  if (!amended) rmSync(join(project.root, file), { force: true, recursive: true });
  const now = readIfPresent(join(project.root, CONFIG_FILE));
  if (!now || amending.config === undefined) return;
  const original = Buffer.from(amending.config, 'base64');
  const wanted = amended ? withPointer(now, file) : now.equals(withPointer(original, file)) ? original : now;
  if (!wanted.equals(now)) writeAtomic(realpathSync(join(project.root, CONFIG_FILE)), wanted);
}
