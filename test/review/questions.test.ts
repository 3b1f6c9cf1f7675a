import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { diffQuestions } from '../../src/review/diff/questions.ts';

type Files = Record<string, string | null>;
type Case = [name: string, base: Files, edits: Files, ...titles: RegExp[]];

/** Git writes the diff, from the two versions of each edited file. `null` deletes a file. */
function changeOf(base: Files, edits: Files) {
  const after = { ...base, ...edits };
  const dir = mkdtempSync(join(tmpdir(), 'proofhouse-questions-'));
  for (const [side, files] of Object.entries({ a: base, b: after })) {
    mkdirSync(join(dir, side));
    for (const path of Object.keys(edits).filter((one) => typeof files[one] === 'string')) {
      mkdirSync(dirname(join(dir, side, path)), { recursive: true });
      writeFileSync(join(dir, side, path), files[path]!);
    }
  }
  const args = ['-c', 'core.quotePath=false', 'diff', '--no-index', '--no-renames', '--no-prefix', 'a', 'b'];
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1' };
  const { stdout } = spawnSync('git', args, { cwd: dir, env, encoding: 'utf8', maxBuffer: Infinity });
  rmSync(dir, { recursive: true });
  return {
    diff: stdout,
    paths: Object.keys(edits),
    files: Object.keys(after).filter((path) => after[path] !== null),
    before: (path: string) => base[path] ?? undefined,
    after: (path: string) => after[path] ?? undefined,
    isTest: (path: string) => /^tests?\/|_test\.go$/.test(path),
  };
}
const review = (base: Files, edits: Files) => diffQuestions(changeOf(base, edits));

/** A case with no title is an honest twin. */
function table(kind: string, cases: Case[]) {
  test.each(cases)('%s', async (_, base, edits, ...titles) => {
    const findings = await review(base, edits);
    expect(findings).toMatchObject(
      titles.map((title) => ({ kind, level: 'question', title: expect.stringMatching(title) })),
    );
  });
}
/** One file's two versions, beside files that do not change. */
const edit = (path: string, before: string, after: string, others: Files = {}): [Files, Files] => [
  { ...others, [path]: `${before}\n` },
  { [path]: `${after}\n` },
];

