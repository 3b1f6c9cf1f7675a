import { count, hanging, oneLine } from '../core/text.ts';
import type { Changes } from '../gate/changes.ts';
import type { GateProblem, GateResult } from '../gate/verdict.ts';
import { labelled, ruleLine } from './replay.ts';

/** The verdict is never shown without what it counted. */
export function gateHeadline({ verdict, counted, problems }: GateResult): string {
  return `${verdict}: ${counted[0]}${problems.length > 0 ? ` (${count(problems.length, 'problem')})` : ''}`;
}

export function gateScope({ base, level, counted, notes }: GateResult): string[] {
  const against = base ? `, against ${base.ref} (${base.commit.slice(0, 12)})` : '';
  return [...counted.slice(1), `Level: ${level}${against}.`, ...notes].map((line) => oneLine(line, 600));
}

export function changesHeading({ trusted }: Changes): string {
  return trusted
    ? 'Changes to policy and events, counted because their digest is trusted:'
    : 'Changes to policy and events, which count only once merged or trusted:';
}

/** A changed file, and what it would do if it is an event. */
export function changeLine({ events }: Changes, file: string): string {
  const event = events.find((one) => one.file === file);
  if (!event) return file;
  const { id, kind, until, probeRule, reason } = event;
  const does =
    kind === 'accept'
      ? `accept ${id} until ${until}`
      : `supersede ${id}${probeRule === undefined ? ', never to be replayed' : ` by a probe of rule ${oneLine(probeRule, 80)}`}`;
  return `${file}: ${does}. Reason: ${oneLine(reason, 300)}`;
}

/** The rule, expected beside observed, and the command that shows it again. */
export function problemDetail({ rule, expected, observed, reproduce }: GateProblem): string {
  return [
    rule && ruleLine(rule),
    expected !== undefined && labelled('expected', expected),
    observed !== undefined && labelled('observed', observed),
    reproduce && labelled('reproduce', reproduce),
  ]
    .filter(Boolean)
    .join('\n');
}

export function problemText(problem: GateProblem): string {
  return `[${problem.code}] ${hanging(`${problem.message}\n${problemDetail(problem)}`.trimEnd())}`;
}

export function gateText(result: GateResult): string {
  const { changes } = result;
  const trust = changes.trusted ? `Digest: ${changes.digest}` : `To trust them: --trust-changes ${changes.digest}`;
  return [
    [gateHeadline(result), ...gateScope(result)].join('\n'),
    ...result.problems.map(problemText),
    ...(changes.digest
      ? [
          [
            changesHeading(changes),
            ...changes.files.map((file) => `  ${oneLine(changeLine(changes, file), 600)}`),
            trust,
          ].join('\n'),
        ]
      : []),
  ].join('\n\n');
}
