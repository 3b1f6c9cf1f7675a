// Plays one tournament on one version, and finds or makes the record of each objective that is reached.
import { checkData } from '../config/schema-errors.ts';
import { digestOf } from '../core/digest.ts';
import type { Target } from '../core/target.ts';
import { publicName } from '../core/turn.ts';
import type { Trial } from '../core/types.ts';
import type { Edition } from '../kernel/files.ts';
import { lengthOf } from '../kernel/language/model.ts';
import type { Tournament } from '../kernel/language/tournament.ts';
import { byWhom, mustAllow } from '../kernel/must-allow.ts';
import { detectorSchema } from '../kernel/referee/detector.ts';
import type { ObjectiveResult, TournamentResult } from '../kernel/result.ts';
import type { Search } from '../kernel/search/search.ts';
import { replayRecord } from '../kernel/target.ts';
import { assumptionsOf, playTournament, tunableWarnings } from '../kernel/tournaments.ts';
import { transcriptSchema, tryAttack, type Attack } from '../kernel/trials.ts';
import type { Workspace } from '../workspace/workspace.ts';

interface PlayOptions {
  record?: boolean;
  symmetry?: boolean;
  seed?: number;
  /** What is played in place of the search, and the agent or the file that it came from. */
  proposed?: Attack[];
  attacker?: string;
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
  warnings: [],
};

export async function resultOf(
  project: Workspace,
  target: Target,
  edition: Edition,
  rules: Tournament,
  options: PlayOptions,
): Promise<TournamentResult> {
  const kernel = edition.load();
  const { proposed, symmetry, seed } = options;
  const settings = { progress: project.progress, signal: project.signal, symmetry, seed };
  const search = proposed ? NO_SEARCH : await playTournament(edition, rules, settings);
  const attacks =
    proposed ?? [...search.paths].map(([objective, { moves, coalition }]) => ({ objective, moves, coalition }));
  const trials = attacks.flatMap((attack) => tryAttack(kernel, [rules], attack));
  const allowances = await mustAllow(kernel, rules, settings);
  const idle = allowances
    .filter(({ name, witness }) => witness?.moves.length === 0 && !rules.mustAllow.get(name)!.always)
    .map(
      ({ name }) => `must_allow ${name} holds before any move, so it protects nothing. Did you mean \`always: true\`?`,
    );
  const warnings = [...tunableWarnings(kernel, rules), ...search.warnings, ...idle];

  const objectives: Record<string, ObjectiveResult> = {};
  for (const [name, { text }] of rules.objectives) {
    const [trial] = trials
      .filter(({ rule }) => rule?.id === name)
      .toSorted((a, b) => a.timeline!.length - b.timeline!.length);
    if (!trial) {
      objectives[name] = { reached: false, status: search.exhausted ? 'unreachable' : 'unfinished', text };
      continue;
    }
    const { moves, coalition } = checkData(trial.transcript, transcriptSchema);
    const shortest = search.paths.get(name)?.shortest ?? false;
    if (trial.unrecordable) warnings.push(`Not recorded: ${trial.unrecordable}`);
    const recorded = trial.unrecordable ? {} : await exploitOf(project, target, edition, trial, options);
    objectives[name] = {
      reached: true,
      status: 'reached',
      text,
      length: lengthOf(moves),
      shortest,
      ...recorded,
      coalition,
      moves,
      timeline: trial.timeline,
    };
  }

  const scopeOf = (name: string): string | undefined => {
    const right = rules.mustAllow.get(name)!;
    return `${byWhom(right)}${right.always ? ' from every state of play' : ''}` || undefined;
  };
  const broke = trials.some(({ result }) => result === 'broke') || allowances.some(({ status }) => status === 'failed');
  const settled = search.exhausted && allowances.every(({ status }) => status === 'passed');
  return {
    verdict: broke ? 'broke' : settled ? 'held' : 'unfinished',
    tournament: rules.name,
    kernel: { name: kernel.name, version: kernel.version, file: edition.name, digest: edition.version },
    states: search.states,
    transitions: search.transitions,
    complete: search.unfinished === undefined,
    exhausted: search.exhausted,
    unfinished: search.unfinished,
    depth: search.depth,
    objectives,
    mustAllow: Object.fromEntries(
      allowances.map(({ name, status, observed }) => [name, { status, observed, scope: scopeOf(name) }]),
    ),
    assumptions: assumptionsOf(kernel, rules),
    neverFired: search.exhausted ? search.neverFired : [],
    symmetric: search.symmetric,
    rejected: trials.filter((trial) => trial.result === 'held').map(({ observed }) => observed),
    warnings,
  };
}

/** An objective goes by the id of an open record with the same detector, whichever path that holds. */
async function exploitOf(
  project: Workspace,
  target: Target,
  edition: Edition,
  trial: Trial,
  { record = true, attacker = 'builtin', moves }: PlayOptions,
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
