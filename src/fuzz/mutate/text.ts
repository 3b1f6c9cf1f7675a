import { BLANKS, BRACKETS, CONTROLS, INHERITED, KEYS, NUMERALS, SIGNS, UNICODE, WORDS } from './awkward.ts';
import { changeNumber, freshSize } from './numbers.ts';
import type { Slot } from '../input/value.ts';
import type { Source } from './source.ts';

const PIECES = /[\p{L}_]+|\d+|./gsu;

function textAmong(slots: Slot[], { random }: Source): string {
  for (let tries = 0; tries < 4; tries++) {
    const { value } = random.pick(slots);
    if (typeof value === 'string') return value;
  }
  return 'a';
}

function pickOr(texts: string[], otherwise: string[], { random }: Source): string {
  return random.pick(texts.length > 0 ? texts : otherwise);
}

/** The two ends of a stretch of text: mostly short, and often whole words. */
function stretch(text: string, { random }: Source): [start: number, end: number] {
  const [one, other] = [place(text, random), place(text, random)];
  if (one !== other && random.chance(0.5)) return [Math.min(one, other), Math.max(one, other)];
  const start = Math.max(0, Math.min(one, text.length - 1));
  const length = /^(?:\w+|.)/su.exec(text.slice(start, start + 30))?.[0].length ?? 0;
  return [start, start + (random.chance(0.6) ? length : random.few(8))];
}

/** A place in a text: often an end, or the edge of a word. */
function place(text: string, random: Source['random']): number {
  if (random.chance(0.3)) return random.chance(0.55) ? text.length : 0;
  let at = random.below(text.length + 1);
  if (random.chance(0.5)) while (at > 0 && at < text.length && /^\w\w/.test(text.slice(at - 1, at + 1))) at++;
  return /[\udc00-\udfff]/.test(text[at] ?? '') ? Math.max(0, at - 1) : at;
}

function partOf(text: string, source: Source): string {
  return text.slice(...stretch(text, source));
}

function sampled(source: Source): string {
  const { random, dictionary } = source;
  return dictionary.samplers.length > 0 ? random.pick(dictionary.samplers)(random) : random.pick(SIGNS);
}

/** Code that compares character codes names its characters by number. */
function charOfNumber({ random, dictionary }: Source): string {
  const code = dictionary.numbers.length > 0 ? random.pick(dictionary.numbers) + random.pick([0, 0, 1, -1]) : -1;
  return String.fromCodePoint(Number.isInteger(code) && code >= 0 && code <= 0x10ffff ? code : random.below(0x3000));
}

const TOKENS: [number, (source: Source) => string][] = [
  [12, ({ random }) => random.pick(SIGNS)],
  [6, ({ random }) => random.pick('aaabcxezAZ')],
  [5, ({ random }) => random.pick('0011234789')],
  [9, ({ random }) => random.pick(BLANKS)],
  [3, ({ random }) => random.pick(CONTROLS)],
  [7, ({ random }) => random.pick(UNICODE)],
  // Any code that counts or cuts a JavaScript string can split a surrogate pair.
  [2, () => '😀'],
  [6, ({ random }) => random.pick(WORDS)],
  [3, ({ random }) => random.pick(NUMERALS)],
  [2, ({ random }) => random.pick(KEYS)],
  [14, (source) => pickOr(source.dictionary.texts, SIGNS, source)],
  [1, (source) => pickOr(source.dictionary.names, KEYS, source)],
  [10, sampled],
  [3, charOfNumber],
  [6, (source) => pickOr(source.trace.texts, SIGNS, source)],
  [2, (source) => partOf(pickOr(source.trace.texts, WORDS, source), source)],
  [5, (source) => partOf(textAmong(source.slots, source), source)],
  [5, (source) => partOf(textAmong(source.donor(), source), source)],
];

export function token(source: Source): string {
  return source.random.weighted(TOKENS)[1](source);
}

export function plainWord({ random }: Source): string {
  return Array.from({ length: random.few(8) }, () => random.pick('aabbcdexy')).join('');
}

