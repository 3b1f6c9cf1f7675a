// A kernel as a Target.
import { readFileSync } from 'node:fs';
import { join, posix, relative } from 'node:path';
import type { Project } from '../config/project.ts';
import { checkData } from '../config/schema-errors.ts';
import { sideOf } from '../core/comparison.ts';
import { explain, MachineError, unlessMistaken, UsageError } from '../core/errors.ts';
import { writeAtomic } from '../core/files.ts';
import { packageFile } from '../core/home.ts';
import { isInside } from '../core/paths.ts';
import type { RecordFormat, Subject, Target } from '../core/target.ts';
import type { Replay, Reproduction, Rule } from '../core/types.ts';
import { openBase } from '../git/base-policy.ts';
import { amend } from './amender/amend.ts';
import { choose, tournamentsFor } from './choice.ts';
import {
  amendedEdition,
  beginAmending,
  keepPlanned,
  openNext,
  readAmending,
  readPlanned,
  settleNext,
  writeNext,
  type Amending,
} from './editing.ts';
import { Examiner } from './examiner.ts';
import { configuredTournaments, editionOf, readEdition, shownPath, tournamentFiles, type Edition } from './files.ts';
import type { Tournament } from './language/tournament.ts';
import { committedTree, currentFile, sameLineage, subjectSchema, workingTree, type KernelSubject } from './lineage.ts';
import { detectorSchema, replayOn } from './referee/detector.ts';
import { tunableWarnings } from './tournaments.ts';
import { attackSchema, faultTrial, transcriptSchema } from './trials.ts';
import { packedSchema, Versions } from './versions.ts';

export interface KernelChoice {
  /** Absolute. Default: the tournaments' own, else the config's. */
  file?: string;
  /** Absolute. Default: the config's. */
  tournaments?: string[];
  /** A loop's folder, where the target keeps what must outlive the process. */
  stateDir?: string;
  /** Runs a command as stop evidence, on the working tree. */
  code?: () => Target;
  /** The target's records, which its search must not find a second time. */
  recorded?: (target: Target) => Reproduction[];
}

export function kernelFormat(): RecordFormat {
  return { subject: subjectSchema, version: packedSchema, transcript: transcriptSchema, detector: detectorSchema };
}

/** The root-relative files that judge kernels under this config: its tournaments and what they extend. */
export function kernelPolicyFiles(project: Project): string[] {
  return tournamentFiles(project, configuredTournaments(project));
}

export function kernelTarget(project: Project, choice: KernelChoice): Target {
  // Once a builder has had a turn, nothing in the tree can be relied on to load.
  const subject = readAmending(choice.stateDir)?.subject ?? choose(project, choice).subject;
  return targetFor(project, subject, choice);
}

/** The target of a record: the current file of the record's own kernel, unless `file` names another. */
export function kernelTargetOf(project: Project, recorded: Subject, file?: string): Target {
  const subject = checkData(recorded, subjectSchema);
  const current = file === undefined ? currentFile(workingTree(project), subject) : relative(project.root, file);
  return targetFor(project, subject, {}, current);
}

/** Whether a record is about this kernel. */
export function isAbout(kernel: KernelSubject, recorded: Subject): boolean {
  const other = subjectSchema.safeParse(recorded).data;
  return other !== undefined && (other.name === kernel.name || sameLineage(other.file, kernel.file));
}

export function replayRecord({ transcript, detector }: Reproduction, edition: Edition): Replay {
  try {
    return replayOn(edition.load(), checkData(transcript, transcriptSchema).moves, checkData(detector, detectorSchema));
  } catch (error) {
    if (error instanceof UsageError) return { status: 'error', message: explain(error) };
    throw error;
  }
}

