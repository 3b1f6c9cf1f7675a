import { accessSync, constants, existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { openProject } from '../config/project.ts';
import type { Context } from '../core/context.ts';
import { explain, MachineError, UsageError } from '../core/errors.ts';
import { runGate, type GateRequest, type GateParts } from '../gate/gate.ts';
import type { GateResult } from '../gate/verdict.ts';
import { Workspace } from '../workspace/workspace.ts';
import { gaugeFindings } from './gate-gauges.ts';
import { policyFiles, targetFindings, targetsOf } from './targets.ts';

export type { GateResult };

export interface GateOptions {
  /** Default: the branch that CI says is being merged into, else the default branch. */
  base?: string;
  /** Replay every record on its discovery version too, not only those that the base lacks. */
  full?: boolean;
  /** `I/N`, from 1. */
  shard?: string;
  /** The digest of the changes that a maintainer has read. */
  trustChanges?: string;
  /** Files to write the result to. The Markdown summary is appended. */
  junit?: string;
  sarif?: string;
  summary?: string;
}

const REPORTS = {
  junit: async () => (await import('../report/gate-junit.ts')).gateJunit,
  sarif: async () => (await import('../report/gate-sarif.ts')).gateSarif,
  summary: async () => (await import('../report/gate-markdown.ts')).gateMarkdown,
};

const PARTS: GateParts = {
  policyFiles,
  open(project) {
    const workspace = new Workspace(project);
    return {
      targets: targetsOf(workspace),
      checks: [(base, entries) => targetFindings(project, base, entries), (base) => gaugeFindings(workspace, base)],
    };
  },
};

export async function gate(options: GateOptions & Context): Promise<GateResult> {
  const project = openProject(options);
  const request = requestOf(options);
  const reports = (['junit', 'sarif', 'summary'] as const).flatMap((kind) => {
    if (options[kind] === undefined) return [];
    const file = resolve(project.cwd, options[kind]);
    requireWritable(`--${kind}`, file);
    return [{ kind, file }];
  });
  const result = await runGate(project, request, PARTS);
  for (const { kind, file } of reports) {
    const text = (await REPORTS[kind]())(result);
    try {
      mkdirSync(dirname(file), { recursive: true });
      // Written in place, since CI may hand over a device or a file that other steps write too.
      writeFileSync(file, text, { flag: kind === 'summary' ? 'a' : 'w' });
    } catch (error) {
      const message = `The verdict was ${result.verdict}, but --${kind} ${file} could not be written: ${explain(error)}`;
      throw new MachineError('unwritable-file', message, 'Name another file.');
    }
  }
  return result;
}

/** Asked before the replays, which may take long. */
function requireWritable(flag: string, file: string): void {
  let existing = file;
  while (!existsSync(existing)) existing = dirname(existing);
  const isFolder = statSync(existing).isDirectory();
  if (existing === file && isFolder)
    throw new UsageError('not-a-file', `${flag} names the folder ${file}.`, 'Name a file.');
  const refusal = (why: string): UsageError =>
    new UsageError('unwritable-file', `${flag} ${file} cannot be written: ${existing} ${why}.`, 'Name another file.');
  if (existing !== file && !isFolder) throw refusal('is not a folder');
  try {
    accessSync(existing, constants.W_OK);
  } catch {
    throw refusal('is read-only');
  }
}

function requestOf({ base, full = false, shard = '1/1', trustChanges }: GateOptions): GateRequest {
  const [index = 0, of = 0] = /^(\d{1,6})\/(\d{1,6})$/.exec(shard)?.slice(1).map(Number) ?? [];
  if (index < 1 || index > of)
    throw new UsageError('usage', `--shard ${shard} names no shard.`, 'Give I/N, with I from 1 to N, such as 2/4.');
  if (base === '') throw new UsageError('usage', '--base is empty.', 'Name a branch or a commit, or leave it out.');
  return { base, full, shard: { index, of }, trustChanges: trustChanges?.trim() };
}
