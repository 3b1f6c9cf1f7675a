// Runs proofhouse's mutants and StrykerJS on the changed lines of one real commit of each of three projects. Linux only.
// Usage: npm run build && node bench/mutants.mjs [NAME...] [--keep DIR]
//
// The projects and StrykerJS are installed in a scratch folder, or in DIR, where a later run finds them.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { buildSync } from 'esbuild';

const STRYKER = '9.0.1';
const SECONDS = 300;
const PROJECTS = {
  ufo: { repo: 'unjs/ufo', commit: 'f7d47110', source: 'src', runner: 'vitest', packages: ['vitest@3.1.4', 'vite@6'] },
  'content-disposition': {
    repo: 'jshttp/content-disposition',
    commit: 'f5c1eb3',
    source: 'index.js',
    runner: 'mocha',
    packages: ['mocha@10'],
  },
  commander: {
    repo: 'tj/commander.js',
    commit: '966720af',
    source: 'lib',
    runner: 'jest',
    packages: ['jest@29', 'ts-jest@29', 'typescript@5.4', '@types/jest@29', '@types/node@20.11'],
  },
};

const { values, positionals } = parseArgs({ allowPositionals: true, options: { keep: { type: 'string' } } });
if (!positionals.every((name) => Object.hasOwn(PROJECTS, name))) {
  console.error(`Usage: node bench/mutants.mjs [${Object.keys(PROJECTS).join('|')}]... [--keep DIR]`);
  process.exit(2);
}
const base = values.keep ? resolve(values.keep) : mkdtempSync(join(tmpdir(), 'proofhouse-bench-'));
if (!values.keep) process.on('exit', () => rmSync(base, { recursive: true, force: true }));
process.env.PROOFHOUSE_HOME = join(base, 'home');
const bundle = fileURLToPath(new URL('../dist/bench-mutants.js', import.meta.url));
const parts = ['workspace/workspace', 'review/tests/check-tests', 'review/mutants/check-mutants'];
const stdin = {
  contents: parts.map((part) => `export * from '../src/${part}.ts';`).join(''),
  resolveDir: dirname(bundle),
};
buildSync({ stdin, outfile: bundle, bundle: true, packages: 'external', platform: 'node', format: 'esm' });
const { openWorkspace, checkTests, checkMutants } = await import(bundle).finally(() => rmSync(bundle));

const run = (cwd, ...argv) => execFileSync(argv[0], argv.slice(1), { cwd, encoding: 'utf8', stdio: 'pipe' });

/** Of this process, and of all that it has waited for. */
function cpuSeconds() {
  const fields = readFileSync('/proc/self/stat', 'utf8').replace(/.*\) /, '').split(' ');
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0) / 100;
}

/** Only what the tests need is installed. */
function install(name, { repo, commit, runner, packages }) {
  const [root, dependencies] = [join(base, name), join(base, `${name}-packages`)];
  if (existsSync(join(root, 'node_modules'))) return root;
  rmSync(root, { recursive: true, force: true });
  mkdirSync(dependencies, { recursive: true });
  run(base, 'git', 'clone', '-q', `https://github.com/${repo}`, root);
  run(root, 'git', 'checkout', '-q', commit);
  const stryker = ['core', `${runner}-runner`].map((part) => `@stryker-mutator/${part}@${STRYKER}`);
  run(base, 'npm', 'install', '--prefix', dependencies, '--ignore-scripts', 'typescript@5.4', ...packages, ...stryker);
  renameSync(join(dependencies, 'node_modules'), join(root, 'node_modules'));
  return root;
}

function changedRanges(root, source) {
  let file;
  return run(root, 'git', 'diff', '-U0', 'HEAD~1', '--', source)
    .split('\n')
    .flatMap((line) => {
      file = /^\+\+\+ b\/(.*)/.exec(line)?.[1] ?? file;
      const [, first, length = '1'] = /^@@ \S+ \+(\d+)(?:,(\d+))? @@/.exec(line) ?? [];
      return first && length !== '0' ? [`${file}:${first}-${Number(first) + Number(length) - 1}`] : [];
    });
}

/** A whole review would spend most of its time on compared calls, so the two checks are called as it calls them. */
async function ours(root) {
  rmSync(process.env.PROOFHOUSE_HOME, { recursive: true, force: true });
  const began = cpuSeconds();
  const workspace = openWorkspace({ cwd: root });
  const change = { base: await workspace.at('HEAD~1'), version: workspace.snapshot() };
  const { side } = await checkTests(workspace, change);
  const paths = run(root, 'git', 'diff', '--name-only', 'HEAD~1').trim().split('\n');
  const tested = cpuSeconds();
  const { mutants } = await checkMutants(workspace, { ...change, paths }, side, performance.now() + SECONDS * 1000);
  return { ...mutants.figure, cpu: cpuSeconds() - tested, testsCpu: tested - began };
}

function stryker(root, { runner, source }) {
  const [config, report] = [join(base, 'stryker.json'), join(base, 'mutation.json')];
  const mutate = changedRanges(root, source);
  // In place, since its copy of a project loses the links and modes that tests may need.
  const options = {
    testRunner: runner,
    mutate,
    inPlace: true,
    reporters: ['json'],
    jsonReporter: { fileName: report },
  };
  writeFileSync(config, JSON.stringify(options));
  const began = cpuSeconds();
  run(root, 'node_modules/.bin/stryker', 'run', config);
  const cpu = cpuSeconds() - began;
  run(root, 'git', 'checkout', '-q', '.');
  const mutants = Object.entries(JSON.parse(readFileSync(report, 'utf8')).files).flatMap(([file, found]) =>
    found.mutants.map(({ status, location }) => ({ status, place: `${file}:${location.start.line}` })),
  );
  const survivors = mutants.filter(({ status }) => status === 'Survived' || status === 'NoCoverage');
  return { cpu, total: mutants.length, lines: new Set(survivors.map(({ place }) => place)) };
}

const rows = [];
for (const name of positionals.length > 0 ? positionals : Object.keys(PROJECTS)) {
  const root = install(name, PROJECTS[name]);
  const [own, peer] = [await ours(root), stryker(root, PROJECTS[name])];
  const flagged = new Set(own.survivors.map(({ file, line }) => `${file}:${line}`));
  const missed = [...peer.lines].filter((place) => !flagged.has(place));
  console.error(`${name}: only StrykerJS has a survivor at: ${missed.join(' ') || 'no line'}`);
  rows.push({
    project: name,
    mutants: own.total,
    untried: own.untried,
    'CPU s': own.cpu.toFixed(1),
    "the review's tests": own.testsCpu.toFixed(1),
    "Stryker's mutants": peer.total,
    "Stryker's CPU s": peer.cpu.toFixed(1),
    ratio: (own.cpu / peer.cpu).toFixed(2),
    'its surviving lines flagged': `${peer.lines.size - missed.length} of ${peer.lines.size}`,
  });
}
console.log(`Node ${process.versions.node}, ${availableParallelism()} cores, StrykerJS ${STRYKER}`);
console.table(rows);
