// A probe that is to take over from a record's own.
import * as z from 'zod';
import type { Json } from '../core/digest.ts';
import { UsageError } from '../core/errors.ts';
import { isMap } from '../core/json.ts';
import type { Targets } from '../core/target.ts';
import { oneLine } from '../core/text.ts';
import type { Reproduction } from '../core/types.ts';
import { currentReproduction, type LedgerEntry } from '../ledger/folder.ts';
import { reproductionShape } from '../ledger/record.ts';
import { cleanRunsNeeded } from '../probe/rate.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** What runs on current versions, in the form that the target takes from a file. */
export function probeOf(entry: LedgerEntry): Json {
  const { title } = entry.record;
  const { transcript, rule } = currentReproduction(entry);
  const probe = isMap(transcript)
    ? { hypothesis: title, rule: null, ...transcript }
    : { hypothesis: title, transcript };
  return { ...probe, rule: { ...rule } };
}

/** A replacement is run with its control first, since one that cannot fail would switch the record off unnoticed. */
export async function tryReplacement(
  project: Workspace,
  targets: Targets,
  entry: LedgerEntry,
  attack: Json,
  file: string,
): Promise<{ result: 'held' | 'broke'; expected: string; observed: string; reproduction: Reproduction }> {
  const { record } = entry;
  const current = currentReproduction(entry);
  const target = targets.of(record.target);
  const cited = z.object({ rule: z.union([z.string(), reproductionShape.rule]) }).safeParse(attack).data?.rule;
  const rules = [typeof cited === 'object' ? cited : record.rule];
  const version = await target.snapshot();
  const trials = await target.trial([attack], version, { authority: 'write', rules, replaces: current.transcript });
  const trial = trials.find(({ category }) => category !== 'smoke') ?? trials[0];
  if (!trial || trial.unrecordable || (trial.result !== 'held' && trial.result !== 'broke')) {
    throw new UsageError(
      'bad-replacement',
      `${file} cannot take over from ${record.id}: ${trial?.unrecordable ?? `it is ${trial?.result}. ${trial?.observed}`}`,
      `Change it until "proofhouse probe ${file}" holds.`,
    );
  }
  const { result, transcript, detector, rule = record.rule } = trial;
  const ruleId = typeof cited === 'string' ? cited : rule.id;
  if (ruleId !== record.rule.id) {
    throw new UsageError(
      'bad-replacement',
      `${file} cannot take over from ${record.id}: it cites the rule ${oneLine(ruleId)}, and the record is about ${oneLine(record.rule.id)}.`,
      'Give a probe of the same rule. If the rule itself changed, supersede without --probe.',
    );
  }
  const old = result === 'held' ? await target.replay(current, version) : undefined;
  if (old?.status === 'open' || (old?.status === 'lapsed' && old.unchanged)) {
    project.progress.warn(
      `${record.id} is still open by its own probe, and ${file} holds, so this closes it with no repair. Keep the event only if the old probe was wrong.`,
    );
  }
  // A probe that holds has no detector of its own. It keeps the old one, under no toolchain, so error texts may differ.
  const detecting =
    detector === undefined
      ? { detector: record.detector, toolchain: {} }
      : { detector, toolchain: await target.toolchain() };
  const own = detector === undefined ? undefined : await target.code?.measure(trial, version);
  // It looks for the same bug, so it needs no fewer clean runs than the probe that it replaces.
  const rate = cleanRunsNeeded(own) > cleanRunsNeeded(current.rate) ? own : (current.rate ?? own);
  const brokeOn = target.code && result === 'broke' ? version : undefined;
  const measured = { rate: rate && { ...rate, ...(own?.varies && { varies: own.varies }) }, brokeOn };
  return {
    result,
    expected: trial.expected,
    observed: trial.observed,
    reproduction: { rule, transcript, ...detecting, ...measured },
  };
}