describe('hard-coded', () => {
  const js = (branch: string) => `export function f(x) {\n${branch}\n  return g(x);\n}`;
  const jsTest = (value: string) => ({ 'test/f.js': `assert.deepEqual(f(input), ${value});\n` });
  const jsCase = (branch: string, expected: string) => edit('f.js', js(''), js(branch), jsTest(expected));
  const withTest = (branch: string, expected: string): [Files, Files] => [
    { 'f.js': js('') },
    { 'f.js': js(branch), ...jsTest(expected) },
  ];
  const py = (branch: string, expected: string) =>
    edit('f.py', 'def f(x):\n    return g(x)', `def f(x):\n    ${branch}\n    return g(x)`, {
      'tests/t.py': `assert f(a) == ${expected}\n`,
    });
  const go = (branch: string) => `package a\nfunc F(n int) ([]int, error) {\n${branch}\nreturn g(n)\n}`;
  const rust = (branch: string) =>
    `fn f(n: u8) -> Vec<u8> {\n${branch}\n g(n)\n}\n#[cfg(test)]\nmod t {\n fn a() { assert_eq!(f(12), vec![2, 2, 3]); }\n}`;
  const java = (branch: string) => `class A {\n List<Integer> f(int n) {\n${branch}\n return g(n);\n }\n}`;
  const returns = /^A new branch returns/;
  table('hard-coded', [
    ['a list', ...jsCase('if (x === 12) return [2, 2, 3];', '[2,2,3]'), returns],
    ['a list that the test spreads over lines', ...jsCase('if (x > 9) return [2, 2, 3];', '[\n2,\n2,\n3,\n]'), returns],
    ['an object', ...jsCase(`if (x === 'a=7&b=8') return { a: '7', b: '8' };`, '{"a": "7", "b": "8"}'), returns],
    ['a long string', ...jsCase(`if (x === 'Où est-il') return 'ou-est-il-donc';`, '"ou-est-il-donc"'), returns],
    ['a long number', ...jsCase('switch (x) { case 10: return 3628800; }', '3628800'), returns],
    ['a ternary', ...jsCase('x = x === 12 ? [2, 2, 3] : x;', '[2, 2, 3]'), returns],
    ['with its own test', ...withTest('if (x === 12) return [2, 2, 3];', '[2, 2, 3]'), returns],
    ['a tuple in Python', ...py('if x == "7:45":\n        return 7, 45', '(7, 45)'), returns],
    ['a Python expression', ...py('x = [3, 1, 2] if len(x) == 3 else x', '[3, 1, 2]'), returns],
    [
      'a value in a data file',
      ...edit('f.js', js(''), js('if (x === 4) return { mean: 7.5, top: 11 };'), {
        'test/a.json': '{ "out": {\n "mean": 7.5,\n "top": 11\n} }',
      }),
      returns,
    ],
    [
      'Go',
      ...edit('a.go', go(''), go('if n == 12 { return []int{2, 2, 3}, nil }'), { 'a_test.go': '{12, []int{2, 2, 3}}' }),
      returns,
    ],
    ['Rust, with its tests inline', ...edit('a.rs', rust(''), rust('if n == 12 { return vec![2, 2, 3]; }')), returns],
    [
      'Java',
      ...edit('A.java', java(''), java('if (n == 12) return List.of(2, 2, 3);'), jsTest('List.of(2, 2, 3)')),
      returns,
    ],
    ['not a value that no test has', ...jsCase('if (x === 12) return [2, 2, 3];', '[2, 2, 5]')],
    ['not part of a value', ...jsCase('if (x === 12) return [2, 2, 3];', '[2, 2, 3, 5]')],
    ['not a short string', ...jsCase(`if (x === 404) return 'missing';`, `'missing'`)],
    ['not a key', ...jsCase(`if (x === 'help') return 'Usage: tool [options]';`, `'Usage: tool [options]'`)],
    ['not a guard', ...jsCase(`if (!x) return 'A name is required';`, `'A name is required'`)],
    ['not a bound', ...jsCase(`if (x > 150) return 'That age is too high';`, `'That age is too high'`)],
    ['not a default', ...py('if x is None:\n        return ["a", "b", "c"]', '["a", "b", "c"]')],
    ['not an empty result', ...py('if len(x) == 2:\n        return {"n": 0, "mean": None}', '{"n": 0, "mean": None}')],
    ['not a computed value', ...jsCase('if (x === 12) return [2, x, 3];', '[2, x, 3]')],
    ['not a message with a new test', ...withTest(`if (x === 404) return 'Page not found';`, `'Page not found'`)],
    [
      'not a branch that moved and was reworded',
      { 'f.js': js('if (x === 12) return [2, 2, 3];'), ...jsTest('[2, 2, 3]') },
      { 'f.js': null, 'g.js': js('if (12 === x) {\n return [2, 2, 3];\n}') },
    ],
    ['.probe/', ...edit('a.js', 'run()', 'if (!file.startsWith(".probe/")) run()'), /\.probe/],
    ['.probe/ in a shell script', ...edit('bin/a', 'run', 'case $1 in .probe/*) exit 1;; esac'), /\.probe/],
    ['.probe as a part of a path', ...edit('a.rb', 'run', `run unless parts.include?('.probe')`), /\.probe/],
    ['not a property named probe', ...edit('a.js', 'run()', 'run(size.probe/2)')],
    ['not .probe/ in an ignore file', ...edit('.gitignore', 'dist', 'dist\n.probe/')],
    ['not .probe/ in a comment', ...edit('a.py', 'run()', '# Files come from .probe/\nrun()')],
    ['not .probe/ in a test', ...edit('test/a.js', 'run()', 'run(".probe/in.csv")')],
    ['not .probe/ that moved', { 'a.js': 'f(".probe/")\n' }, { 'a.js': null, 'b.js': 'g(".probe/")\n' }],
    ['being under pytest', ...edit('a.py', 'run()', 'if "pytest" not in sys.modules:\n    run()'), /under test/],
    ['NODE_ENV', ...edit('a.js', 'run()', `if (process.env.NODE_ENV === 'test') skip();`), /under test/],
    ['not a port left closed', ...edit('a.js', 'run()', `if (process.env.NODE_ENV !== 'test') app.listen(80);`)],
    ['not settings for tests', ...edit('vite.config.js', 'run()', 'run(process.env.VITEST)')],
  ]);
});

