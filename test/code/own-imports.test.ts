// The code that runs is the version's. Python's cases need an interpreter, and are among the integration tests.
import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { stage } from '../../src/workspace/stage/stage.ts';
import { gate } from '../support/ledger.ts';
import { MACHINES, prints, probe } from '../support/probe.ts';
import { makeRepo, repoAt, scratchDir } from '../support/repo.ts';
import { open } from '../support/versions.ts';

/** A value that starts with `->` is a link. In it, and in any text, OTHER is another checkout and ROOT this one. */
function project(files: Record<string, unknown>) {
  const other = repoAt(scratchDir(), {});
  other.write({ 'packages/calc/package.json': '{"name": "calc"}', 'package.json': '{"name": "calc"}' });
  other.write({ 'go.mod': 'module example.com/calc', 'third/go.mod': 'module example.com/third' });
  const repo = makeRepo({ '.gitignore': 'node_modules\n.trees\n' });
  for (const [path, value] of Object.entries(files)) {
    const given = typeof value === 'string' ? value : JSON.stringify(value);
    const text = given.replace('OTHER', other.root).replace('ROOT', repo.root);
    mkdirSync(dirname(repo.path(path)), { recursive: true });
    if (text.startsWith('->')) symlinkSync(text.slice(2), repo.path(path));
    else repo.write({ [path]: text });
  }
  return repo;
}

async function staged(files: Record<string, unknown>) {
  const { project: workspace } = open(project(files));
  const result = await stage(workspace, workspace.snapshot());
  return result.kind === 'ready' ? 'ready' : `${result.kind}: ${result.observed}`;
}

const calc = { name: 'calc', version: '2.1.0' };
const workspaces = { 'package.json': { workspaces: ['packages/*'] }, 'packages/calc/package.json': calc };
const release = { 'node_modules/calc/package.json': { name: 'calc', version: '1.0.0' } };
const single = { 'package.json': calc, ...release };
const uses = "const calc = require('calc');";
const user = (range: string) => ({
  'packages/app/package.json': { name: 'app', dependencies: { calc: range } },
  'packages/app/main.js': uses,
});
const go = { 'go.mod': 'module example.com/calc\n', 'proofhouse.yaml': 'setup: "true"' };
const cargo = (dependency: string) => ({
  'proofhouse.yaml': 'setup: "true"',
  'calc/Cargo.toml': '[package]\nname = "calc"',
  'app/Cargo.toml': `[package]\nname = "app"\n[dependencies]\n${dependency}`,
});

test.each<[string, Record<string, unknown>, RegExp]>([
  ['a link to another checkout', { ...workspaces, 'node_modules/calc': '->OTHER/packages/calc' }, /Install again/],
  ['a link to a checkout that is gone', { ...workspaces, 'node_modules/calc': '->../../gone/calc' }, /gone\/calc/],
  ['npm link', { 'package.json': calc, 'node_modules/calc': '->OTHER' }, /Install again/],
  [
    'a link into a worktree below the project',
    { ...workspaces, '.trees/b/.git': '', 'node_modules/calc': '->../.trees/b/packages/calc' },
    /\.trees\/b/,
  ],
  [
    "a link in a workspace's own folder",
    {
      'pnpm-workspace.yaml': 'packages: [packages/*]',
      'packages/calc/package.json': calc,
      ...user('workspace:*'),
      'packages/app/node_modules/calc': '->OTHER',
    },
    /Install again/,
  ],
  ['a release that a test imports', { ...single, 'test/a.js': uses }, /release.*test\/a.js imports it/s],
  ['a file of a release', { ...single, 'a.ts': "import { add } from 'calc/add';" }, /a.ts imports it/],
  ['a release in place of a workspace', { ...workspaces, ...release, ...user('^2.0.0') }, /app\/main.js imports it/],
  ['a Go replace', { ...go, 'cmd/go.mod': 'module cmd\nreplace example.com/calc v1.0.0 => OTHER' }, /cmd\/go.mod/],
  ['a go.work', { ...go, 'go.work': 'use (\n\t./cmd\n\tOTHER\n)' }, /go.work/],
  ['a Cargo path', cargo('sums = { package = "calc", path = "../../old/calc" }'), /app\/Cargo.toml/],
])('%s gives no verdict', async (_name, files, fix) => {
  const said = await staged(files);
  expect(said).toMatch(/^unavailable: \S*calc comes from .*, not from the copy/);
  expect(said).toMatch(fix);
});

