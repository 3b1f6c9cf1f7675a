import { clip, count, indent, oneLine, shellWord } from '../core/text.ts';
import type { Refused, Scope } from '../gauge/judge.ts';
import type { GaugeState, GaugeVerdict, Level, Observed } from '../gauge/verdict.ts';
import { labelled } from './replay.ts';

interface Judged {
  verdict: GaugeVerdict;
  level: Level;
  base: string | null;
  gauges: GaugeState[];
  rejected: Refused[];
  stale: Refused[];
  scope: Scope | null;
}

const STALE_SHOWN = 10;
const OBSERVED_CHARACTERS = 800;

export function gaugeText(judged: Judged): string {
  const { verdict, level, base, gauges, rejected, stale, scope } = judged;
  const extra = rejected.length > 0 ? `, ${count(rejected.length, 'entry', 'entries')} rejected` : '';
  const policy = base === null ? "the working tree's policy" : `the policy of ${oneLine(base)}`;
  const entry = (word: string) => (one: Refused) => `${word} ${oneLine(one.path, 400)} (${one.code}). ${one.message}`;
  const sets = Object.entries(scope ?? {}).map(([set, amount]) => `${amount} ${set}`);
  return [
    `${verdict}: ${tally(gauges)}${extra} (level: ${level}, under ${policy})`,
    ...gauges.map(gaugeBlock),
    ...rejected.map(entry('rejected')),
    ...stale.slice(0, STALE_SHOWN).map(entry('stale')),
    ...(stale.length > STALE_SHOWN ? [`…and ${stale.length - STALE_SHOWN} more stale. They may be deleted.`] : []),
    scope ? `Entries in the evidence folder: ${sets.join(', ')}.` : 'No receipt was read or signed.',
    ...nextSteps(judged).map((step) => `Next: ${step}`),
  ].join('\n');
}

function nextSteps({ level, base, gauges, rejected }: Judged): string[] {
  const has = (...codes: string[]): boolean => rejected.some(({ code }) => codes.includes(code));
  const isForeign = ({ code }: Refused): boolean => !['untrusted-key', 'changed', 'deleted'].includes(code);
  const lacks = (cause: string): boolean => gauges.some(({ problems }) => problems.some(({ code }) => code === cause));
  const config = base === null ? 'proofhouse.yaml' : `the proofhouse.yaml of ${oneLine(base)}`;
  return [
    has('untrusted-key') &&
      `if you trust that key, list it under \`keys\` in ${config}, and your own too (\`proofhouse doctor\` shows it): only listed keys then count.`,
    has('changed', 'deleted') && 'restore each changed or deleted receipt from git.',
    rejected.some(isForeign) &&
      'find out who put the rejected entries there, and move them. The folder is for signed receipts alone; `evidence` in proofhouse.yaml can name another.',
    level === 'recorded' && lacks('no-receipt') && 'proofhouse measure',
    lacks('definition-changed') && `proofhouse gauge --base ${shellWord(oneLine(base ?? ''))} --reproduce`,
    gauges.length === 0 && 'add a gauge under `gauges` in proofhouse.yaml.',
  ].filter((step) => step !== false);
}

export function measureText({
  verdict,
  level,
  gauges,
}: {
  verdict: string;
  level: Level;
  gauges: GaugeState[];
}): string {
  const unsigned = gauges.filter(({ evidence }) => evidence === null).map(({ name }) => oneLine(name));
  return [
    `${verdict}: ${tally(gauges)} (level: ${level})`,
    ...gauges.map(gaugeBlock),
    ...(unsigned.length > 0 ? [`No receipt was written for ${unsigned.join(', ')}.`] : []),
  ].join('\n');
}

/** `commands: 6/6 pass`. */
export function gaugeLine({ name, status, measured, target, excluded }: GaugeState): string {
  return `${oneLine(name)}: ${measured}/${target} ${status}${excluded ? ', optional and excluded' : ''}`;
}

/** Why probes did not count, and what was seen of them. */
export function gaugeReasons({ problems, observed = [] }: GaugeState): string[] {
  return [
    ...problems.map(({ code, message }) => `${code}: ${oneLine(message, Infinity)}`),
    ...observed.map(comparison),
  ];
}

function tally(gauges: GaugeState[]): string {
  const passed = gauges.filter(({ status }) => status === 'pass').length;
  const excluded = gauges.filter((gauge) => gauge.excluded).length;
  return `${passed} of ${count(gauges.length, 'gauge')} passed${excluded > 0 ? `, ${excluded} excluded` : ''}`;
}

function gaugeBlock(gauge: GaugeState): string {
  const receipts = gauge.evidence ? [gauge.evidence, ...(gauge.agreeing ?? [])] : [];
  const details = [...receipts.map((path) => `evidence: ${oneLine(path, 400)}`), ...gaugeReasons(gauge)];
  const head = gaugeLine(gauge) + (gauge.text ? ` — ${oneLine(gauge.text)}` : '');
  return [head, ...details.map((line) => indent(line))].join('\n');
}

function comparison({ probe, arm, expected, observed, next }: Observed): string {
  const part = (label: string, text: string): string => indent(labelled(label, clip(text, OBSERVED_CHARACTERS)));
  const parts = [part('expected', expected), part('observed', observed), ...(next ? [part('next', next)] : [])];
  return [`${oneLine(probe)}, on the ${arm}`, ...parts].join('\n');
}
