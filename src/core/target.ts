import type { ZodType } from 'zod';
import type { KernelOutcome } from './amendment.ts';
import type { Side } from './comparison.ts';
import type { Json } from './digest.ts';
import type { Origin } from './review.ts';
import type { Authority, Gap, GuardResult, Rate, Replay, Reproduction, Rule, Trial, Version } from './types.ts';

/** Names a target inside a record. Only the targets, and the place that picks one, look inside. */
export type Subject = { kind: string; [key: string]: Json | undefined };

/** A version as a record holds it. The target adds what it needs to rebuild it. */
export type PackedVersion = { digest: Version; [key: string]: Json | undefined };

/** `files` are named by their content, and go in the ledger's `versions` folder. */
export interface Portable {
  packed: PackedVersion;
  files: Record<string, Uint8Array>;
}

/** The schemas of the parts of a record that belong to one kind of target. */
export interface RecordFormat {
  subject: ZodType;
  version: ZodType;
  transcript: ZodType;
  detector: ZodType;
}

/** A dependency folder that a copy borrows: `from` is absolute, `path` is relative to the copy's root. */
export interface LentFolder {
  from: string;
  path: string;
}

/** What shows the stop condition: the user's command, the builder's transcript, or the target's own search. */
export type StopSource =
  | { kind: 'command'; command: string }
  | { kind: 'transcript'; transcript: Json }
  | { kind: 'search' };

export interface SearchOptions {
  seconds?: number;
  seed?: number;
  /** A budget in tries in place of seconds, which makes the search repeatable. */
  tries?: number;
}

export interface TrialOptions {
  authority: Authority;
  /** Known beside the target's own: the contract's `work` and `stop`. */
  rules: Rule[];
  /** The transcript that the attack is to take over from. The trial's transcript is then fit to keep even if it held. */
  replaces?: Json;
  /** The commit that the change under way started from, for a probe that names no base of its own. */
  base?: string;
}

/** What a target tells agents about itself. */
export interface Briefing {
  /** The schema of one entry of an attacker's `attacks`. */
  attack: ZodType;
  /** Markdown: how to write an attack, with an example. */
  attackGuide: string;
}

/**
 * The seam between what is attacked and everything else. The loop, the ledger and the gate never ask which kind they
 * hold. A target's failure is a result; only the user's and the machine's failures are thrown.
 */
export interface Target {
  readonly subject: Subject;
  /** Whether a record with this subject is about this target. */
  owns(subject: Subject): boolean;
  rules(): Rule[];
  briefing(): Briefing;
  toolchain(): Promise<Record<string, string>>;
  /** Root-relative files that judge this target, which no turn may change. The config itself is not listed. */
  policyFiles(): string[];

  /** The version in the user's tree now. */
  snapshot(): Promise<Version>;
  /** The version at a git revision. */
  at(revision: string): Promise<Version>;
  pack(version: Version): Promise<Portable>;
  /** Rebuilds a packed version and checks it against its digest. `read` opens one of its `files`. */
  restore(packed: PackedVersion, read: (name: string) => Uint8Array | undefined): Promise<Version>;

  /** Runs attacks that fit `briefing().attack`, with repeats and controls. A target may add smoke trials of its own. */
  trial(attacks: Json[], version: Version, options: TrialOptions): Promise<Trial[]>;
  /** Runs one transcript on each version, with no control. It brings along the tests of the first. */
  compare(transcript: Json, versions: Version[], options: TrialOptions): Promise<Side[]>;
  /** Runs a transcript with no control, as often as its rate asks for. */
  replay(reproduction: Reproduction, version: Version): Promise<Replay>;
  /** The built-in attacker. What it returns is only a claim, until `trial` has run it. */
  search(version: Version, options: SearchOptions): Promise<{ attacks: Json[]; gaps: Gap[] }>;
  /** Runs what must keep working: `checks`, or `must_allow`. */
  guard(version: Version): Promise<GuardResult[]>;
  /** Runs stop evidence, with no control of its own. */
  evidence(source: StopSource, version: Version, options: TrialOptions): Promise<Trial>;

  /** A unified diff, and the root-relative paths that differ. */
  diff(from: Version, to: Version): Promise<{ text: string; paths: string[] }>;
  /** Writes a disposable copy, built if it builds, into an empty folder: no record, no generated test, no history. */
  copy(version: Version, dir: string): Promise<LentFolder[]>;
  /** Undoes a try in the user's tree: each path that differs between the two gets its content from `before`. */
  putBack(before: Version, after: Version): Promise<void>;

  readonly code?: CodeAbilities;
  readonly kernel?: KernelAbilities;
}

/** What only code can do. Its packed versions are built on a commit, which every clone must be able to get. */
export interface CodeAbilities {
  baseOf(packed: PackedVersion): string | undefined;
  /** The same version, with the same digest and settings, built on the commit `onto`, or on nothing. */
  repack(
    packed: PackedVersion,
    read: (name: string) => Uint8Array | undefined,
    onto: string | undefined,
  ): Promise<Portable>;
  /** Runs a trial that broke on `version` some more, to learn how often it does. */
  measure(trial: Trial, version: Version): Promise<Rate | undefined>;
  /** Runs a trial that failed on the base too. `onBase` is what was seen there. */
  origin(trial: Trial, base: Version): Promise<{ origin: Origin; onBase: string }>;
  /** Opens a shell where a transcript would run, and gives its exit code. */
  shell(transcript: Json, version: Version): Promise<number>;
}

/** What only a kernel can do. Its search is stop evidence, and its builders may not simply edit in place. */
export interface KernelAbilities {
  /** The one file that a builder may edit, root-relative. */
  editableFile(): string;
  /** Before a build or repair turn. Returns what the builder must be told. It can be repeated after a kill, as can the next. */
  openEdit(): Promise<string>;
  /** After it, before the next snapshot. */
  closeEdit(): Promise<void>;
  /** Fields for the final report, such as the file that was written. */
  result(): KernelOutcome;
  /** Where the built-in builder wrote this version: the paths with no record that it closes, each with where it is open. */
  closedPaths(version: Version): { transcript: Json; version: Version }[];
  /** The built-in builder: changes the user's tree so that all of these are closed. */
  amend(known: Reproduction[]): Promise<{ rootCause: string; summary: string } | { blocked: string }>;
}

/** Finds the target of any record. */
export interface Targets {
  formats: RecordFormat[];
  of(subject: Subject): Target;
  /** Lays out files that proofhouse has just written as the project's formatter would. They are root-relative. */
  format(paths: string[]): Promise<void>;
  /** Does a job for each item on the pool of workers. Results keep the order of `items`. */
  map<T, R>(items: T[], job: (item: T) => Promise<R>): Promise<R[]>;
}
