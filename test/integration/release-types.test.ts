// The library's types hold the fields that no scenario of test/release fills. Reading them takes the compiler.
import { expect, test } from 'vitest';
import { lostSince } from '../release/surface.ts';
import { typeLines } from '../release/type-lines.ts';

test('no field or value of a type that 0.1.0 exported is lost', () => {
  expect(lostSince('0.1.0', 'types', typeLines())).toEqual([]);
});
