import { openProject } from '../config/project.ts';
import type { Context } from '../core/context.ts';
import { UsageError } from '../core/errors.ts';
import { runGate, type GateRequest, type GateParts } from '../gate/gate.ts';
import type { GateResult } from '../gate/verdict.ts';
import { Workspace } from '../workspace/workspace.ts';
import { gaugeFindings } from './gate-gauges.ts';
import { reportFiles, writeReportFiles, type Formats, type ReportFileOptions } from './report-files.ts';
import { policyFiles, targetFindings, targetsOf } from './targets.ts';

export type { GateResult };

export interface GateOptions extends ReportFileOptions {
  /** Default: the branch that CI says is being merged into, else the default branch. */
  base?: string;
  /** Replay every record on its discovery version too, not only those that the base lacks, and play every tournament. */
  full?: boolean;
  /** `I/N`, from 1. */
  shard?: string;
  /** The digest of the changes that a maintainer has read. */
  trustChanges?: string;
}

const FORMATS: Formats<GateResult> = {
  junit: async () => (await import('../report/gate-junit.ts')).gateJunit,
  sarif: async () => (await import('../report/gate-located.ts')).gateSarif,
  annotations: async () => (await import('../report/gate-located.ts')).gateAnnotations,
  codeQuality: async () => (await import('../report/gate-located.ts')).gateCodeQuality,
  summary: async () => (await import('../report/gate-markdown.ts')).gateMarkdown,
};

const PARTS: GateParts = {
  policyFiles,
  open(project) {
    const workspace = new Workspace(project);
    return {
      targets: targetsOf(workspace),
      checks: [
        (base, entries, full) => targetFindings(project, base, entries, full),
        (base) => gaugeFindings(workspace, base),
      ],
    };
  },
};

export async function gate(options: GateOptions & Context): Promise<GateResult> {
  const project = openProject(options);
  const request = requestOf(options);
  const files = reportFiles(project.cwd, options);
  const result = await runGate(project, request, PARTS);
  await writeReportFiles(files, FORMATS, result);
  return result;
}

function requestOf({ base, full = false, shard = '1/1', trustChanges }: GateOptions): GateRequest {
  const [index = 0, of = 0] = /^(\d{1,6})\/(\d{1,6})$/.exec(shard)?.slice(1).map(Number) ?? [];
  if (index < 1 || index > of)
    throw new UsageError('usage', `--shard ${shard} names no shard.`, 'Give I/N, with I from 1 to N, such as 2/4.');
  if (base === '') throw new UsageError('usage', '--base is empty.', 'Name a branch or a commit, or leave it out.');
  return { base, full, shard: { index, of }, trustChanges: trustChanges?.trim() };
}
