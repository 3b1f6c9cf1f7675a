// Which mutants a change gets, and that the code which holds them all still means what it did.
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { withEnvironment } from '../../src/core/environment.ts';
import { planMutants } from '../../src/review/mutants/plan.ts';
import { permanent, switched } from '../../src/review/mutants/rewrite.ts';
import { changedPaths } from '../../src/workspace/versions/manifest.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { changed } from '../support/mutants.ts';

function planOf(base: Record<string, string>, change: Record<string, string | null>, deadline = Infinity) {
  const repo = changed(base, change);
  return withEnvironment(repo.env, async () => {
    const workspace = openWorkspace({ cwd: repo.root });
    const sides = { base: await workspace.at('HEAD'), version: workspace.snapshot() };
    const paths = changedPaths(workspace.store.load(sides.base), workspace.store.load(sides.version));
    const plan = await planMutants(workspace, { ...sides, paths }, deadline);
    const counted = plan.mutants.filter(({ isSpare }) => !isSpare);
    return { ...plan, shown: counted.map(({ line, from, to }) => `${line}: ${from} → ${to}`) };
  });
}

test('each changed function is emptied first, and then a changed line gets at most two mutants', async () => {
  const old = 'function a(n) {\n  const m = n * 2;\n  return m;\n}\n';
  const now = `${old.replace('return m', 'return m > 9 && n < 99')}const b = (s) => {\n  go(s.trim());\n};\n`;
  expect((await planOf({ 'lib.js': old }, { 'lib.js': now })).shown).toEqual([
    '3: the body of a → (an empty body)',
    '5: the body of b → (an empty body)',
    '3: m > 9 && n < 99 → undefined',
    '6: go(s.trim()); → (removed)',
    '3: n < 99 → n <= 99',
    '6: s.trim() → s',
  ]);
});

test('logging, types, comments, layout, a new name, moved code, tests and tooling get none', async () => {
  const code = 'export function f(n) {\n  return g(n, "a") + 1;\n}\n';
  const python = 'def f(n):\n    return n + 1\n';
  const { shown } = await planOf(
    { 'a.ts': code, 'b.ts': code.replace('1', '2'), 'c.py': python, 'old.js': code.replace('1', '3') },
    {
      'a.ts':
        "// Why.\ntype N = 1 | 2;\nexport function f(n: N): number {\n  console.log('n', n + 1)\n  return g(\n    n,\n    'a',\n  ) + 1\n}\n",
      'b.ts': code.replace('1', '2').replace(' f(', ' renamed('),
      'c.py':
        '__version__ = "2"\ndef f(n: int) -> int:\n    """Next."""\n    logger.debug("n" + n)\n    return n + 1\n',
      'old.js': null,
      'new.js': code.replace('1', '3'),
      'test/a.test.js': code.replace('1', '4'),
      'scripts/release.js': code.replace('1', '5'),
      'vite.config.js': code.replace('1', '6'),
    },
  );
  expect(shown).toEqual([]);
});

test('with every switch off the code does what it did, and each mutant alone changes that', async () => {
  const code = `'use strict'
class Base { constructor(n) { this.n = n } }
class Sum extends Base {
  constructor(n) {
    super(n + 1)
  }
  of(list) {
    let sum = this.n
    ;[list.length].forEach((n) => { sum += n })
    for (const n of list) if (n ?? false) sum *= 2
    else sum -= 3
    return \`\${sum}\`
  }
}
result = new Sum(1).of([true, null])
`;
  const { mutants } = await planOf({}, { 'lib.js': code });
  const run = (text: unknown, on?: number) => {
    const globals = { result: undefined, [Symbol.for('proofhouse')]: { on: (id: number) => id === on } };
    try {
      runInNewContext(String(text), globals);
    } catch (error: any) {
      return error.name;
    }
    return globals.result;
  };
  const all = switched(mutants, '/nowhere')['lib.js'];
  expect([run(code), run(all)]).toEqual(['5', '5']);
  expect(mutants.length).toBeGreaterThan(15);
  for (const mutant of mutants) {
    expect(['5', 'SyntaxError'], mutant.from).not.toContain(run(all, mutant.id));
    expect(run(permanent([mutant])['lib.js']), mutant.from).toBe(run(all, mutant.id));
  }
});

test('a Python statement that is removed holds the mutant of its own call', async () => {
  const { mutants } = await planOf({}, { 'lib.py': 'os.replace(a, b)\n' });
  expect(permanent(mutants)['lib.py']).toBe('if not True: ((os) if True else (os.replace(a, b)))\n');
  expect(permanent(mutants.toReversed())).toEqual(permanent(mutants));
});

test('a handler with no name is a function, named after its statement', async () => {
  const { units } = await planOf({}, { 'app.js': "app.get('/cart', (req) => req.cart);\nconst LIMIT = 3;\n" });
  expect(units).toMatchObject([
    { name: "app.get('/cart', …)", isFunction: true },
    { name: 'const LIMIT', isFunction: false },
  ]);
});

test('in another language each hunk is reverted alone, and a comment is no hunk', async () => {
  const lines = ['a = 1', 'x', 'b = 2', 'y', 'c = 3', 'z'];
  const now = ['a = 9', 'x', '# Why.', 'b = 2', 'y', 'z', 'd = 4'];
  const { mutants } = await planOf({ 'lib.rb': `${lines.join('\n')}\n` }, { 'lib.rb': `${now.join('\n')}\n` });
  expect(
    mutants.map((mutant) =>
      String(permanent([mutant])['lib.rb'])
        .trim()
        .split('\n'),
    ),
  ).toEqual([now.with(0, 'a = 1'), now.toSpliced(5, 0, 'c = 3'), now.slice(0, -1)]);
});

test('files beyond the limit, or the deadline, are counted as unread', async () => {
  const files = Object.fromEntries(
    Array.from({ length: 310 }, (_, n) => [`src/f${n}.js`, `export const f = () => ${n};\n`]),
  );
  expect(await planOf({}, files)).toMatchObject({ unread: 10, units: { length: 300 } });
  expect(await planOf({}, { 'a.js': files['src/f1.js']! }, 0)).toMatchObject({ unread: 1, units: [] });
});
