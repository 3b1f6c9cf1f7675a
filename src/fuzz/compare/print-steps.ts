// A shape as source code. The two languages differ only in a few words.
import { calleeOf, type Shape, type Step } from './call.ts';

export interface Words {
  /** The expression for an export, or for a member of `receiver`. */
  callee(step: Step, receiver?: string): string;
  assign(name: string, value: string): string;
}

/** Statements, of which the last is an expression. With `chains`, a result that is used once, and next, gets no name. */
export function printSteps(shape: Shape, values: string[], words: Words, chains = false): string[] {
  const left = [...values];
  const uses = shape.flatMap(({ from, args }, user) =>
    [from, ...args.map(({ step }) => step)].flatMap((used) => (typeof used === 'number' ? { used, user } : [])),
  );
  const names: string[] = [];
  return shape.flatMap((step, at) => {
    const callee = words.callee(step, typeof step.from === 'number' ? names[step.from] : undefined);
    const args = step.args.map(
      ({ step: made, name }) => `${name ? `${name}=` : ''}${made === undefined ? left.shift() : names[made]}`,
    );
    const call = step.isLookup ? `callable(${callee})` : `${step.isNew ? 'new ' : ''}${callee}(${args.join(', ')})`;
    if (at === shape.length - 1) return call;
    const value = step.isAwaited ? `await ${call}` : call;
    const users = uses.filter(({ used }) => used === at);
    if (users.length === 0) return value;
    const isChained = chains && !step.isAwaited && users.length === 1 && users[0]?.user === at + 1;
    names[at] = isChained
      ? call
      : `${/(\w+)\W*$/.exec(calleeOf(shape, at))?.[1]?.toLowerCase() ?? 'it'}_${at + 1}`.replace(/^\d/, '_$&');
    return isChained ? [] : words.assign(names[at], value);
  });
}

export function holesOf(shape: Shape): string[] {
  return shape.flatMap(({ args }) => args.filter(({ step }) => step === undefined)).map((_, at) => `x${at + 1}`);
}

export function modulesOf(shapes: Shape[]): string[] {
  return [...new Set(shapes.flat().flatMap(({ from }) => (typeof from === 'string' ? from : [])))];
}
