import { expect, test } from 'vitest';
import * as z from 'zod';
import { parseConfig } from '../../src/config/config.ts';
import { checkSource, parseSource } from '../../src/config/document.ts';
import { checkData } from '../../src/config/schema-errors.ts';

const step = z.strictObject({
  run: z.string().min(1),
  timeout: z.number().positive().max(600).optional(),
  expect: z.strictObject({ exit: z.int() }).optional(),
});
const schema = z.strictObject({
  category: z.enum(['smoke', 'edge-case']).optional(),
  steps: z.array(z.union([z.string(), step])).max(2),
});
const check = (text) => checkSource(parseSource(text, 'f.yaml'), schema);

test.each([
  ['stesp: []', 'f.yaml:1:1: stesp is not a known key. Did you mean "steps"?'],
  ['Steps: []', 'Did you mean "steps"?'],
  ['steps: []\nzebra: 1', 'f.yaml:2:1: zebra is not a known key. The keys here are category, steps.'],
  ['steps:\n  - run: a\n    expects: {}', 'f.yaml:3:5: steps[0].expects is not a known key. Did you mean "expect"?'],
  ['steps: []\n"steps ": []', '"steps " is not a known key'],
  [
    'steps: []\ncategory: edge_case',
    'f.yaml:2:11: category should be one of smoke, edge-case. Did you mean "edge-case"?',
  ],
  ['', 'steps is missing.'],
  ['- a', 'the file should be a map, but is a list.'],
  ['steps: a', 'steps should be a list, but is text. Put it in [ ]'],
  ['steps: [{run: true}]', 'steps[0].run should be text, but is true. Put it in quotes.'],
  ['steps: [{run: ""}]', 'steps[0].run should not be empty.'],
  ['steps: [{run: a, timeout: "5"}]', 'should be a number, but is text. Take the quotes off.'],
  ['steps: [{run: a, timeout: 0}]', 'timeout should be above 0.'],
  ['steps: [{run: a, timeout: 601}]', 'timeout should be at most 600.'],
  ['steps:\n  - run: a\n    expect:\n      exit:1', 'Put a space after the colon.'],
  ['steps: [a, b, c]', 'steps should have at most 2 entries.'],
  ['{a: 1, b: 1, c: 1, d: 1, e: 1, f: 1, g: 1, steps: []}', '…and 2 more.'],
])('%j is refused in words', (text, message) => expect(() => check(text)).toThrow(message));

test('a sound file is read', () => {
  expect(check('steps: [a, {run: b, timeout: 600}]')).toEqual({ steps: ['a', { run: 'b', timeout: 600 }] });
});

test('a misspelled key of the config is an error, at any depth', () => {
  const config = (text) => () => parseConfig(Buffer.from(text));
  expect(config('check: [npm test]')).toThrow('proofhouse.yaml:1:1: check is not a known key. Did you mean "checks"?');
  expect(config('rules:\n  a: {text: b, exampels: []}')).toThrow('Did you mean "examples"?');
  expect(config('agents:\n  a: {turnMinutes: 1}')).toThrow('Did you mean "turn_minutes"?');
  expect(config('checks: [npm test]')().checks).toEqual(['npm test']);
});

test('a value that came through no file cannot use up the stack', () => {
  const deep = JSON.parse(`${'['.repeat(50_000)}${']'.repeat(50_000)}`);
  expect(() => checkData(deep, z.json())).toThrow('nested too deeply');
  expect(checkData([[1]], z.json())).toEqual([[1]]);
});