/** `file` is root-relative. */
export function targetFor(project: Project, subject: KernelSubject, choice: KernelChoice, file = subject.file): Target {
  const { stateDir } = choice;
  const { progress, signal } = project;
  const versions = new Versions(stateDir);
  let loaded: Tournament[] | undefined;
  const tournaments = (): Tournament[] => (loaded ??= tournamentsFor(project, choice.tournaments, subject.name));
  const amending = (): Amending | undefined => readAmending(stateDir);
  const amended = (state = amending()): Edition | undefined => state && amendedEdition(project, state);
  const current = (): Edition => amended() ?? readEdition(project, file);
  const start = (state = amending()): Edition | undefined =>
    state && versions.get(versions.keep(editionOf(state.text, file)));
  const examiner = new Examiner({ name: subject.name, tournaments, start, settings: { progress, signal } });
  const pathOf = (version: string, state = amending()): string =>
    state && version !== start(state)?.version ? state.next.file : file;
  const begin = (): Amending => {
    if (stateDir === undefined) throw new Error('Only a loop amends a kernel.');
    const begun = amending();
    if (begun) return begun;
    for (const warning of tournaments().flatMap((one) => tunableWarnings(current().load(), one)))
      progress.warn(warning);
    return beginAmending(project, subject, stateDir);
  };

  const target: Target = {
    subject,
    owns: (recorded) => isAbout(subject, recorded),
    rules: () => rulesOf(tournaments(), current()),
    briefing: () => ({ attack: attackSchema, attackGuide: guideFor(project, tournaments(), current()) }),
    toolchain: async () => ({}),
    policyFiles() {
      const dir = posix.dirname(file);
      const older = isInside(file)
        ? workingTree(project)
            .list(dir)
            .map((name) => posix.join(dir, name))
        : [];
      const state = amending();
      return [
        ...tournamentFiles(project, choice.tournaments ?? configuredTournaments(project)),
        ...older.filter((path) => sameLineage(path, file) && path !== state?.next.file),
      ];
    },

    snapshot: async () => versions.keep(current()),
    async at(revision) {
      const tree = committedTree(openBase(project.root, revision));
      const path = currentFile(tree, subject);
      const content = tree.read(path);
      if (!content) throw new MachineError('no-kernel', `${revision} has no kernel ${path}.`);
      return versions.keep(editionOf(content, `${revision}:${path}`));
    },
    pack: async (version) => versions.pack(version),
    restore: async (packed, read) => versions.restore(packed, read),

    trial: (attacks, version) => examiner.trial(attacks, versions.get(version)),
    compare: (transcript, sides) =>
      Promise.all(
        sides.map(async (version) => sideOf(await examiner.transcriptEvidence(transcript, versions.get(version)))),
      ),
    replay: async (reproduction, version) => replayRecord(reproduction, versions.get(version)),
    search(version, { seed }) {
      const edition = versions.get(version);
      const open = (choice.recorded?.(target) ?? []).filter((one) => replayRecord(one, edition).status === 'open');
      const paths = open.map(({ transcript }) => checkData(transcript, transcriptSchema));
      return examiner.search(edition, paths, seed);
    },
    guard: (version) => examiner.guard(versions.get(version)),
    async evidence(source, version, options) {
      if (source.kind === 'search') return examiner.searchEvidence(versions.get(version));
      if (source.kind === 'transcript') return examiner.transcriptEvidence(source.transcript, versions.get(version));
      const code = choice.code?.();
      if (!code) return faultTrial('A command cannot be run on a kernel here.', source);
      return code.evidence(source, await code.snapshot(), options);
    },

    async diff(from, to) {
      if (from === to) return { text: '', paths: [] };
      return {
        text: await versions.diff(from, to, [pathOf(from), pathOf(to)]),
        paths: [amending()?.next.file ?? file],
      };
    },
    async copy(version, dir) {
      writeAtomic(join(dir, inCopy(pathOf(version))), versions.get(version).content);
      for (const [path, text] of tournaments().flatMap(({ files }) => [...files]))
        writeAtomic(join(dir, inCopy(shownPath(project, path))), text);
      return [];
    },
    async putBack(before) {
      const state = begin();
      writeNext(project, state, versions.get(before).content);
      settleNext(project, state);
    },
    kernel: {
      editableFile: () => begin().next.file,
      openEdit: async () => openNext(project, begin()),
      closeEdit: async () => settleNext(project, begin()),
      result: () => ({
        kernel: amended()?.name ?? file,
        amendments: readPlanned(stateDir, amended()?.version)?.amendments,
      }),
      closedPaths: (version) => readPlanned(stateDir, version)?.closed ?? [],
      async amend(known) {
        const state = begin();
        const result = await amend(start(state)!, state.next.version, tournaments(), known, { progress, signal });
        if ('blocked' in result) return result;
        writeNext(project, state, result.text);
        keepPlanned(stateDir!, {
          version: editionOf(result.text, file).version,
          amendments: result.amendments,
          closed: result.closed.map(({ transcript, edition }) => ({ transcript, version: versions.keep(edition) })),
        });
        return { rootCause: result.rootCause, summary: result.summary };
      },
    },
  };
  return target;
}

/** A file from outside the project goes to the top of a copy. */
const inCopy = (path: string): string => (isInside(path) ? path : posix.basename(path));

function rulesOf(tournaments: Tournament[], edition: Edition): Rule[] {
  const objectives = tournaments.flatMap((tournament) => [...tournament.objectives]);
  const articles = unlessMistaken(() => edition.load().articles) ?? [];
  const rules = new Map([
    ...objectives.map(([id, { text }]) => [id, `No legal moves may reach this: ${text}`] as const),
    ...articles,
  ]);
  return [...rules].map(([id, text]) => ({ id, text }));
}

function guideFor(project: Project, tournaments: Tournament[], edition: Edition): string {
  const files = new Set(tournaments.flatMap((tournament) => [...tournament.files.keys()]));
  const shown = [...files].map((path) => `\`${inCopy(shownPath(project, path))}\``).join(', ');
  const guide = readFileSync(packageFile('briefs/moves-guide.md'), 'utf8');
  return `${guide}\nThe kernel is \`${inCopy(edition.name)}\`. The tournaments are in ${shown}.\n`;
}
