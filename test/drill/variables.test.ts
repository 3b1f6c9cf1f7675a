import { expect, test } from 'vitest';
import { edited, reach } from '../../src/drill/variables.ts';

const proof = { measured_at: 1, 'a/b~': 1, list: [{ ok: 1 }, { ok: 1 }], map: { x: 1, y: 1 } };

test.each([
  ['/a~1b~0', { 'a/b~': 2 }],
  ['/list/*/ok', { list: [{ ok: 2 }, { ok: 2 }] }],
  ['/list/1/ok', { list: [{ ok: 1 }, { ok: 2 }] }],
  ['/list/-', { list: [{ ok: 1 }, { ok: 1 }, 2] }],
  ['/map/*', { map: { x: 2, y: 2 } }],
  ['/signed', { signed: 2 }],
])('%s edits a copy', (pointer, change) => {
  expect(edited(Object.freeze(proof), [{ [pointer]: 2 }])).toEqual({ ...proof, ...change });
});

test('a pointer cannot reach a prototype', () => {
  expect(reach(proof, '/__proto__/polluted')).toHaveProperty('fault');
  expect(JSON.stringify(edited({}, [{ '/__proto__': { a: 1 } }]))).toBe('{"__proto__":{"a":1}}');
});

test.each([
  ['/list/*/ok', 'replaces'],
  ['/signed', 'adds'],
  ['/measuredAt', { fault: expect.stringContaining('Did you mean "measured_at"?') }],
  ['/list/2', { fault: expect.any(String) }],
  ['/list/length', { fault: expect.any(String) }],
  ['/measured_at/*', { fault: expect.any(String) }],
])('the reach of %s', (pointer, effect) => {
  expect(reach(proof, pointer)).toEqual(effect);
});
