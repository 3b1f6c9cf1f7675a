// Replays records. Whatever goes wrong with one is its `error`, so that it hides no other.
import type { Project } from '../config/project.ts';
import { digestOf } from '../core/digest.ts';
import { explain, ProofhouseError, systemCode, UsageError } from '../core/errors.ts';
import type { Target, Targets } from '../core/target.ts';
import { count } from '../core/text.ts';
import type { Replay, Version } from '../core/types.ts';
import type { Acceptance, RecordStanding } from './event.ts';
import { readVersionFile, type Folder } from './folder.ts';
import type { ExploitRecord } from './record.ts';

/** A replay, or the event that stands in for one. `code` names what kept a version from being built, and
 * `badInput` says that the repository is at fault, not the machine. */
export type ReplayOutcome =
  | Exclude<Replay, { status: 'error' }>
  | { status: 'error'; message: string; code?: string; badInput?: boolean }
  | { status: 'superseded'; reason: string }
  | ({ status: 'accepted' } & Acceptance);

export type Status = ReplayOutcome['status'];

export interface Replayer {
  /** Runs the record's own transcript, never a replacement. */
  atDiscovery(record: ExploitRecord, standing: RecordStanding): Promise<ReplayOutcome>;
  /** The working tree, unless a revision is given. */
  current(record: ExploitRecord, standing: RecordStanding, revision?: string): Promise<ReplayOutcome>;
}

export function discoveryVersion(folder: Folder, target: Target, record: ExploitRecord): Promise<Version> {
  return target.restore(record.version, (name) => readVersionFile(folder, name));
}

export function replayer(folder: Folder, targets: Targets, signal: AbortSignal): Replayer {
  // One snapshot serves every record, so that all are judged on the same version. Records that were found together
  // share their discovery version, which is rebuilt once.
  const versions = new Map<string, Promise<Version>>();
  const once = (name: unknown, make: () => Promise<Version>): Promise<Version> => {
    const key = digestOf(name);
    const version = versions.get(key) ?? make();
    versions.set(key, version);
    return version;
  };
  const attempt = async (record: ExploitRecord, run: (target: Target) => Promise<Replay>): Promise<ReplayOutcome> => {
    signal.throwIfAborted();
    try {
      return await run(targets.of(record.target));
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof ProofhouseError) && !systemCode(error)) throw error;
      return {
        status: 'error',
        message: explain(error),
        code: error instanceof ProofhouseError ? error.code : undefined,
        badInput: error instanceof UsageError,
      };
    }
  };
  return {
    async atDiscovery(record, standing) {
      if (standing.kind === 'superseded') return { status: 'superseded', reason: standing.reason };
      return attempt(record, async (target) => {
        const version = await once([record.target, record.version], () => discoveryVersion(folder, target, record));
        return target.replay(record, version);
      });
    },
    async current(record, standing, revision) {
      if (standing.kind === 'superseded') return { status: 'superseded', reason: standing.reason };
      if (standing.accepted) return { status: 'accepted', ...standing.accepted };
      return attempt(record, async (target) => {
        const version = revision === undefined ? once(record.target, () => target.snapshot()) : target.at(revision);
        return target.replay(standing.reproduction, await version);
      });
    },
  };
}

/** Replays records side by side. The results keep the order of `items`. */
export async function inParallel<T, R>(
  { progress }: Project,
  targets: Targets,
  items: T[],
  replay: (item: T) => Promise<R>,
): Promise<R[]> {
  let done = 0;
  const counted = (item: T): Promise<R> => {
    progress.status(`Replaying ${count(items.length, 'record')}`, `${done} done`);
    return replay(item).finally(() => done++);
  };
  return targets.map(items, counted).finally(() => progress.status(undefined));
}
