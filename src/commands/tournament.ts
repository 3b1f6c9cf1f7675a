import { join, resolve } from 'node:path';
import { readDocument } from '../config/document.ts';
import { GENERATED_MARK } from '../config/own-files.ts';
import type { Project } from '../config/project.ts';
import { checkData } from '../config/schema-errors.ts';
import type { Context } from '../core/context.ts';
import { digestOf } from '../core/digest.ts';
import { UsageError } from '../core/errors.ts';
import { readIfPresent, writeAtomic } from '../core/files.ts';
import type { Target } from '../core/target.ts';
import { publicName } from '../core/turn.ts';
import type { Trial } from '../core/types.ts';
import { signReceipt } from '../evidence/receipt.ts';
import { choose } from '../kernel/choice.ts';
import type { Edition } from '../kernel/files.ts';
import type { Tournament } from '../kernel/language/tournament.ts';
import { currentFile, workingTree } from '../kernel/lineage.ts';
import { mustAllow } from '../kernel/must-allow.ts';
import type { ObjectiveResult, TournamentResult } from '../kernel/result.ts';
import { detectorSchema } from '../kernel/referee/detector.ts';
import type { Search } from '../kernel/search/search.ts';
import { replayRecord, targetFor } from '../kernel/target.ts';
import { assumptionsOf, playTournament, tunableWarnings } from '../kernel/tournaments.ts';
import { attackSchema, transcriptSchema, tryAttack, type Attack } from '../kernel/trials.ts';
import { newRunId, runDir } from '../loop/runs.ts';
import { tournamentMarkdown } from '../report/tournament.ts';
import { openWorkspace, type Workspace } from '../workspace/workspace.ts';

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

const NO_SEARCH: Search = {
  states: 0,
  transitions: 0,
  exhausted: false,
  unfinished: 'Only proposed transcripts were played, and they rule nothing out.',
  paths: new Map(),
  neverFired: [],
  symmetric: [],
};

/** Searches a kernel for legal paths to a tournament's objectives, and records each that the referee confirms. */
export async function tournament(options: TournamentOptions & Context): Promise<TournamentResult> {
  const project = openWorkspace(options);
  const { progress, signal, cwd } = project;
  const choice = { file: options.kernel && resolve(cwd, options.kernel), tournaments: [resolve(cwd, options.config)] };
  const { subject, edition, tournaments } = choose(project, choice);
  const [rules, kernel] = [tournaments[0]!, edition.load()];
  const target = targetFor(project, subject, choice);
  const run = newRunId(new Date());
  const warnings = tunableWarnings(kernel, rules);
  for (const warning of warnings) progress.warn(warning);
  const inForce = options.kernel === undefined ? currentFile(workingTree(project), subject) : subject.file;
  if (inForce !== subject.file)
    progress.warn(
      `${rules.name} names ${edition.name}, but the current version is ${inForce}. Play that with --kernel.`,
    );

  const settings = { progress, signal, symmetry: options.symmetry, seed: options.seed };
  const proposed = await proposedAttacks(project, target, options, runDir(run));
  const search = proposed ? NO_SEARCH : await playTournament(edition, rules, settings);
  const attacks = proposed ?? [...search.paths].map(([objective, { moves }]) => ({ objective, moves }));
  const trials = attacks.flatMap((attack) => tryAttack(kernel, [rules], attack));
  const allowances = await mustAllow(kernel, rules, settings);

  const objectives: Record<string, ObjectiveResult> = {};
  for (const [name, { text }] of rules.objectives) {
    const [trial] = trials
      .filter(({ rule }) => rule?.id === name)
      .toSorted((a, b) => a.timeline!.length - b.timeline!.length);
    if (!trial) {
      objectives[name] = { reached: false, status: search.exhausted ? 'unreachable' : 'unfinished', text };
      continue;
    }
    const { moves } = checkData(trial.transcript, transcriptSchema);
    const shortest = search.paths.get(name)?.shortest ?? false;
    const recorded = await exploitOf(project, target, edition, trial, options);
    objectives[name] = {
      reached: true,
      status: 'reached',
      text,
      length: moves.length,
      shortest,
      ...recorded,
      moves,
      timeline: trial.timeline,
    };
  }

  const broke = trials.some(({ result }) => result === 'broke') || allowances.some(({ status }) => status === 'failed');
  const settled = search.exhausted && allowances.every(({ status }) => status === 'passed');
  const result: TournamentResult = {
    verdict: broke ? 'broke' : settled ? 'held' : 'unfinished',
    tournament: rules.name,
    kernel: { name: kernel.name, version: kernel.version, file: edition.name, digest: edition.version },
    states: search.states,
    transitions: search.transitions,
    complete: search.unfinished === undefined,
    exhausted: search.exhausted,
    unfinished: search.unfinished,
    objectives,
    mustAllow: Object.fromEntries(allowances.map(({ name, status, observed }) => [name, { status, observed }])),
    assumptions: assumptionsOf(kernel, rules),
    neverFired: search.exhausted ? search.neverFired : [],
    symmetric: search.symmetric,
    rejected: trials.filter((trial) => trial.result === 'held').map(({ observed }) => observed),
    warnings,
  };
  return { ...result, report: writeReport(project, result), receipt: writeReceipt(run, rules, result) };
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

/** An objective goes by the id of an open record with the same detector, whichever path that holds. */
async function exploitOf(
  project: Workspace,
  target: Target,
  edition: Edition,
  trial: Trial,
  { record = true, attacker = 'builtin', moves }: TournamentOptions,
): Promise<Pick<ObjectiveResult, 'exploit' | 'otherPath'>> {
  const [{ openLedger }, { targetsOf }] = await Promise.all([import('../ledger/ledger.ts'), import('./targets.ts')]);
  const ledger = openLedger(project, targetsOf(project));
  const aim = ({ detector }: Pick<Trial, 'detector'>): string =>
    digestOf({ ...detectorSchema.safeParse(detector).data, denied: [] });
  const open = ledger
    .live(target)
    .filter(
      ({ reproduction }) => aim(reproduction) === aim(trial) && replayRecord(reproduction, edition).status === 'open',
    );
  const same = open.find(({ reproduction }) => digestOf(reproduction.transcript) === digestOf(trial.transcript));
  if (same) return { exploit: same.id };
  if (open[0]) return { exploit: open[0].id, otherPath: true };
  if (!record) return {};
  const version = await target.restore({ digest: edition.version }, () => edition.content);
  const foundBy = moves === undefined ? publicName(attacker) : 'tournament --moves';
  return { exploit: (await ledger.record({ target, version, trial, foundBy })).id };
}

function writeReport({ root, config, progress }: Project, result: TournamentResult): string | undefined {
  const path = `${config.reports}/${result.tournament}.md`;
  if (readIfPresent(join(root, path))?.includes(GENERATED_MARK) === false) {
    progress.warn(
      `${path} was not written by proofhouse, so it is left alone. Move it, or set \`reports\` in the config.`,
    );
    return undefined;
  }
  writeAtomic(join(root, path), tournamentMarkdown(result));
  return path;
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