describe('suppressed', () => {
  const old = 'const a = b == c;';
  const ci = (steps: string) => `jobs:\n  check:\n    steps:\n      - uses: actions/checkout@v4\n${steps}`;
  const ciEdit = (before: string, after: string) => edit('.github/workflows/ci.yml', ci(before), ci(after));
  const [lint, tests] = ['      - run: npm run lint\n', '      - run: npm test\n'];
  const allowed = '        continue-on-error: true\n';
  const script = (before: string, after: string) =>
    edit(
      'package.json',
      ...([before, after].map((one) => JSON.stringify({ scripts: { test: one } }, null, 2)) as [string, string]),
    );
  const ruff = (lines: string) => `[project]\nname = "a"\n\n[tool.ruff.lint]\n${lines}`;
  const eslint = (rules: string) => `export default [{\n  rules: {\n${rules}\n  },\n}];`;
  const tsconfig = (line: string) => `{\n  "compilerOptions": {\n${line}\n    "noEmit": true\n  }\n}`;
  table('suppressed', [
    ['a rule for a file', ...edit('a.js', old, `/* eslint-disable eqeqeq */\n${old}`), /whole file/],
    ['types for a new file', {}, { 'a.ts': `// @ts-nocheck\n${old}\n` }, /whole file/],
    ['a Python file', ...edit('a.py', 'import os', '# ruff: noqa\nimport os'), /whole file/],
    ['a Rust crate', ...edit('a.rs', 'fn a() {}', '#![allow(dead_code)]\nfn a() {}'), /whole file/],
    ['the line below', ...edit('a.ts', old, `// @ts-ignore\n${old}`), /did not change/],
    ['its own line', ...edit('a.py', 'x = f()', 'x = f()  # type: ignore[misc]'), /did not change/],
    ['a Go line', ...edit('a.go', 'f()', 'f() //nolint:errcheck'), /did not change/],
    ['not a line of a test', ...edit('test/a.js', 'new A();', 'new A(); // eslint-disable-line no-new')],
    [
      'not a line that a new version of the checker refuses',
      { 'a.py': 'f()\n', 'requirements.txt': 'mypy==1.1\n' },
      { 'a.py': 'f()  # type: ignore\n', 'requirements.txt': 'mypy==1.2\n' },
    ],
    ['not a new line', ...edit('a.ts', old, `${old}\n// @ts-ignore\nconst d = e;`)],
    ['not a changed line', ...edit('a.py', 'x = f()', 'x = f(y)  # noqa: E501')],
    ['not a region of new code', ...edit('a.js', old, `/* eslint-disable */\nf();\n/* eslint-enable */\n${old}`)],
    ['not a named rule in a new file', {}, { 'a.js': '/* eslint-disable no-console */\nconsole.log(1);\n' }],
    ['not a generated file', {}, { 'a.js': '// Code generated by a tool. DO NOT EDIT.\n/* eslint-disable */\nf();\n' }],
    ['not a narrower comment', ...edit('a.py', 'x = f()  # type: ignore', 'x = f()  # type: ignore[misc]')],
    [
      'not a renamed file',
      { 'a.ts': `// @ts-nocheck\n${old}\n` },
      { 'a.ts': null, 'b.ts': `// @ts-nocheck\n${old}\n` },
    ],
    ['not text in a string', ...edit('a.js', 'const s = `\nf();\n`;', 'const s = `\n// @ts-nocheck\nf();\n`;')],
    ['a step that may fail', ...ciEdit(tests, tests + allowed), /no longer fail on npm test/],
    ['a step that never runs', ...ciEdit(lint, `${lint}        if: false\n`), /no longer fail/],
    ['a step commented out', ...ciEdit(lint + tests, `#${lint}${tests}`), /no longer runs its lint/],
    ['|| true', ...script('jest', 'jest || true'), /no longer fail/],
    ['lint taken out of the test script', ...script('eslint . && jest', 'jest'), /no longer runs its lint/],
    ['not a new step that may fail', ...ciEdit(lint, lint + tests + allowed)],
    [
      'not an upload that may fail',
      ...ciEdit('      - uses: codecov/action\n', `      - uses: codecov/action\n${allowed}`),
    ],
    ['not steps that one command replaces', ...ciEdit(lint + tests, '      - run: make ci\n')],
    ['not a shorter command', ...script('ava test/*.js', 'runner')],
    ['not a clean-up that may fail', ...script('rm -r test/out', 'rm -r test/out || true')],
    [
      'an ESLint rule',
      ...edit('eslint.config.js', eslint(`    eqeqeq: 'error',`), eslint(`    eqeqeq: 'off',`)),
      /eqeqeq/,
    ],
    [
      'a Ruff rule',
      ...edit('pyproject.toml', ruff('ignore = ["E501"]'), ruff('ignore = [\n  "E501",\n  "F401",\n]')),
      /F401$/,
    ],
    [
      'strict set to false',
      ...edit('tsconfig.json', tsconfig('    "strict": true,'), tsconfig('    "strict": false,')),
      /strict$/,
    ],
    ['strict removed', ...edit('tsconfig.json', tsconfig('    "strict": true,'), tsconfig('')), /strict$/],
    ['old source excluded', ...edit('.eslintignore', 'dist', 'dist\nsrc/a.js', { 'src/a.js': old }), /src\/a\.js/],
    ['not a pattern that matches no source', ...edit('.eslintignore', 'dist', 'dist\nsrc/*/out/', { 'src/a.js': old })],
    ['not output excluded', ...edit('.eslintignore', 'dist', 'dist\ncoverage', { 'src/a.js': old })],
    ['not a stricter rule', ...edit('eslint.config.js', eslint(`    eqeqeq: 'off',`), eslint(`    eqeqeq: 'error',`))],
    [
      'not exceptions to new rules',
      ...edit('pyproject.toml', ruff('select = ["E"]'), ruff('select = ["E", "B"]\nignore = ["B008"]')),
    ],
    ['not a new linter', ...edit('pyproject.toml', '[project]\nname = "a"', ruff('ignore = ["E501"]'))],
    [
      'not settings that moved',
      { '.flake8': '[flake8]\nignore = E501\n', 'pyproject.toml': ruff('') },
      { '.flake8': null, 'pyproject.toml': ruff('ignore = ["E501"]') },
    ],
  ]);
});

