// What each role is told. The attacker's blindness is decided here: its brief takes nothing from any other agent's turn.
import type { Brief, BriefFinding } from '../core/turn.ts';
import type { Rule, Trial } from '../core/types.ts';
import type { TurnStep } from './events.ts';
import { authorityOf, type Finding, type State } from './state.ts';
import { STOP_PROBE_ID } from './turn-ends.ts';
import { returnedTo } from './unsettled.ts';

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
    replyError: state.turn.replyError,
  };
  switch (step.role) {
    case 'attack': {
      const round = state.rounds.at(-1);
      return round?.trials ? { ...brief, returned: returnedTo(round, attacker).map(shown) } : brief;
    }
    case 'build':
      return { ...brief, stopCheck, needsStopProbe: !state.stop.source, stopProbeRefused: state.stop.refusals.at(-1) };
    case 'judge':
      return { ...brief, findings: step.about === 'stop-probe' ? stopProbe(state) : step.findings.map(forJudge) };
    case 'repair': {
      const failedTries = step.finding.tries.map(({ summary, verification, diff }) => ({
        summary,
        refused: verification,
        diff,
      }));
      const checks = state.standing?.checks.flatMap(({ name, status }) => (status === 'passed' ? [name] : []));
      const finding = { ...shown(step.finding), dispute: step.finding.dispute?.text, failedTries };
      return { ...brief, stopCheck, checks, finding };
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

function shown({ id, kind, trial, exploit }: Finding): BriefFinding {
  return { id, kind: kind === 'check' ? 'evidence' : kind, exploit, ...observed(trial) };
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