/** Words and blanks, for code that wraps, folds, indents or splits lines. */
function prose(source: Source): string {
  const { random } = source;
  const blanks = [' ', random.pick(BLANKS), random.pick([' ', '\n'])];
  const size = random.chance(0.5) ? random.between(4, 30) : Math.min(600, freshSize(source) + random.below(12));
  const odd = token(source);
  let text = '';
  while (text.length < size) {
    const word = random.chance(0.1) ? 'a'.repeat(random.below(size)) : random.chance(0.15) ? odd : plainWord(source);
    text += word + random.pick(blanks);
  }
  return random.chance(0.7) ? text.trimEnd() : text;
}

/** A string over very few tokens, so that they meet in every order. */
function weave(source: Source): string {
  const { random } = source;
  const plain = random.chance(0.35) ? ['a', ' ', '\n'] : ['a', token(source)];
  const alphabet = [...plain, ...Array.from({ length: random.below(3) }, () => token(source))];
  return Array.from({ length: random.between(2, 8) }, () => random.pick(alphabet)).join('');
}

function marker(source: Source): string {
  return source.random.pick([token, sampled, () => pickOr(source.dictionary.texts, SIGNS, source)])(source);
}

const FRESH: [number, (source: Source) => string][] = [
  [8, token],
  [6, (source) => token(source) + token(source)],
  [6, weave],
  [3, plainWord],
  [2, (source) => `a${token(source)}b`],
  // A marker, a comment or a directive counts only at the start of a line, and before a blank.
  [3, (source) => `${marker(source)} a`],
  [1.5, () => ''],
  [2, sampled],
  [1, prose],
  [2, (source) => textAmong(source.slots, source)],
  [2, (source) => textAmong(source.donor(), source)],
];

export function freshText(source: Source): string {
  return source.random.weighted(FRESH)[1](source);
}

function insert(text: string, piece: string, { random }: Source): string {
  const at = place(text, random);
  return text.slice(0, at) + piece + text.slice(at);
}

function rewrite(text: string, source: Source, change: (part: string) => string): string {
  const [start, end] = source.random.chance(0.15) ? [0, text.length] : stretch(text, source);
  return text.slice(0, start) + change(text.slice(start, end)) + text.slice(end);
}

function changeNumeral(text: string, source: Source): string {
  const { random } = source;
  const numerals = [...text.slice(0, 500).matchAll(/\d+/g)];
  if (numerals.length === 0) return insert(text, random.pick(NUMERALS), source);
  const { 0: digits, index } = random.pick(numerals);
  const near = String(Math.abs(Number(digits) + random.pick([1, -1, 2]))).padStart(digits.length, '0');
  const changed = random.pick([near, near, '0', random.pick(NUMERALS), String(changeNumber(Number(digits), source))]);
  return text.slice(0, index) + changed + text.slice(index + digits.length);
}

/** Names joined as a path, which code may follow into an object. */
function keyPath(source: Source): string {
  const { random } = source;
  const [first, ...rest] = Array.from({ length: 1 + random.few(3) }, () =>
    random.pick(random.pick([KEYS, INHERITED, ['a']])),
  );
  const [open, close] = random.pick(['.', '.', '.', '[]', '/']);
  return first + rest.map((name) => `${open}${name}${close ?? ''}`).join('');
}

const NAMES: [number, (source: Source) => string][] = [
  [4, plainWord],
  [4, ({ random }) => random.pick(KEYS)],
  [1, keyPath],
  [4, (source) => pickOr(source.dictionary.texts, WORDS, source)],
  [2, ({ random }) => random.pick(WORDS)],
  [1, ({ random }) => random.pick(NUMERALS)],
  [3, (source) => pickOr(textAmong(source.slots, source).slice(0, 200).match(/\w+/g) ?? [], KEYS, source)],
  [3, token],
];

/** Replaces exactly one word, so that the syntax around it stays whole. */
function swapWord(text: string, source: Source): string {
  const words = [...text.slice(0, 300).matchAll(/\w+/g)];
  const name = source.random.weighted(NAMES)[1](source);
  if (words.length === 0) return insert(text, name, source);
  const { 0: word, index } = source.random.pick(words);
  return text.slice(0, index) + name + text.slice(index + word.length);
}

