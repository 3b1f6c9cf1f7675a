// The calls that are one small edit away from a recorded one. They are tried first, so that a short search misses none of them.
import { skeletonOf } from './familiar.ts';
import { isGroup, replaceAt, slotsOf, type Input, type Value } from '../input/value.ts';
import type { Dictionary } from '../mutate/dictionary.ts';
import { ENCODINGS } from '../mutate/text.ts';

const MAX = { slots: 6, edges: 4, words: 8, borrowed: 60, length: 200 };

function* nearTexts(text: string, words: string[]): Generator<string> {
  // Where one kind of character gives way to another.
  const inner = [...text.matchAll(/[a-z]+|\d+|./gisu)].map(({ index }) => index).slice(1);
  const edges = [...new Set([...inner.slice(0, MAX.edges / 2), ...inner.slice(-MAX.edges / 2)])];
  yield* ['', text.toUpperCase(), ...words];
  for (const at of edges) yield* [text.slice(0, at), text.slice(at)];
  const signs = [...new Set(text.match(/[^a-z\d]/giu))].slice(0, MAX.words);
  // A sign that has a meaning also has a way to be written without it.
  for (const sign of signs)
    for (const escaped of new Set(ENCODINGS.map((encode) => encode(sign))))
      if (escaped !== sign) yield* new Set([text.replace(sign, () => escaped), text.replaceAll(sign, () => escaped)]);
  const pieces = new Set(['1', '0', 'A', 'a', ' ', ...signs, ...words]);
  for (const at of [0, text.length, ...edges])
    for (const piece of pieces) yield text.slice(0, at) + piece + text.slice(at);
}

function nearValues(value: Value, { changedTexts, changedNumbers }: Dictionary): Value[] {
  if (typeof value === 'string') return [...nearTexts(value, changedTexts.slice(0, MAX.words))];
  if (typeof value === 'boolean') return [!value];
  if (typeof value === 'number')
    return [
      0,
      1,
      -value || -1,
      ...[value, ...changedNumbers.slice(0, MAX.words)].flatMap((near) => [near - 1, near, near + 1]),
    ];
  return isGroup(value)
    ? [[], value.items.slice(0, value.kind === 'array' ? 1 : 2)].map((items) => ({ ...value, items }))
    : [];
}

export function neighboursOf(input: Input, dictionary: Dictionary): Input[] {
  const slots = slotsOf(input)
    .filter(({ isKey }) => !isKey)
    .toSorted((a, b) => a.path.length - b.path.length);
  return slots
    .slice(0, MAX.slots)
    .flatMap(({ value, path }) => nearValues(value, dictionary).map((near) => replaceAt(input, path, near)));
}

/** One of each form among the texts that the tests pass to any function, the commonest first. They are what real data looks like. */
export function commonTexts(inputs: Input[]): string[] {
  const forms = new Map<string, { text: string; count: number }>();
  for (const text of inputs.flat()) {
    if (typeof text !== 'string' || text.length > MAX.length) continue;
    const form = skeletonOf(text)
      .join('')
      .replace(/(.)\1+(?<=\w)/g, '$1');
    forms.set(form, { text: forms.get(form)?.text ?? text, count: (forms.get(form)?.count ?? 0) + 1 });
  }
  return [...forms.values()]
    .toSorted((a, b) => b.count - a.count)
    .slice(0, MAX.borrowed)
    .map(({ text }) => text);
}

export function borrowing(input: Input, texts: string[]): Input[] {
  return input
    .slice(0, 2)
    .flatMap((value, at) => (typeof value === 'string' ? texts.map((text) => input.with(at, text)) : []));
}
