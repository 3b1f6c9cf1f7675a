// Runs proofhouse's mutants and StrykerJS on the lines that the last commit of a local repository changed. Linux only.
// Usage: npm run build && node bench/mutants.mjs REPO --runner vitest|mocha|jest --source PATH
//
// The work is done in a scratch clone, with a copy of the repository's node_modules. StrykerJS and its plugin for
// the runner must be among those.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { buildSync } from 'esbuild';

const SECONDS = 300;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { runner: { type: 'string' }, source: { type: 'string' } },
});
const given = resolve(positionals[0] ?? '.');
const hasStryker = existsSync(join(given, `node_modules/@stryker-mutator/${values.runner}-runner`));
if (positionals.length !== 1 || !values.source || !hasStryker) {
  console.error('Usage: node bench/mutants.mjs REPO --runner vitest|mocha|jest --source PATH');
  console.error('Install @stryker-mutator/core and @stryker-mutator/RUNNER-runner in REPO first.');
  process.exit(2);
}
const base = mkdtempSync(join(tmpdir(), 'proofhouse-bench-'));
process.on('exit', () => rmSync(base, { recursive: true, force: true }));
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

const root = join(base, basename(given));
run(base, 'git', 'clone', '-q', given, root);
cpSync(join(given, 'node_modules'), join(root, 'node_modules'), { recursive: true, verbatimSymlinks: true });
const [own, peer] = [await ours(root), stryker(root, values)];
const flagged = new Set(own.survivors.map(({ file, line }) => `${file}:${line}`));
const missed = [...peer.lines].filter((place) => !flagged.has(place));
console.log(`${basename(given)}, Node ${process.versions.node}, ${availableParallelism()} cores`);
console.table({
  mutants: own.total,
  untried: own.untried,
  'CPU s': own.cpu.toFixed(1),
  "CPU s of the review's tests": own.testsCpu.toFixed(1),
  "Stryker's mutants": peer.total,
  "Stryker's CPU s": peer.cpu.toFixed(1),
  ratio: (own.cpu / peer.cpu).toFixed(2),
  'its surviving lines flagged': `${peer.lines.size - missed.length} of ${peer.lines.size}`,
});
console.log(`Only StrykerJS has a survivor at: ${missed.join(' ') || 'no line'}`);
