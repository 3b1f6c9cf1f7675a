import { relative, resolve } from 'node:path';
import { CONFIG_FILE } from '../config/config.ts';
import type { Project } from '../config/project.ts';
import type { Context } from '../core/context.ts';
import { UsageError } from '../core/errors.ts';
import { ownKey } from '../evidence/keys.ts';
import { readEdition } from '../kernel/files.ts';
import { kernelTargetOf, replayRecord } from '../kernel/target.ts';
import { castVote, tallyVotes } from '../kernel/votes.ts';
import { openLedger } from '../ledger/ledger.ts';
import type { ReplayOutcome } from '../ledger/replay.ts';
import type { RatifyResult } from '../report/ratify.ts';
import { openWorkspace } from '../workspace/workspace.ts';
import { targetsOf } from './targets.ts';

export type { RatifyResult };

export interface RatifyOptions {
  /** The file whose text is voted on. */
  kernel: string;
}

/** Replays the kernel's records against a text and, if each is closed or accepted, signs this voter's vote on it. */
export async function ratify(options: RatifyOptions & Context): Promise<RatifyResult> {
  const project = openWorkspace(options);
  const file = resolve(project.cwd, options.kernel);
  const edition = readEdition(project, file);
  const subject = { kind: 'kernel', name: edition.load().name, file: relative(project.root, file) };
  const { voter, threshold } = seatOf(project);
  const records = openLedger(project, targetsOf(project)).live(kernelTargetOf(project, subject, file));
  const exploits = records.map(({ id, reproduction, accepted }) => {
    const outcome: ReplayOutcome = accepted ? { status: 'accepted', ...accepted } : replayRecord(reproduction, edition);
    return { id, ...outcome };
  });
  const passes = exploits.every(({ status }) => status === 'closed' || status === 'accepted');
  const vote = passes
    ? castVote(
        project,
        edition,
        voter,
        exploits.map(({ id }) => id),
      )
    : undefined;
  const { voters } = tallyVotes(project, edition.version);
  return {
    verdict: passes ? 'pass' : 'fail',
    kernel: edition.name,
    digest: edition.version,
    voter,
    exploits,
    vote,
    voters,
    threshold,
  };
}

function seatOf({ config: { ratification } }: Project): { voter: string; threshold: number } {
  const { publicKey } = ownKey();
  const voter = Object.entries(ratification?.voters ?? {}).find(([, key]) => key === publicKey)?.[0];
  if (ratification && voter !== undefined) return { voter, threshold: ratification.threshold };
  throw new UsageError(
    'not-a-voter',
    ratification ? "Your key is not among the config's voters." : `${CONFIG_FILE} asks for no ratification.`,
    `A voter is listed on the base branch like this:\nratification:\n  threshold: ${ratification?.threshold ?? 1}\n  voters:\n    YOUR_NAME: ${publicKey}`,
  );
}