/** Makes the text mention another text of the same input, or a term of it, in place of one of its own terms. */
function graft(text: string, source: Source): string {
  const termsOf = (whole: string): RegExpExecArray[] => [...whole.slice(0, 300).matchAll(/\w[\w.-]*/g)];
  const other = textAmong(source.slots, source);
  const term = pickOr(
    termsOf(other).map(([found]) => found),
    [other],
    source,
  );
  const terms = termsOf(text);
  if (terms.length === 0) return insert(text, term, source);
  const { 0: own, index } = source.random.pick(terms);
  return text.slice(0, index) + term + text.slice(index + own.length);
}

/** Grows the text to a length at a limit, by repeating a part of it. */
function resize(text: string, source: Source): string {
  const size = freshSize(source);
  if (size <= text.length) return text.slice(0, size);
  const [start, end] = stretch(text, source);
  const piece = (source.random.chance(0.6) ? text.slice(start, end) : source.random.pick(['a', token(source)])) || 'a';
  const length = source.random.chance(0.7) ? size - text.length : size;
  return text.slice(0, start) + piece.repeat(Math.ceil(length / piece.length)).slice(0, length) + text.slice(start);
}

/** Treats the text as a list, split at one of its own separators. */
function reorder(text: string, source: Source): string {
  const { random } = source;
  const separator = random.pick(text.match(/[\n ,;&|/.]/g) ?? [' ', ',', '\n']);
  const parts = text.split(separator);
  const [at, other] = [random.below(parts.length), random.below(parts.length)];
  const borrowed = random.pick(textAmong(source.donor(), source).split(separator));
  const part = random.pick([parts[other]!, borrowed, changeNumeral(parts[other]!, source), plainWord(source), '']);
  const choice = random.below(5);
  if (choice === 0) parts.splice(at, 1);
  else if (choice === 1) [parts[at], parts[other]] = [parts[other]!, parts[at]!];
  else parts.splice(at + random.below(2), choice === 2 ? 1 : 0, part);
  return parts.join(separator);
}

function swapEvery(text: string, source: Source): string {
  const pieces = text.slice(0, 200).match(PIECES);
  return pieces ? text.split(source.random.pick(pieces)).join(token(source).slice(0, 20)) : token(source);
}

export const ENCODINGS: ((text: string) => string)[] = [
  (text) => text.toUpperCase(),
  (text) => text.toLowerCase(),
  (text) => text.normalize('NFD'),
  (text) => `\\${text}`,
  (text) => JSON.stringify(text).slice(1, -1),
  (text) => encodeURIComponent(text.toWellFormed()),
  (text) => `&#${text.codePointAt(0) ?? 0};`,
];

function bracket(text: string, source: Source): string {
  const [open, close] = source.random.chance(0.8) ? source.random.pick(BRACKETS) : Array(2).fill(token(source));
  return rewrite(text, source, (part) => `${open}${part}${close}`);
}

export type TextChange = [weight: number, name: string, change: (text: string, source: Source) => string];

export const TEXT_CHANGES: TextChange[] = [
  [22, 'insert', (text, source) => insert(text, token(source), source)],
  [5, 'insert two', (text, source) => insert(text, token(source) + token(source), source)],
  [12, 'overwrite', (text, source) => rewrite(text, source, () => token(source))],
  [16, 'fresh text', (_, source) => freshText(source)],
  [6, 'cut', (text, source) => rewrite(text, source, () => '')],
  [3, 'truncate', (text, { random }) => text.slice(0, place(text, random))],
  [2, 'keep a part', partOf],
  [4, 'repeat', (text, source) => rewrite(text, source, (part) => part.repeat(1 + source.random.few(4)))],
  [6, 'numeral', changeNumeral],
  [6, 'reorder', reorder],
  [2, 'swap every', swapEvery],
  [3, 'bracket', bracket],
  [3, 'encode', (text, source) => rewrite(text, source, source.random.pick(ENCODINGS))],
  [3, 'resize', resize],
  [12, 'word', swapWord],
  [4, 'graft', graft],
  [3, 'splice', (text, source) => insert(text, textAmong(source.donor(), source), source)],
];
