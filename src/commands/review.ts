import { openProject } from '../config/project.ts';
import type { Context } from '../core/context.ts';
import { UsageError } from '../core/errors.ts';
import { secondsFrom } from '../core/seconds.ts';
import type { Version } from '../core/types.ts';
import type { Changes } from '../gate/changes.ts';
import { Driver } from '../loop/driver.ts';
import { withTreeLock } from '../loop/lock.ts';
import { excludeRunFiles } from '../loop/run-files.ts';
import { newRunId, pruneRuns } from '../loop/runs.ts';
import type { Start } from '../loop/state.ts';
import { baseOfChange, workOf, type ChangeBase } from '../review/base.ts';
import {
  castOf,
  configText,
  openSession,
  runToRest,
  surroundings,
  type Setting,
  type ReviewResult,
} from './loop-run.ts';
import { reportFiles, type ReportFileOptions } from './report-files.ts';

export interface ReviewOptions extends ReportFileOptions {
  /** What the change was meant to do. Default: the subjects of its commits. */
  work?: string;
  /** Default: as for the gate. The change starts at its merge base with HEAD. */
  base?: string;
  /** Attacks and judges, unless those are named. With no agent, only the checks that need no model are run. */
  agent?: string;
  /** Several attack at once, each blind to the others. */
  attacker?: string | string[];
  judge?: string;
  /** For compared calls and mutants together. A built-in attacker has as long again. */
  seconds?: number;
  turnMinutes?: number;
  /** A question fails the review too. */
  strict?: boolean;
  /** The ids of questions to quiet. */
  dismiss?: string[];
  /** The digest of the changes to policy, and of the defects, that a maintainer accepts. */
  trustChanges?: string;
  /** `true` keeps each defect as an exploit, and an id keeps that finding. */
  record?: boolean | string | (true | string)[];
}

const DEFAULT_SECONDS = 60;
const STOP = 'The change does what the work says, and breaks nothing that worked on the base.';

/** Judges the working tree against its base, in one round of the loop. It writes to the project only what `record` asks for. */
export function review(options: ReviewOptions & Context = {}): Promise<ReviewResult> {
  return reviewSince(options);
}

/** `since` is a tree that need not have been committed, and the commit whose policy counts. */
export async function reviewSince(
  options: ReviewOptions & Context,
  since?: { version: Version; base: ChangeBase },
): Promise<ReviewResult> {
  const { agent, seconds = DEFAULT_SECONDS, turnMinutes, strict = false, dismiss = [] } = options;
  const tree = openProject(options);
  const { root, cwd } = tree;
  const base = since?.base ?? baseOfChange(tree, options.base);
  const trust = options.trustChanges?.trim();
  const attackers = [options.attacker ?? agent ?? []].flat();
  const setting: Setting = {
    config: configText(root),
    choice: {},
    agentOptions: { search: { seconds }, turnMinutes },
    checkSeconds: options.seconds ?? secondsFrom('PROOFHOUSE_REVIEW_SECONDS', DEFAULT_SECONDS),
    review: { tip: base.tip, trust, attackers, files: reportFiles(cwd, options) },
  };
  const agents = { builder: 'builtin', attacker: attackers.join(', '), judge: options.judge ?? agent ?? 'builtin' };
  const opening = { run: newRunId(new Date()), root, purpose: 'review', agents } as const;
  const session = openSession(opening, setting, options);
  const obstacle = [...session.agents.attackers, session.agents.judge].map((one) => one.obstacle?.()).find(Boolean);
  if (obstacle) throw new UsageError('unknown-agent', obstacle.reason, obstacle.fix);
  excludeRunFiles(session, Object.values(setting.review?.files ?? {}));

  const asked = [options.record ?? []].flat();
  const authority = 'read-only';
  const start: Start = {
    ...opening,
    ...castOf(session),
    contract: {
      work: options.work?.trim() || workOf(tree, base),
      stop: STOP,
      rounds: 1,
      constraints: [],
      authority,
      maxAuthority: authority,
    },
    record: { confirmed: asked.includes(true), ids: asked.filter((id) => typeof id === 'string') },
    review: { base: { ref: base.ref, commit: base.commit }, strict, dismiss, trust, policy: session.policy as Changes },
    setting,
    change: { version: await session.target.snapshot() },
    version: since?.version ?? (await session.target.at(base.commit)),
    searchIsEvidence: false,
    skipBuild: true,
  };
  const driver = Driver.start(start, surroundings(start, options, session));
  pruneRuns(root, new Date());
  // The lock is on the run, not on the tree: it only tells `submit` and `report` that this one is under way.
  return withTreeLock(session.runDir, () => runToRest(driver, options));
}
