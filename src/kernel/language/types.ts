import { checkLimit, lookUp, mistake } from './mistakes.ts';
import type { Domain, Kernel, Snippet } from './model.ts';

/**
 * Sets may overlap, so a member's type is the names that it can have.
 * `any` is an argument of a `define` that is checked on its own, apart from any call.
 */
export type Type = { kind: 'bool' | 'int' | 'any' } | { kind: 'member'; name: string; members: string[] };

export const BOOL: Type = { kind: 'bool' };
export const INT: Type = { kind: 'int' };

export function showType(type: Type): string {
  if (type.kind === 'member') return `a member of ${type.name}`;
  return type.kind === 'bool' ? 'true or false' : 'a whole number';
}

/** Whether values of the two can meet. Members can if they may be the same, or one set holds them all. */
export function fits(a: Type, b: Type, sets: Kernel['sets']): boolean {
  if (a.kind === 'any' || b.kind === 'any') return true;
  if (a.kind !== 'member' || b.kind !== 'member') return a.kind === b.kind;
  if (a.members.length === 0 || b.members.length === 0) return true;
  if (a.members.some((member) => b.members.includes(member))) return true;
  const both = [...a.members, ...b.members];
  return [...sets.values()].some(({ members }) => both.every((member) => members.includes(member)));
}

/** The type of a value that is one or the other. */
export function either(a: Type, b: Type): Type {
  if (a.kind === 'member' && b.kind === 'member') return { ...a, members: [...new Set([...a.members, ...b.members])] };
  return a.kind === 'any' ? a : b;
}

export function readRange(snippet: Snippet): Domain & { kind: 'int' } {
  const [min = NaN, max = NaN] = /^\s*(-?\d+)\s*\.\.\s*(-?\d+)\s*$/.exec(snippet.text)?.slice(1).map(Number) ?? [];
  if (Number.isNaN(min))
    throw mistake(snippet.at(), `"${snippet.text}" is not a range of whole numbers, such as 0..3.`);
  if (min > max) throw mistake(snippet.at(), `the range ${snippet.text} is empty.`, 'Put the lower bound first.');
  checkLimit('values in a range', max - min + 1, snippet.at());
  if (![min, max].every(Number.isSafeInteger)) throw mistake(snippet.at(), 'whole numbers have a limit of 2^53 - 1.');
  return { kind: 'int', name: `${min}..${max}`, min: min + 0, max: max + 0 };
}

/** `bool`, a range or a set. */
export function readDomain(snippet: Snippet, sets: Kernel['sets']): Domain {
  if (snippet.text === 'bool') return { kind: 'bool', name: 'bool' };
  if (snippet.text.includes('..')) return readRange(snippet);
  if (/^(int|integer|number|boolean|string)$/.test(snippet.text) && !sets.has(snippet.text))
    throw mistake(snippet.at(), `"${snippet.text}" is not a type.`, 'A type is bool, a range such as 0..3, or a set.');
  return lookUp(sets, 'set', snippet.text, snippet.at());
}
