// The calls that leave out optional arguments, where every recorded call gives them. Only those show a changed default. Pure.
import { calleeOf, type Exports, type Step } from '../../fuzz/compare/call.ts';
import { numberIn, type Routed, type Versions } from './entries.ts';

function requiredIn(exports: Exports, { from, path }: Step): number {
  const number = typeof from === 'string' ? numberIn(exports, from, path) : undefined;
  return exports.required[number ?? -1] ?? Infinity;
}

export function withDefaults(calls: Routed[], { base, change }: Versions): Routed[] {
  const keyOf = ({ shape }: Routed): string => `${calleeOf(shape)} ${shape.at(-1)!.args.length}`;
  const made = new Set(calls.map(keyOf));
  return calls
    .flatMap((call) => {
      const last = call.shape.at(-1)!;
      const required = Math.max(requiredIn(base, last), requiredIn(change, last));
      const left = last.args.slice(required);
      if (left.length === 0) return [];
      const holes = left.filter(({ step }) => step === undefined).length;
      const shape = call.shape.with(-1, { ...last, args: last.args.slice(0, required) });
      return [{ ...call, shape, input: call.input.slice(0, call.input.length - holes) }];
    })
    .filter((call) => !made.has(keyOf(call)));
}