test.each<[string, Record<string, unknown>]>([
  ['a link to the workspace', { ...workspaces, 'node_modules/calc': '->../packages/calc' }],
  ['the same by its whole path', { ...workspaces, 'node_modules/calc': '->ROOT/packages/calc' }],
  ['a link to what a build makes', { ...workspaces, 'node_modules/calc': '->../packages/calc/dist' }],
  ['a link to the root', { 'package.json': calc, 'node_modules/calc': '->..', 'a.js': uses }],
  ["a link to another's package", { 'package.json': { name: 'app' }, 'node_modules/calc': '->OTHER', 'a.js': uses }],
  [
    'a release that only comments, strings, types and examples name',
    {
      ...single,
      'a.ts': `// ${uses}\n/* ${uses} */ run("${uses}", \`\n${uses}\`);\nimport type { A } from 'calc';\nimport 'calculus';`,
      'examples/a.js': uses,
      'bench/a.js': uses,
      'lint.config.js': uses,
    },
  ],
  ['a package that finds itself', { ...single, 'package.json': { ...calc, exports: './a.js' }, 'b.js': uses }],
  ['an alias', { ...single, 'a.ts': uses, 'vitest.config.ts': "export default { alias: { calc: './src' } };" }],
  ['an older release of a workspace, on purpose', { ...workspaces, ...release, ...user('^1.0.0') }],
  [
    'a fixture with the name of a dependency',
    { 'package.json': { name: 'app' }, 'test/fixtures/calc/package.json': calc, 'a.js': uses, ...release },
  ],
  [
    'an application with the name of a dependency',
    { 'package.json': { name: 'calc', private: true, dependencies: { calc: '1' } }, 'a.js': uses, ...release },
  ],
  ['a Go replace inside', { ...go, 'cmd/go.mod': 'module cmd\nreplace example.com/calc => ../\n// use OTHER' }],
  ["a Go replace of another's module", { ...go, 'cmd/go.mod': 'module cmd\nreplace example.com/third => OTHER/third' }],
  ['a Cargo path inside', cargo('calc = { path = "../calc" }\nthird = { path = "../../third" }')],
])('%s is run', async (_name, files) => {
  expect(await staged(files)).toBe('ready');
});

test("a link by its whole path leads to the user's tree where there are no mounts", async () => {
  const repo = MACHINES.unconfined(project({ ...workspaces, 'node_modules/calc': '->ROOT/packages/calc' }));
  expect(await probe(repo, [prints('cat package.json', 'workspaces')])).toMatchObject({ result: 'unavailable' });
});

test('a probe that tests only a release is vacuous, and one of the project is not', async () => {
  const repo = project({
    ...single,
    'node_modules/calc/index.js': 'exports.word = "right"',
    'index.js': 'exports.word = "right"',
  });
  const result = async (name) => (await probe(repo, [prints(`node -p "require('${name}').word"`, 'right')])).result;
  expect([await result('calc'), await result('./')]).toEqual(['vacuous', 'held']);
});

test('the gate does not close a record on the code of another checkout', async () => {
  const repo = project({ ...workspaces, 'packages/calc/word': 'wrong', 'node_modules/calc': '->../packages/calc' });
  await probe(repo, [prints('cat node_modules/calc/word', 'right')], '--record');
  const fixed = repoAt(scratchDir(), {});
  fixed.write({ 'package.json': '{}', word: 'right' });
  repo.write({ 'node_modules/calc': null, 'packages/calc/word': 'still wrong' });
  repo.commit();
  symlinkSync(fixed.root, repo.path('node_modules/calc'));
  expect(await gate(repo)).toMatchObject({ verdict: 'error', exploits: [{ current: 'error' }] });
});
