// Targets that end, stall or damage the process that they run in.
import { expect, test } from 'vitest';
import { planted, titlesFound } from './project.ts';

const QUIET_BUG = "if (a === 'second') throw new Error('another bug');";

test('process.exit(0) breaks a law, and the search goes on', async () => {
  const repo = planted({ body: `if (a.includes('@')) process.exit(0);\n${QUIET_BUG}` });
  expect(await titlesFound(repo, 1500)).toEqual(["law('@') throws", "law('second') throws"]);
});

test('one allocation too large for V8 breaks a law, and the search goes on', async () => {
  const repo = planted({ body: `if (a === 'all') 'x'.repeat(2 ** 28).split('');\n${QUIET_BUG}`, timeout: 20 });
  expect(await titlesFound(repo, 700)).toEqual(["law('all') does not return", "law('second') throws"]);
});

test('memory that grows without end breaks a law', async () => {
  const repo = planted({ body: "const all = []; while (a === '<') all.push({ a });", timeout: 0.2 });
  expect(await titlesFound(repo, 600)).toEqual(["law('<') does not return"]);
});

test('a promise that never settles is a hang, and one that rejects is a failure', async () => {
  const body = "return new Promise((done, fail) => a === 'wait' || (a === 'no' ? fail(new Error('no')) : done()));";
  expect(await titlesFound(planted({ body, timeout: 0.2 }), 800)).toEqual([
    "law('no') throws",
    "law('wait') does not return",
  ]);
});

test('a call that is only slow is no hang', async () => {
  const body = "let sum = 0; if (a.includes('#')) for (let at = 0; at < 3e6; at++) sum += at; return sum;";
  expect(await titlesFound(planted({ body, timeout: 20 }), 600)).toEqual([]);
});

test('a failure that needs an earlier call carries that call', async () => {
  const body = "if (a === 'once' && globalThis.used) throw new Error('stale'); globalThis.used ||= a === 'once';";
  expect(await titlesFound(planted({ body }), 1000)).toEqual(["law('once') throws after an earlier call"]);
});

test('a failure that no fresh process repeats gives no verdict', async () => {
  const body = "globalThis.calls = (globalThis.calls ?? 0) + 1; if (globalThis.calls === 300) throw new Error('worn');";
  const { exit, json } = await planted({ body }).run('attack', '--tries', '1000', '--json');
  expect([exit, json.verdict, json.findings]).toEqual([3, 'unfinished', []]);
  expect(json.gaps).toMatchObject([{ blocking: true, blocker: expect.stringContaining('not in a fresh process') }]);
});
