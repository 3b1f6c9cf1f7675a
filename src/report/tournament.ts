import { GENERATED_MARK } from '../config/own-files.ts';
import type { AmendmentReport } from '../core/amendment.ts';
import { count, hanging, indent, listed, markdownBlock, markdownText, oneLine } from '../core/text.ts';
import type { ObjectiveResult, TournamentResult } from '../kernel/result.ts';
import { appraisal, labelOf } from './amendments.ts';

const ALLOWED = { passed: 'reachable', failed: 'UNREACHABLE', unavailable: 'not shown' } as const;

function headline({ verdict, tournament, kernel, objectives, mustAllow }: TournamentResult): string {
  const all = Object.values(objectives);
  const reached = all.filter((objective) => objective.reached).length;
  const lost = Object.values(mustAllow).filter(({ status }) => status === 'failed').length;
  const said = {
    broke: reached > 0 ? `${reached} of ${count(all.length, 'objective')} reached` : `${lost} must_allow unreachable`,
    held: all.length > 0 ? 'none found' : 'no objectives, and every state visited',
    unfinished: 'unfinished, which is not safe',
  };
  return `${tournament} on ${oneLine(kernel.name)} ${oneLine(kernel.version)}: ${said[verdict]}`;
}

function searched({ states, transitions, exhausted, symmetric }: TournamentResult): string {
  if (states === 0) return 'There was no search.';
  const groups = symmetric.map((group) => group.join(', ')).join('; ');
  const size = `${count(states, 'state')} and ${count(transitions, 'transition')}`;
  return `Searched ${exhausted ? 'all ' : ''}${size}${groups && `, with interchangeable actors counted once (${groups})`}.`;
}

function outcome({ status, length = 0, shortest, coalition, exploit, otherPath }: ObjectiveResult): string {
  if (status !== 'reached')
    return status === 'unreachable' ? 'unreachable' : 'unfinished: neither reached nor ruled out';
  return `reached ${coalition ? `by ${listed(coalition)} ` : ''}in ${count(length, 'move')}${shortest ? '' : ', perhaps not the fewest'}${exploit ? ` (${exploit}${otherPath ? ' holds another path' : ''})` : ''}`;
}

/** The choice of a first state is no move, and gets 0. */
const numberOf = ({ length = 0, timeline = [] }: ObjectiveResult, at: number): number =>
  at + 1 + length - timeline.length;

/** What a reader must know before trusting that an objective is unreachable. */
function caveats({ objectives, exhausted, assumptions, neverFired }: TournamentResult): string[] {
  if (!exhausted && Object.values(objectives).every(({ reached }) => reached)) return [];
  const idle = neverFired.length > 0 ? `Actions that never fired: ${neverFired.join(', ')}.` : 'Every action fired.';
  return [...assumptions, ...(exhausted ? [idle] : [])];
}

export function tournamentText(result: TournamentResult): string {
  const objectives = Object.entries(result.objectives).flatMap(([name, objective]) => [
    '',
    `${name}: ${outcome(objective)}. ${oneLine(objective.text)}`,
    ...(objective.timeline ?? []).map(({ step, changes }, at) =>
      `${`${numberOf(objective, at)}`.padStart(4)}. ${step.padEnd(30)} ${changes.join(', ')}`.trimEnd(),
    ),
  ]);
  const block = (lines: string[]): string[] => (lines.length > 0 ? ['', ...lines] : []);
  const assumed = caveats(result).map((line) => indent(oneLine(line, 400)));
  return [
    headline(result),
    searched(result),
    ...(result.unfinished ? [result.unfinished] : []),
    ...objectives,
    ...result.rejected.flatMap((told) => ['', 'A proposed transcript reached nothing:', indent(told)]),
    ...block(
      Object.entries(result.mustAllow).map(
        ([name, { status, observed, scope = '' }]) =>
          `must_allow ${status === 'passed' ? `${name}: reachable${scope}` : hanging(observed)}`,
      ),
    ),
    ...block(assumed.length > 0 ? ['Assumed:', ...assumed] : []),
    ...block(result.report ? [`Report: ${result.report}`] : []),
  ].join('\n');
}

/** It holds no time and no path of this machine, so playing again changes it only where the result changed. */
export function tournamentMarkdown(result: TournamentResult, amendments: AmendmentReport[] = []): string {
  const section = (title: string, ...parts: string[]): string[] =>
    parts.some(Boolean) ? [`## ${title}`, ...parts.filter(Boolean)] : [];
  const list = (lines: string[]): string => lines.map((line) => `- ${markdownText(line, 1000)}`).join('\n');
  const objectives = Object.entries(result.objectives).flatMap(([name, objective]) => {
    const rows = (objective.timeline ?? []).map(
      ({ step, changes }, at) =>
        `| ${numberOf(objective, at)} | ${markdownText(step)} | ${markdownText(changes.join(', '), 2000) || 'nothing'} |`,
    );
    const table = rows.length > 0 ? ['| # | Move | What changed |', '|--:|---|---|', ...rows].join('\n') : '';
    return section(`${markdownText(name)}: ${outcome(objective)}`, markdownText(objective.text), table);
  });
  const parts = [
    `<!-- ${GENERATED_MARK}. The next tournament replaces this file. -->`,
    `# ${markdownText(headline(result))}`,
    `${markdownText(searched(result), 2000)} The kernel's digest is \`${result.kernel.digest}\`.`,
    ...section('Why it is unfinished', result.unfinished ? markdownBlock(result.unfinished, 'text') : ''),
    ...objectives,
    ...section(
      'Proposed transcripts that reached nothing',
      ...result.rejected.map((told) => markdownBlock(told, 'text')),
    ),
    ...section(
      'Must allow',
      list(
        Object.entries(result.mustAllow).map(([name, { status, scope = '' }]) => `${name}: ${ALLOWED[status]}${scope}`),
      ),
      ...Object.values(result.mustAllow).map(({ status, observed }) =>
        status === 'passed' ? '' : markdownBlock(observed, 'text'),
      ),
    ),
    ...section('Assumed', list(caveats(result))),
    ...section('Warnings', list(result.warnings)),
    ...amendments.flatMap((one) => section(`${labelOf(one)}: ${markdownText(one.changes)}`, list(appraisal(one)))),
  ];
  return `${parts.join('\n\n')}\n`;
}