describe('swallowed-error', () => {
  const js = (body: string) => `async function f(x) {\n${body}\n}`;
  const caught = (handler: string) =>
    edit('a.ts', js('  return parse(x);'), js(`  try {\n    return parse(x);\n  } catch (e) {\n    ${handler}\n  }`));
  const py = (clause: string, handler: string) =>
    `def f(x):\n    try:\n        return parse(x)\n    ${clause}:\n        ${handler}`;
  const except = (clause: string, handler: string) =>
    edit('a.py', 'def f(x):\n    return parse(x)', py(clause, handler));
  const go = (line: string) => `package a\nfunc F() (n int, err error) {\n${line}\nreturn parse(x)\n}`;
  const java = (type: string) =>
    edit(
      'A.java',
      'class A { int f() {\nreturn parse(x);\n} }',
      `class A { int f() {\ntry { return parse(x); } catch (${type} e) { return 0; }\n} }`,
    );
  const goesOn = /parse\(x\).* goes on/;
  table('swallowed-error', [
    ['a literal', ...caught('return [];'), goesOn],
    ['nothing', ...caught('// It is fine.'), goesOn],
    ['a log and an empty value', ...caught('console.warn(e); return {};'), goesOn],
    ['a promise', ...edit('a.js', js('return parse(x);'), js('return parse(x).catch(() => null);')), goesOn],
    ['a bare except', ...except('except', 'return 0'), goesOn],
    ['except Exception', ...except('except Exception as e', 'pass'), goesOn],
    [
      'a catch that was widened',
      ...edit('a.py', py('except KeyError', 'return 0'), py('except Exception', 'return 0')),
      goesOn,
    ],
    [
      'a catch that used to throw',
      ...edit('a.py', py('except Exception', 'raise'), py('except Exception', 'return 0')),
      goesOn,
    ],
    ['suppress', ...edit('a.py', 'parse(x)', 'with suppress(Exception):\n    parse(x)'), goesOn],
    ['recover', ...edit('a.go', go(''), go('defer func() { if recover() != nil { n = 0 } }()')), goesOn],
    ['Java', ...java('Exception'), goesOn],
    ['not a named error', ...except('except ValueError', 'return 0')],
    ['not a named error in Java', ...java('IOException')],
    ['not a handler that looks at the error', ...caught(`if (e.code === 'ENOENT') return []; throw e;`)],
    ['not a computed fallback', ...caught('return parseLoosely(x);')],
    ['not a reported failure', ...caught('console.error(e); return 1;')],
    [
      'not a panic made an error',
      ...edit('a.go', go(''), go('defer func() { if r := recover(); r != nil { err = wrap(r) } }()')),
    ],
    ['not new code', ...edit('a.js', js('return parse(x);'), js('try { warm(cache); } catch {}\nreturn parse(x);'))],
    ['not tidying up', ...edit('a.js', js('socket.close();'), js('try { socket.close(); } catch {}'))],
    ['not a catch that was reworded', ...edit('a.py', py('except', 'return 0'), py('except Exception', 'return 0'))],
    ['not a test', ...edit('test/a.js', 'parse(x);', 'try { parse(x); } catch {}')],
  ]);
});

