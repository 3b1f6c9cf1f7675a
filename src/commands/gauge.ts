import { openProject } from '../config/project.ts';
import type { Context } from '../core/context.ts';
import { oneLine } from '../core/text.ts';
import type { Version } from '../core/words.ts';
import { underBase } from '../exec/base-policy.ts';
import { measuredVersion, reproduce } from '../gauge/arms.ts';
import { definitions } from '../gauge/definition.ts';
import { nothingRead, type Refused, type Scope } from '../gauge/judge.ts';
import { readReceipts } from '../gauge/receipts.ts';
import { stateOf, verdictOf, type GaugeState, type GaugeVerdict, type Level } from '../gauge/verdict.ts';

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
  scope: Scope;
}

/** Judges each gauge by its receipts, or by a fresh measurement. */
export async function gauge(options: GaugeOptions & Context = {}): Promise<GaugeResult> {
  const opened = openProject(options);
  const project = options.base === undefined ? opened : underBase(opened, options.base);
  const defined = definitions(project);
  const version = await measuredVersion(project);
  const { worst, ...entries } = options.reproduce
    ? nothingRead()
    : readReceipts(project, defined, version, options.base);
  const gauges = options.reproduce
    ? await reproduce(project, defined, version)
    : defined.map((one) => stateOf(one, worst.get(one.name)));
  for (const { path, code, message } of entries.rejected) {
    project.progress.warn(`rejected ${oneLine(path, 4096)} (${code}). ${message}`);
  }
  const level = options.reproduce ? 'reproduced' : 'recorded';
  const base = project === opened ? null : (options.base ?? null);
  return { verdict: verdictOf(gauges, level, entries.rejected.length), level, base, version, gauges, ...entries };
}
