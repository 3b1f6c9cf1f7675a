// Replays records. Whatever goes wrong with one is its `error`, so that it hides no other.
import { explain, ProofhouseError, systemCode } from '../core/errors.ts';
import type { Target, Targets } from '../core/target.ts';
import type { Replay, Version } from '../core/words.ts';
import type { Acceptance, Standing } from './event.ts';
import { readVersionFile, type Folder } from './folder.ts';
import type { ExploitRecord } from './record.ts';

/** A replay, or the event that stands in for one. `code` names what kept a version from being built. */
export type Outcome =
  | Exclude<Replay, { status: 'error' }>
  | { status: 'error'; message: string; code?: string }
  | { status: 'superseded'; reason: string }
  | ({ status: 'accepted' } & Acceptance);

export type Status = Outcome['status'];

export interface Replayer {
  /** Runs the record's own transcript, never a replacement. */
  atDiscovery(record: ExploitRecord, standing: Standing): Promise<Outcome>;
  /** The working tree, unless a revision is given. */
  current(record: ExploitRecord, standing: Standing, revision?: string): Promise<Outcome>;
}

export function discoveryVersion(folder: Folder, target: Target, record: ExploitRecord): Promise<Version> {
  return target.restore(record.version, (name) => readVersionFile(folder, name));
}

export function replayer(folder: Folder, targets: Targets, signal: AbortSignal): Replayer {
  // One snapshot serves every record, so that all are judged on the same version.
  const snapshots = new Map<Target, Promise<Version>>();
  const snapshot = (target: Target): Promise<Version> => {
    const version = snapshots.get(target) ?? target.snapshot();
    snapshots.set(target, version);
    return version;
  };
  const attempt = async (record: ExploitRecord, run: (target: Target) => Promise<Replay>): Promise<Outcome> => {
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
      };
    }
  };
  return {
    async atDiscovery(record, standing) {
      if (standing.kind === 'superseded') return { status: 'superseded', reason: standing.reason };
      return attempt(record, async (target) => target.replay(record, await discoveryVersion(folder, target, record)));
    },
    async current(record, standing, revision) {
      if (standing.kind === 'superseded') return { status: 'superseded', reason: standing.reason };
      if (standing.accepted) return { status: 'accepted', ...standing.accepted };
      return attempt(record, async (target) =>
        target.replay(standing.reproduction, await (revision === undefined ? snapshot(target) : target.at(revision))),
      );
    },
  };
}