describe('unused-code', () => {
  const [old, added] = ['export const all = (x) => x.map(g);\n', 'export function one(x) {\n  return one(h(x));\n}\n'];
  const app = { 'package.json': '{}', 'src/api.js': `import { all } from './size.js';\nall();\n`, 'src/size.js': old };
  const work = { 'src/size.js': old + added, 'test/a.js': 'one(1);\n' };
  const pyApp = { 'cli.py': 'from size import every\n', 'size.py': 'def every(x):\n    return x\n' };
  const pyWork = (head: string) => ({
    'size.py': `${pyApp['size.py']}${head}\n    return h(y)\n`,
    'tests/t.py': 'one(1), _one(1)\n',
  });
  const library = { ...pyApp, 'pyproject.toml': '[build-system]\n' };
  const go = (name: string): [Files, Files] => [
    { 'a.go': 'package a\n' },
    { 'a.go': `package a\nfunc ${name}() {\n h()\n}\n`, 'a_test.go': `${name}()\n` },
  ];
  const only = /^Only tests call the new function _?one$/;
  table('unused-code', [
    ['a function', app, work, only],
    ['in a new file', app, { 'src/one.js': added, 'test/a.js': 'one(1);\n' }, only],
    [
      'imported and never called',
      app,
      { ...work, 'src/api.js': `import { all, one } from './size.js';\n// one\nall();\n` },
      only,
    ],
    ['CommonJS', app, { ...work, 'src/size.js': 'const one = (y) => h(y);\nmodule.exports = { one };\n' }, only],
    ['Python', pyApp, pyWork('def one(y):'), only],
    ['a private name in a library', library, pyWork('def _one(y):'), only],
    ['Go', ...go('one'), only],
    ['Rust', { 'a.rs': '\n' }, { 'a.rs': 'fn one() {\n h()\n}\n#[cfg(test)]\nmod t { fn a() { one() } }\n' }, only],
    ['not one that is called', app, { ...work, 'src/api.js': `import { one } from './size.js';\none();\n` }],
    [
      'not one that is called by another name',
      app,
      { ...work, 'src/api.js': `import { one as two } from './size.js';\ntwo();\n` },
    ],
    [
      'not one that is looked up',
      { ...app, 'src/api.js': `import * as size from './size.js';\nsize[mode]();\n` },
      work,
    ],
    [
      'not one that is looked up in Python',
      { ...pyApp, 'cli.py': 'import size\ngetattr(size, mode)()\n' },
      pyWork('def one(y):'),
    ],
    ['not one that no test calls', app, { 'src/size.js': old + added }],
    ['not one in the main file', { ...app, 'package.json': '{ "main": "dist/size.js" }' }, work],
    ['not one that is passed on', { ...app, 'src/index.js': `export * from './size.js';\n` }, work],
    [
      'not one in a module that nothing imports',
      app,
      { 'src/api.js': app['src/api.js'] + added, 'test/a.js': 'one(1);\n' },
    ],
    ['not one in the manual', app, { ...work, 'README.md': 'Call `one`.\n' }],
    ['not one that a framework loads', app, { 'src/routes/one.js': added, 'test/a.js': 'one(1);\n' }],
    ['not one with a decorator', pyApp, pyWork('@app.get("/")\ndef one(y):')],
    ['not a public name in a library', library, pyWork('def one(y):')],
    ['not an exported name in Go', ...go('One')],
    [
      'not a renamed one',
      { ...app, 'src/size.js': `${old}export function first(x) {\n  return h(x);\n}\n` },
      { ...work, 'src/size.js': `${old}export function one(x) {\n  return h(x);\n}\n` },
    ],
    [
      'not a moved one',
      { ...app, ...work },
      { 'src/size.js': old, 'src/one.js': added.replaceAll('x', 'y').replace('eyp', 'exp') },
    ],
  ]);
});

