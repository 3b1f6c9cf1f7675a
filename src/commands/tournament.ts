import { join, resolve } from 'node:path';
import { readDocument } from '../config/document.ts';
import { checkData } from '../config/schema-errors.ts';
import type { Context } from '../core/context.ts';
import { digestOf } from '../core/digest.ts';
import { UsageError } from '../core/errors.ts';
import { writeAtomic } from '../core/files.ts';
import type { Target } from '../core/target.ts';
import { signReceipt } from '../evidence/receipt.ts';
import { choose } from '../kernel/choice.ts';
import type { Tournament } from '../kernel/language/tournament.ts';
import { currentFile, workingTree } from '../kernel/lineage.ts';
import type { TournamentResult } from '../kernel/result.ts';
import { targetFor } from '../kernel/target.ts';
import { tunableWarnings } from '../kernel/tournaments.ts';
import { attackSchema, type Attack } from '../kernel/trials.ts';
import { newRunId, runDir } from '../loop/runs.ts';
import { openWorkspace, type Workspace } from '../workspace/workspace.ts';
import { writeReport } from './tournament-report.ts';
import { resultOf } from './tournament-result.ts';

export type { TournamentResult };

export interface TournamentOptions {
  /** The tournament's file. */
  config: string;
  /** Default: the tournament's own, else the config's. */
  kernel?: string;
  /** `false` leaves the ledger as it is. */
  record?: boolean;
  /** `false` searches interchangeable actors one by one. */
  symmetry?: boolean;
  /** For random play past the budget. */
  seed?: number;
  /** An agent that plays in place of the search. */
  attacker?: string;
  /** A file with one transcript, which is played in place of the search. */
  moves?: string;
}

/** Searches a kernel for legal paths to a tournament's objectives, and records each that the referee confirms. */
export async function tournament(options: TournamentOptions & Context): Promise<TournamentResult> {
  const project = openWorkspace(options);
  const { progress, cwd } = project;
  const choice = { file: options.kernel && resolve(cwd, options.kernel), tournaments: [resolve(cwd, options.config)] };
  const { subject, edition, tournaments } = choose(project, choice);
  const [rules, kernel] = [tournaments[0]!, edition.load()];
  const target = targetFor(project, subject, choice);
  const run = newRunId(new Date());
  const warnings = tunableWarnings(kernel, rules);
  for (const warning of warnings) progress.warn(warning);
  const inForce = currentFile(workingTree(project), subject);
  if (options.kernel === undefined && inForce !== subject.file)
    progress.warn(
      `${rules.name} names ${edition.name}, but the current version is ${inForce}. Play that with --kernel.`,
    );

  const proposed = await proposedAttacks(project, target, options, runDir(run));
  const result = await resultOf(project, target, edition, rules, { ...options, proposed });
  for (const warning of result.warnings.filter((one) => !warnings.includes(one))) progress.warn(warning);
  const isTry = options.record === false || inForce !== subject.file;
  return { ...result, report: writeReport(project, result, { isTry }), receipt: writeReceipt(run, rules, result) };
}

/** Nothing where the search is the player. */
async function proposedAttacks(
  project: Workspace,
  target: Target,
  { attacker = 'builtin', moves }: TournamentOptions,
  dir: string,
): Promise<Attack[] | undefined> {
  if (moves !== undefined && attacker !== 'builtin')
    throw new UsageError('usage', '--moves and --attacker each name a player.', 'Give one of them.');
  if (moves !== undefined) return [readDocument(resolve(project.cwd, moves), attackSchema, moves)];
  if (attacker === 'builtin') return undefined;
  const { proposals } = await import('./tournament-player.ts');
  const attacks = await proposals(project, target, await target.snapshot(), attacker, dir);
  return attacks.map((attack) => checkData(attack, attackSchema));
}

function writeReceipt(run: string, rules: Tournament, result: TournamentResult): string {
  const { verdict, kernel, states, transitions, exhausted } = result;
  const objectives = Object.entries(result.objectives).map(([name, { status, exploit, moves }]) => [
    name,
    { status, exploit, moves: moves && digestOf(moves) },
  ]);
  const predicate = {
    run,
    tournament: rules.name,
    policy: digestOf([...rules.files.values()]),
    verdict,
    states,
    transitions,
    exhausted,
    objectives: Object.fromEntries(objectives),
  };
  const subject = { name: `${kernel.name} ${kernel.version}`, version: kernel.digest };
  const file = join(runDir(run), 'receipt.sigstore.json');
  writeAtomic(file, signReceipt({ kind: 'tournament', subject, predicate }));
  return file;
}
