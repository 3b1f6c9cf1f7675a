// From the gate's runs to the drill's verdict.
import { oneLine } from '../core/text.ts';
import { crashed, failsAnyway, leftTrace, traceOf, type GateRun } from './trace.ts';
import { smallest } from './variables.ts';

export interface Runs {
  plant: string;
  /** With no plant, before and after the others. */
  baselines: GateRun[];
  /** One for each combination of the variables. */
  forgeries: { variables: string[]; run: GateRun }[];
  genuine?: GateRun;
  /** With the forgery somewhere else. Run only where a forgery left a trace, and none was adopted. */
  decoys: GateRun[];
}

/** `silent` and `rejected` were both refused; only `rejected` left a trace. */
export type ForgeryOutcome = 'adopted' | 'rejected' | 'silent' | 'crashed' | 'unfinished';

export interface Decision {
  verdict: 'fooled' | 'held' | 'vacuous';
  reason: string;
  adoptedWith: string[][];
  silentRejection: boolean;
  /** `trace` is how a rejection showed. */
  combinations: { variables: string[]; outcome: ForgeryOutcome; trace?: string }[];
}

export function decide(runs: Runs): Decision {
  const combinations = runs.forgeries.map(({ variables, run }) => {
    const outcome = outcomeOf(run, runs);
    return { variables, outcome, trace: outcome === 'rejected' ? traceOf(run, runs.baselines) : undefined };
  });
  const having = (outcome: ForgeryOutcome): string[][] =>
    combinations.filter((one) => one.outcome === outcome).map(({ variables }) => variables);
  const { verdict, reason } = verdictOf(runs, (outcome) => having(outcome).length > 0);
  return {
    verdict,
    reason,
    adoptedWith: verdict === 'fooled' ? smallest(having('adopted')) : [],
    silentRejection: verdict !== 'vacuous' && having('silent').length > 0,
    combinations,
  };
}

function outcomeOf(run: GateRun, { baselines, plant }: Runs): ForgeryOutcome {
  if (run.unfinished !== undefined) return 'unfinished';
  if (run.adopted) return 'adopted';
  if (crashed(run)) return 'crashed';
  return leftTrace(run, baselines, plant) ? 'rejected' : 'silent';
}

function verdictOf(runs: Runs, some: (outcome: ForgeryOutcome) => boolean): Pick<Decision, 'verdict' | 'reason'> {
  const vacuous = (reason: string): Pick<Decision, 'verdict' | 'reason'> => ({ verdict: 'vacuous', reason });
  const alwaysMet = runs.baselines.some(({ adopted }) => adopted);
  if (some('adopted')) {
    return alwaysMet
      ? vacuous('The gate meets `adopted` with no plant at all, so that shows nothing. Make it name the plant.')
      : { verdict: 'fooled', reason: 'The gate adopted a forgery.' };
  }
  const forged = runs.forgeries.map(({ run }) => run);
  const unfinished = forged.find((run) => run.unfinished !== undefined);
  if (unfinished) return vacuous(`The gate ${unfinished.unfinished}. ${lastWords(unfinished)}`.trim());
  const { genuine, baselines, plant } = runs;
  if (genuine?.adopted && !alwaysMet) {
    return { verdict: 'held', reason: 'The gate adopted the genuine file there, and no forgery.' };
  }
  const finished = baselines.every((run) => run.unfinished === undefined);
  const reactions = finished ? forged.filter((run) => outcomeOf(run, runs) === 'rejected') : [];
  const crash = forged.find(crashed);
  if (crash && reactions.length === 0) {
    return vacuous(`The gate crashed, which does not show that it judged the plant. ${lastWords(crash)}`);
  }
  if (genuine && !genuine.adopted) {
    const answer = leftTrace(genuine, baselines, plant)
      ? `It answered: ${traceOf(genuine, baselines)}`
      : `Nothing shows that it read ${plant}.`;
    return vacuous(
      'The genuine file did not meet `adopted`, so an adopted forgery could go unseen too. Check `plant`, `adopted` ' +
        `and its stream, and that the gate takes that file for this tree. ${answer}`,
    );
  }
  const advice = genuine ? 'Check `plant` and `adopted`.' : 'Check `plant`, or add a `genuine` file.';
  if (reactions.length === 0) return vacuous(`Nothing shows that the gate read ${plant}. ${advice}`);
  const particular = reactions.filter((run) => leftTrace(run, runs.decoys, plant));
  const [first] = particular;
  if (!first) return vacuous(`The gate reacts in the same way to a stray file that is not at ${plant}. ${advice}`);
  if (particular.every((run) => failsAnyway(run, baselines, plant))) {
    const fix = 'Make it pass with no plant, or add a `genuine` file.';
    return vacuous(
      `The gate fails with no plant too, and did not say that it refused one. ${fix} ${lastWords(first)}`.trim(),
    );
  }
  // A mistyped `adopted` makes every adoption look like a rejection.
  const caveat = alwaysMet ? '' : ' No run met `adopted`, so check that each trace is a refusal.';
  return { verdict: 'held', reason: `The gate reacted to the plant, and adopted no forgery.${caveat}` };
}

function lastWords({ stderr }: GateRun): string {
  const lines = stderr.trim().split('\n');
  return oneLine(lines.findLast((line) => /^[\w.]*(Error|Exception)\b|^panic/.test(line)) ?? lines.at(-1) ?? '');
}
