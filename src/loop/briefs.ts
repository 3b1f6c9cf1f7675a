// What each role is told. The attacker's blindness is decided here: its brief takes nothing from any other agent's turn.
import type { Brief, BriefFinding } from '../core/turn.ts';
import type { Rule, Trial } from '../core/types.ts';
import type { TurnStep } from './events.ts';
import { toRepair } from './findings.ts';
import { authorityOf, type Finding, type State } from './state.ts';
import { STOP_PROBE_ID } from './turn-ends.ts';
import { returnedTo } from './unsettled.ts';

const MAX_SURVIVORS = 60;

export function contractRules({ start, contract: { work, stop } }: State): Rule[] {
  // A lone attack is on the project's own rules.
  if (start.purpose === 'attack') return [];
  return [
    { id: 'work', text: work },
    { id: 'stop', text: stop },
  ];
}

export function briefFor(
  state: State,
  step: TurnStep,
  target: { rules: Rule[]; diff: string },
  attacker = 0,
): Omit<Brief, 'workdir'> {
  const { work, stop, constraints, stopCheck } = state.contract;
  const brief = {
    role: step.role,
    work,
    stop,
    constraints,
    authority: authorityOf(state),
    rules: [...contractRules(state), ...target.rules],
    diff: target.diff,
    review: state.start.purpose === 'review' || undefined,
    replyError: state.turn.replyError,
  };
  const round = state.rounds.at(-1);
  const { commands, findings = [], mutants } = round?.standing.review ?? {};
  switch (step.role) {
    case 'attack': {
      // Leads are facts about the version, so they tell nothing of the builder or of an earlier report.
      const leads = findings.filter(({ level }) => level !== 'note').map((lead) => ({ ...lead, probe: undefined }));
      const returned = round?.trials && returnedTo(round, attacker).map(shown);
      const survivors = mutants?.figure.survivors.slice(0, MAX_SURVIVORS);
      return {
        ...brief,
        commands,
        leads: leads.length > 0 ? leads : undefined,
        survivors: survivors?.length ? survivors : undefined,
        returned,
      };
    }
    case 'build':
      return {
        ...brief,
        stopCheck,
        needsStopProbe: !state.stop.source,
        stopProbeRefused: state.stop.refusals.at(-1) ?? (state.start.change && 'None has been given yet.'),
      };
    case 'judge':
      return {
        ...brief,
        commands,
        findings: step.about === 'stop-probe' ? stopProbe(state) : step.findings.map(forJudge),
      };
    case 'repair': {
      const failedTries = step.finding.tries.map(({ summary, verification, diff }) => ({
        summary,
        refused: verification,
        diff,
      }));
      const checks = state.standing?.checks.flatMap(({ name, status }) => (status === 'passed' ? [name] : []));
      const finding = { ...shown(step.finding), dispute: step.finding.dispute?.text, failedTries };
      const others = (round ? toRepair(state, round) : []).filter(
        ({ id, closed }) => id !== step.finding.id && !closed,
      );
      return { ...brief, stopCheck, checks, finding, otherFindings: others.length > 0 ? others.map(shown) : undefined };
    }
  }
}

function observed({
  result,
  title,
  cites,
  rule,
  claim,
  expected,
  observed: seen,
  transcript,
}: Trial): Omit<BriefFinding, 'id' | 'kind'> {
  return { result, title, cites, rule, claim, expected, observed: seen, probe: transcript };
}

function shown({ id, kind, trial, exploit, review }: Finding): BriefFinding {
  const seen = { id, exploit, ...observed(trial), origin: trial.origin, onBase: trial.onBase };
  if (kind !== 'review') return { kind: kind === 'check' ? 'evidence' : kind, ...seen };
  return {
    kind: review?.level === 'defect' ? 'defect' : 'question',
    ...seen,
    probe: { command: review?.reproduce ?? null },
  };
}

function forJudge(finding: Finding): BriefFinding {
  return finding.dispute ? { ...shown(finding), kind: 'dispute', dispute: finding.dispute.text } : shown(finding);
}

function stopProbe({ stop: { control, built = control, uncontrolled }, contract }: State): BriefFinding[] {
  if (!control || !built) return [];
  const cited = { cites: 'stop', rule: { id: 'stop', text: contract.stop } };
  const seen = [
    `On the builder's version the result is "${built.result}". ${built.observed}`,
    uncontrolled
      ? `It could not be run on the starting version, so nothing shows that it fails without the work. ${control.observed}`
      : `On the starting version, before the work, it was "${control.result}". ${control.observed}`,
  ];
  return [
    { id: STOP_PROBE_ID, kind: 'stop-probe', ...observed(built), ...cited, uncontrolled, observed: seen.join('\n') },
  ];
}
