// A refactor changes paths and wording. It is no reason for a probe to look at less.
import { canonicalJson, type Json } from '../core/digest.ts';
import { probeSchema } from './schema.ts';

/** Codes with their values, and the rest by name alone. */
function expectationsOf(transcript: Json): string[] {
  return (probeSchema.safeParse(transcript).data?.steps ?? []).flatMap((step) => {
    const expected = { ...('run' in step && { exit: 0 }), ...('expect' in step && step.expect) };
    return Object.entries(expected).map(([key, value]) =>
      ['exit', 'status', 'statuses', 'cost'].includes(key) ? `${key} ${canonicalJson(value)}` : `anything of ${key}`,
    );
  });
}

/** Something that the old probe expects, and the new one does not. */
export function droppedExpectation(old: Json, mended: Json): string | undefined {
  const left = expectationsOf(mended);
  for (const one of expectationsOf(old)) {
    if (!left.includes(one)) return one;
    left.splice(left.indexOf(one), 1);
  }
  return undefined;
}
