import { openProject } from '../config/project.ts';
import type { Context } from '../core/context.ts';
import { oneLine } from '../core/text.ts';
import type { Version } from '../core/types.ts';
import { underBase } from '../git/base-policy.ts';
import { reproduce } from '../gauge/arms.ts';
import { definesAlike, definitions, type Definition } from '../gauge/definition.ts';
import type { Refused, Scope } from '../gauge/judge.ts';
import { readReceipts } from '../gauge/receipts.ts';
import { CHANGED_HERE, stateOf, verdictOf, type GaugeState, type GaugeVerdict, type Level } from '../gauge/verdict.ts';
import { Workspace } from '../workspace/workspace.ts';

export interface GaugeOptions {
  /** Read policy from this revision. */
  base?: string;
  /** Measure afresh, reading no receipt and signing nothing. */
  reproduce?: boolean;
}

export interface GaugeResult {
  verdict: GaugeVerdict;
  level: Level;
  /** The revision that policy was read from, or `null` for the working tree. */
  base: string | null;
  version: Version;
  gauges: GaugeState[];
  rejected: Refused[];
  stale: Refused[];
  /** `null` where the evidence folder was not read. */
  scope: Scope | null;
}

/** Judges each gauge by its receipts, or by a fresh measurement. */
export async function gauge(options: GaugeOptions & Context = {}): Promise<GaugeResult> {
  const opened = openProject(options);
  const project = options.base === undefined ? opened : underBase(opened, options.base);
  const defined = definitions(project);
  const workspace = new Workspace(project);
  const version = workspace.snapshot();
  const base = project === opened ? null : (options.base ?? null);
  if (options.reproduce) {
    const gauges = await reproduce(workspace, defined, version);
    const level = 'reproduced';
    return { verdict: verdictOf(gauges, level, 0), level, base, version, gauges, rejected: [], stale: [], scope: null };
  }
  const { worst, ...entries } = readReceipts(project, defined, version, options.base);
  // `measure` runs under the working tree's policy.
  const canMeasure = (one: Definition): boolean =>
    project === opened || (opened.config.evidence === project.config.evidence && definesAlike(opened, one));
  const gauges = defined.map((one) =>
    stateOf(one, worst.get(one.name) ?? (canMeasure(one) ? undefined : { problems: [CHANGED_HERE] })),
  );
  for (const { path, code, message } of entries.rejected) {
    project.progress.warn(`rejected ${oneLine(path, 4096)} (${code}). ${message}`);
  }
  const level = 'recorded';
  return { verdict: verdictOf(gauges, level, entries.rejected.length), level, base, version, gauges, ...entries };
}
