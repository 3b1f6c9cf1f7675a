// The fast-check arbitraries that several cases share.
import fc from 'fast-check';

export const text = fc.oneof(fc.string(), fc.string({ unit: 'binary-ascii' }), fc.string({ unit: 'grapheme' }));
export const lines = fc.array(text, { maxLength: 6 }).map((all) => all.join('\n'));
export const fields = fc.dictionary(
  fc.stringMatching(/^[a-z]{1,8}$/),
  fc.oneof(text, fc.array(text, { minLength: 2, maxLength: 4 })),
  { maxKeys: 4, noNullPrototype: true },
);

export const flags = (...names) =>
  fc.record(Object.fromEntries(names.map((name) => [name, fc.boolean()])), { noNullPrototype: true });

export const version = fc.tuple(fc.nat(3), fc.nat(3), fc.nat(3)).map((parts) => parts.join('.'));
const bound = fc.tuple(fc.constantFrom('', '>', '>=', '<', '<=', '^', '~'), version).map((parts) => parts.join(''));
const bounds = fc.array(bound, { minLength: 1, maxLength: 3 }).map((all) => all.join(' '));
export const range = fc.array(bounds, { minLength: 1, maxLength: 2 }).map((all) => all.join(' || '));
