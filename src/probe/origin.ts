// Whether the change is to blame for a failure: the same probe, on the base.
import type { Side } from '../core/comparison.ts';
import { failureKey } from '../core/failure.ts';
import type { Origin } from '../core/review.ts';
import { clip } from '../core/text.ts';
import type { Trial, Version } from '../core/types.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { compare } from './compare.ts';
import { normalise } from './normalise.ts';
import { detectorSchema } from './schema.ts';
import { parseProbe } from './trial.ts';

const SHOWN_CHARACTERS = 1500;

export async function traceOrigin(
  workspace: Workspace,
  trial: Trial,
  base: Version,
): Promise<{ origin: Origin; onBase: string }> {
  const [before] = (await compare(workspace, parseProbe(trial.transcript), [base])) as [Side];
  return {
    origin: originOf(trial, before, workspace.root),
    onBase: `${before.outcome}\n${clip(before.trial.observed, SHOWN_CHARACTERS)}`,
  };
}

export function originOf(trial: Trial, { outcome, trial: before }: Side, root: string): Origin {
  // A failure that shows only at times may hold on the base by luck.
  if (outcome === 'held') return trial.result === 'flaky' ? 'unknown' : 'introduced';
  if ((outcome !== 'broke' && outcome !== 'flaky') || failureKey(before) !== failureKey(trial)) return 'unknown';
  // With no error to go by, one expectation can fail for two reasons: the base lacks the feature, and the change has it wrong.
  const isAlike =
    detectorSchema.parse(trial.detector).error !== '' ||
    normalise(before.observed, root) === normalise(trial.observed, root);
  return isAlike ? 'preexisting' : 'unknown';
}
