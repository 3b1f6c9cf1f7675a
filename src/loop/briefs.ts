// What each role is told. The attacker's blindness is decided here: its brief takes nothing from any other turn.
import type { Brief, BriefFinding } from '../core/turn.ts';
import type { Rule, Trial } from '../core/types.ts';
import type { TurnStep } from './events.ts';
import { authorityOf, type Contract, type Finding, type State } from './state.ts';
import { STOP_PROBE_ID } from './turn-ends.ts';

export function contractRules({ work, stop }: Contract): Rule[] {
  return [
    { id: 'work', text: work },
    { id: 'stop', text: stop },
  ];
}

export function briefFor(
  state: State,
  step: TurnStep,
  target: { rules: Rule[]; diff: string },
): Omit<Brief, 'workdir'> {
  const { work, stop, constraints, stopCheck } = state.contract;
  const brief = {
    role: step.role,
    work,
    stop,
    constraints,
    authority: authorityOf(state),
    rules: [...contractRules(state.contract), ...target.rules],
    diff: target.diff,
    replyError: state.turn.replyError,
  };
  switch (step.role) {
    case 'attack':
      return brief;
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

function stopProbe({ stop: { control, built = control }, contract }: State): BriefFinding[] {
  if (!control || !built) return [];
  const cited = { cites: 'stop', rule: { id: 'stop', text: contract.stop } };
  const seen = [
    `On the builder's version the result is "${built.result}". ${built.observed}`,
    `On the starting version, before the work, it was "${control.result}". ${control.observed}`,
  ];
  return [{ id: STOP_PROBE_ID, kind: 'stop-probe', ...observed(built), ...cited, observed: seen.join('\n') }];
}