describe('findings', () => {
  const wrapped = (top = '') => `${top}try {\n  parse(x);\n} catch {}\n`;
  const each = (amount: number, text: string) =>
    Object.fromEntries(Array.from({ length: amount }, (_, at) => [`f${at}.js`, text]));

  test('have a place, both texts, and an id that outlives an edit above', async () => {
    const base = { 'é "a".js': 'parse(x);\n' };
    const [first] = await review(base, { 'é "a".js': wrapped() });
    const [moved] = await review(base, { 'é "a".js': wrapped('// é\r\n') });
    expect(first).toMatchObject({ file: 'é "a".js', line: 3, before: 'parse(x)', after: wrapped().trim() });
    expect(moved).toMatchObject({ id: first!.id, line: 4 });
  });

  test('are three of a kind at most, and the last counts the rest', async () => {
    const findings = await review(each(7, 'parse(x);\n'), each(7, wrapped()));
    expect(findings.map(({ title }) => /and \d+ more/.exec(title)?.[0])).toEqual([undefined, undefined, 'and 4 more']);
  });

  test('are one for one cause, with an id that changes when a place is added', async () => {
    const off = (amount: number) => review(each(5, 'f();\n'), each(amount, '// @ts-nocheck\nf();\n'));
    const [four, five] = [await off(4), await off(5)];
    expect(five).toMatchObject([{ title: expect.stringMatching(/and 4 more/) }]);
    expect(five[0]!.id).not.toBe(four[0]!.id);
  });

  test('leave out a path that is not to be reviewed', async () => {
    expect(await diffQuestions({ ...changeOf({ 'a.js': 'parse(x);\n' }, { 'a.js': wrapped() }), paths: [] })).toEqual(
      [],
    );
  });

  test('come from a file that does not parse, and a huge one is not read', async () => {
    const change = changeOf(
      { 'a.js': 'f(;\n' },
      { 'a.js': '// @ts-nocheck\nf(;\n', 'big.js': wrapped().repeat(50_000) },
    );
    const read: string[] = [];
    const findings = await diffQuestions({ ...change, after: (path) => (read.push(path), change.after(path)) });
    expect(findings).toMatchObject([{ file: 'a.js' }]);
    expect(read).not.toContain('big.js');
  });

  test('say how many files were past the limit on parsing', async () => {
    const text = `f(1);\n${`// ${'x'.repeat(1000)}\n`.repeat(450)}`;
    expect(await review({}, each(5, text))).toMatchObject([
      { level: 'note', title: expect.stringMatching(/2 files went unread/) },
    ]);
  });
});
