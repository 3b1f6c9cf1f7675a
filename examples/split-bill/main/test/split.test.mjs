import assert from 'node:assert/strict';
import { test } from 'node:test';
import { split } from '../src/split.mjs';

test('an even bill is split evenly', () => {
  assert.deepEqual(split(900, 3), [300, 300, 300]);
});

test('no cent is lost', () => {
  const [a, b, c] = split(1000, 3);
  assert.equal(a + b + c, 1000);
});
