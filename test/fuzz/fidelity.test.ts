// What the search runs must be what a probe will run: the same code, and the same arguments.
import { deepStrictEqual } from 'node:assert';
import { runInNewContext, runInThisContext } from 'node:vm';
import { expect, test } from 'vitest';
import { buildInput } from '../../src/fuzz/input/build.ts';
import { fromJson } from '../../src/fuzz/input/example.ts';
import { printModule } from '../../src/fuzz/input/print.ts';
import { slotsOf, type Input } from '../../src/fuzz/input/value.ts';
import { Dictionary } from '../../src/fuzz/mutate/dictionary.ts';
import { Mutator } from '../../src/fuzz/mutate/mutator.ts';
import { instrument } from '../../src/fuzz/worker/instrument.ts';
import { sensors } from '../../src/fuzz/worker/sensors.ts';
import { SENSORS } from '../../src/fuzz/worker/sites.ts';
import { Random } from '../../src/core/random.ts';
import { scratchDir } from '../support/repo.ts';

test.each([
  "function f() { 'use strict'\n return this } return f()",
  'let n = 0; if (n) if (n) n = 1; else n = 2; return n',
  'let n = 0; a: for (const x of [1, 2]) for (;;) { n++; continue a } return n',
  'let n = 0; do n++; while (n < 3) return n',
  "const o = null; return [o?.a.includes('x'), o?.[o.k].b, o?.test(1) ?? 2]",
  "const o = { m() { return this === o } }, k = 'm'; return [o[k](), o[(0, k)](), delete o[k]]",
  "const o = {}, k = 'n'; o[k] = 1; o[k]++; [o[k + k]] = [5]; return o",
  "switch ('\\u2028') { case 1: case '\\u2028': return 'a'; default: }",
  "const k = 2; switch (k) { default: return 0; case k:return'b' }",
  "const f = (x) => ({ x }); return f(1).x===1?'a':'b'",
  'class A { #p = 1; static has(o) { return #p in o } } class B extends Set { has(x) { return super.has(x) } } return [A.has(new A()), new B([1]).has(1)]',
  "const a = 'x'\n'abc'.includes(a)\nreturn a",
  'function* g() { return (yield 1) < 2 || (yield) } return [...g()]',
  'try { null.a } catch { return typeof missing === "undefined" }',
  "const n = 1; return eval('n + 1')",
  'return new Error().stack.match(/:(\\d+):\\d+/)[1]',
])('sensors change neither the result nor the lines of: %s', (body) => {
  const source = `var result = JSON.stringify((() => { ${body} })());`;
  const resultOf = (code: string) => {
    const context = { [SENSORS]: sensors, result: 'none' };
    runInNewContext(code, context);
    return context.result;
  };
  const cache = scratchDir();
  for (const file of ['law.js', 'target.js']) {
    const sensed = instrument(source, file, { file: 'law.js', name: 'law', cache });
    expect(sensed).toContain(`${SENSORS}.hit`);
    expect(resultOf(sensed)).toBe(resultOf(source));
  }
});

test('a probe passes the very arguments that the search passed', () => {
  const random = new Random(1);
  const parentOf = (input: Input) => ({ input, slots: slotsOf(input), trace: { pairs: [], texts: [] } });
  const parents = [parentOf([fromJson({ name: 'box', sizes: [1, 2] }), 'text'])];
  const pool = { peek: () => random.pick(parents), leaders: () => [] };
  const mutator = new Mutator(random, new Dictionary(), pool);
  for (let made = 0; made < 3000; made++) {
    const { input } = mutator.mutate(pool.peek());
    // These never equal a copy of themselves.
    if (/Symbol\(|=> 1|Date\((NaN|-?[\d.e+]{16,}|[\d.-]+e)/.test(JSON.stringify(input))) continue;
    if (JSON.stringify(input).length < 300) parents.push(parentOf(input));
    const printed = runInThisContext(printModule('law', [input]).replace('export default', ''));
    deepStrictEqual(printed, [buildInput(input)]);
  }
  expect(parents.length).toBeGreaterThan(1000);
});
