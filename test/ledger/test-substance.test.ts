import { expect, test } from 'vitest';
import { testSubstance } from '../../src/ledger/test-substance.ts';
import { testText } from '../../src/ledger/test-text.ts';

const record = { id: 'EXP-001', title: 'It fails', rule: { id: 'right', text: 'It works' } } as any;
const place = { root: '../..', exploits: 'exploits', goPackage: 'regression_test' };

test.each<[any, string, string | RegExp, string, boolean]>([
  ['node', 'no semicolons', /;$/gm, '', true],
  ['node', 'trailing commas', /options\);/g, 'options,\n  );', true],
  ['vitest', 'a plain number', '600_000', '600000', true],
  ['node', 'an assertion that is never called', 'assert.ok(statuses', 'assert.ok;(statuses', false],
  ['node', 'a test that is never declared', '\ntest(', '\ntest,(', false],
  ['pytest', 'a wrapped message', /, (f"EXP-001 should.*)/g, ', (\n        $1\n    )', true],
  ['pytest', 'a wrapped list', '"accepted"])', '\n        "accepted",\n    ])', true],
  ['pytest', 'tabs, CRLF and a comment', /\n {4}/g, '\r\n# Ours.\r\n\t', true],
  ['pytest', 'an assertion of a tuple', /assert (status.*)/g, 'assert ($1)', false],
  ['pytest', 'a test inside another function', /\n(?=def test| {4}replay)/g, '\n    ', false],
  ['pytest', 'an encoding that turns comments into code', /^/, '# coding: utf-7\n', false],
  ['go', 'a build constraint', /^/, '//go:build never\n', false],
])('a %s test with %s', (runner, _name, from, to, intact) => {
  const text = testText(record, runner, place);
  expect(text.replace(from, to)).not.toBe(text);
  expect(testSubstance(text.replace(from, to), runner) === testSubstance(text, runner)).toBe(intact);
});
