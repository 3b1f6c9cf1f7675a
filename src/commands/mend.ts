// After a refactor: new probes for all the records that lapsed, each checked, under one digest.
import { rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import * as YAML from 'yaml';
import { readDocument } from '../config/document.ts';
import type { Context } from '../core/context.ts';
import type { Json } from '../core/digest.ts';
import { UsageError } from '../core/errors.ts';
import { createAtomic, readIfPresent } from '../core/files.ts';
import type { Targets } from '../core/target.ts';
import type { Reproduction } from '../core/types.ts';
import { findBase } from '../gate/base.ts';
import { soundLedger } from '../gate/renumber.ts';
import { scopeOf } from '../gate/scope.ts';
import { gitPath } from '../git/git.ts';
import { currentReproduction, standingNow, type Folder, type LedgerEntry } from '../ledger/folder.ts';
import { openLedger } from '../ledger/ledger.ts';
import { discoveryVersion, inParallel, replayer } from '../ledger/replay.ts';
import { droppedExpectation } from '../probe/weakened.ts';
import { failingStep, unmetExpectation } from '../report/failure-text.ts';
import { showText, type MendResult } from '../report/ledger.ts';
import { openWorkspace, type Workspace } from '../workspace/workspace.ts';
import { findEntry } from './ledger.ts';
import { menders, type Lapsed } from './mend-agents.ts';
import { probeOf, tryReplacement } from './replacement.ts';
import { policyFiles, targetsOf } from './targets.ts';

export interface MendOptions {
  /** Default: every record that has lapsed. */
  ids?: string[];
  agent?: string;
  judge?: string;
  base?: string;
}

interface Parts {
  project: Workspace;
  targets: Targets;
  folder: Folder;
}

const STILL_OPEN =
  'It fails as it first did, so repair the code. If only its wording changed, name it to have it mended.';
const REASON = 'Its probe was mended after a refactor.';

export async function mend(options: MendOptions & Context): Promise<MendResult> {
  const project = openWorkspace(options);
  const base = findBase(project, options.base);
  const parts = { project, targets: targetsOf(project), folder: soundLedger(project) };
  const agents = menders(project, options);
  const { lapsed, left } = await lapsedIn(parts, options.ids ?? []);
  // Inside git's folder a draft is close at hand, and part of no version.
  const draftOf = ({ entry }: Lapsed): string =>
    join(gitPath(project.root, 'proofhouse-mend'), `${entry.record.id}.yaml`);

  const pristine = ({ entry }: Lapsed): string =>
    `${showText({ ...entry.record, events: [], probe: probeOf(entry) })}\n`;
  const isDrafted = (one: Lapsed): boolean =>
    ![undefined, pristine(one)].includes(readIfPresent(draftOf(one))?.toString());

  for (const one of lapsed) {
    const schema = parts.targets.of(one.entry.record.target).briefing().attack;
    // With no draft, the record's own probe gets fresh copies of its frozen tests.
    const read = (): Json => (isDrafted(one) ? (readDocument(draftOf(one), schema) as Json) : probeOf(one.entry));
    const { reason } = one;
    await check(parts, one, read);
    // Nobody has proposed anything yet, so why it lapsed says more.
    if (!isDrafted(one)) one.reason = reason;
  }
  const unmended = lapsed.filter(({ replacement }) => !replacement);
  for (const [one, probe] of await agents.propose(unmended)) await check(parts, one, () => probe);
  for (const [one, reason] of await agents.refusals(lapsed.filter(({ replacement }) => replacement)))
    Object.assign(one, { replacement: undefined, reason });

  const mended: MendResult['mended'] = [];
  for (const one of lapsed) {
    const { entry, replacement, reason } = one;
    const { record } = entry;
    if (replacement) {
      await openLedger(project, parts.targets).supersede([record.id], REASON, replacement);
      mended.push({ id: record.id, changes: changedLines(currentReproduction(entry), replacement) });
      rmSync(draftOf(one), { force: true });
    } else {
      createAtomic(draftOf(one), pristine(one));
      left.push({ id: record.id, reason, file: relative(project.cwd, draftOf(one)) });
    }
  }
  return { mended, left, digest: scopeOf(project, base, undefined, policyFiles).changes.digest };
}

async function lapsedIn(
  { project, targets, folder }: Parts,
  ids: string[],
): Promise<{ lapsed: Lapsed[]; left: MendResult['left'] }> {
  const named = ids.map((id) => findEntry(project, id).record.id);
  const entries = folder.entries.filter(({ record }) => named.length === 0 || named.includes(record.id));
  const run = replayer(folder, targets, project.signal);
  const outcomes = await inParallel(project, targets, entries, (entry) =>
    run.current(entry.record, standingNow(entry)),
  );
  const [lapsed, left]: [Lapsed[], MendResult['left']] = [[], []];
  for (const [at, outcome] of outcomes.entries()) {
    const entry = entries[at] as LedgerEntry;
    const { id, target } = entry.record;
    if (outcome.status === 'error') left.push({ id, reason: outcome.message });
    else if (outcome.status !== 'lapsed' && outcome.status !== 'open') continue;
    else if (outcome.status === 'open' && named.length === 0) left.push({ id, reason: STILL_OPEN });
    else if (('unchanged' in outcome && outcome.unchanged) || !targets.of(target).code)
      left.push({ id, reason: outcome.observed });
    else
      lapsed.push({
        entry,
        expected: outcome.expected,
        reason: `It expects ${unmetExpectation(outcome.expected)}.\n${failingStep(outcome.observed)}`,
      });
  }
  return { lapsed, left };
}

/** Gives `one` its replacement, or the reason why this probe is none. */
async function check({ project, targets, folder }: Parts, one: Lapsed, read: () => Json): Promise<void> {
  const { record } = one.entry;
  const target = targets.of(record.target);
  project.progress.status(`Checking a probe for ${record.id}`);
  try {
    const probe = read();
    const dropped = droppedExpectation(currentReproduction(one.entry).transcript, probe);
    if (dropped) throw new UsageError('bad-replacement', `The new probe no longer expects ${dropped}.`);
    const { result, reproduction, expected, observed } = await tryReplacement(
      project,
      targets,
      one.entry,
      probe,
      'The new probe',
    );
    if (result === 'broke')
      throw new UsageError(
        'bad-replacement',
        `The new probe fails too, so it is not right yet, or the bug is back. It expects ${unmetExpectation(expected)}.\n${failingStep(observed)}`,
      );
    const found = await discoveryVersion(folder, target, record);
    const { status } = await target.replay(reproduction, found);
    if (status === 'closed' || status === 'error') {
      const how = status === 'closed' ? 'holds' : 'cannot be run';
      throw new UsageError(
        'bad-replacement',
        `The new probe ${how} where the bug was found, so it would not notice it.`,
      );
    }
    one.replacement = { ...reproduction, rule: record.rule };
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    one.reason = error.message;
  }
}

function changedLines(...sides: [Reproduction, Reproduction]): string[] {
  const [before = [], after = []] = sides.map(({ transcript }) =>
    YAML.stringify({ ...(transcript as object), hypothesis: undefined, rule: undefined }, { lineWidth: 0 })
      .split('\n')
      .map((line) => line.replace(/^\s*(- )?/, '')),
  );
  const only = (sign: string, own: string[], other: Set<string>): string[] =>
    own.filter((line) => !other.has(line)).map((line) => `${sign} ${line}`);
  return [...only('-', before, new Set(after)), ...only('+', after, new Set(before))];
}
