// The amendments that the built-in builder weighed, in words.
import type { AmendmentReport } from '../core/amendment.ts';
import { indent, listed, oneLine } from '../core/text.ts';

export const labelOf = ({ written }: AmendmentReport): string => (written ? 'Amendment' : 'Also works');

export function amendmentLines(amendments: AmendmentReport[] = []): string[] {
  return amendments.flatMap((one) => [
    `${labelOf(one)}: ${oneLine(one.changes, 400)}`,
    ...appraisal(one).map((line) => indent(oneLine(line, 400))),
  ]);
}

/** What defeats it, and what it costs. */
export function appraisal({
  coalition,
  reaches,
  withstands,
  values,
  dead,
  perhapsDead,
  names,
}: AmendmentReport): string[] {
  const isSmallest = coalition?.length === withstands + 1;
  const turned = values.map(({ name, value, defeatedAt }) => `${name} were ${defeatedAt}, not ${value}`);
  return [
    coalition && `${isSmallest ? 'The smallest' : 'A'} coalition that defeats it: ${listed(coalition)} (${reaches}).`,
    !isSmallest &&
      withstands > 0 &&
      `No ${withstands === 1 ? 'single actor' : `coalition of up to ${withstands}`} defeats it.`,
    !coalition && withstands === 0 && 'Other coalitions were too large to search.',
    turned.length > 0 && `It would fail if ${turned.join('; or if ')}.`,
    dead.length > 0 && `It makes dead: ${dead.join('; ')}.`,
    perhapsDead.length > 0 && `It may make dead (the search did not finish): ${perhapsDead.join('; ')}.`,
    dead.length + perhapsDead.length === 0 && 'It makes nothing dead.',
    ...names,
  ].filter((line) => typeof line === 'string');
}
