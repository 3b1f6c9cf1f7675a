// The compiled search beside SPIN on two models, by CPU time. It needs spin, gcc and bash.
// Usage: npm run build && node bench/kernel.mjs [--runs 5]
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const CLI = fileURLToPath(new URL('../dist/proofhouse.js', import.meta.url));
const CFLAGS = '-O2 -w -DSAFETY -DNOREDUCE -DNOFAIR -DNOBOUNDCHECK -DMEMLIM=6000'.split(' ');
const { values: flags } = parseArgs({ options: { runs: { type: 'string', default: '5' } } });

const dir = mkdtempSync(join(tmpdir(), 'proofhouse-bench-'));
process.on('exit', () => rmSync(dir, { recursive: true, force: true }));
writeFileSync(
  join(dir, 'peak.cjs'),
  "process.on('exit', () => require('fs').writeFileSync('peak', `${process.resourceUsage().maxRSS}`));",
);

/** User and system time of the process, with all its threads and children. */
function timed(...argv) {
  const env = { PATH: process.env.PATH, PROOFHOUSE_HOME: join(dir, 'home'), TIMEFORMAT: '%3U %3S' };
  const { status, stdout, stderr } = spawnSync('bash', ['-c', 'time "$@"', 'bash', ...argv], {
    cwd: dir,
    env,
    encoding: 'utf8',
  });
  // A tournament that reaches an objective exits 1.
  if (status !== 0 && !stdout.startsWith('{')) throw new Error(`${argv.join(' ')} failed:\n${stdout}${stderr}`);
  const [user, system] = stderr.trim().split('\n').at(-1).split(' ').map(Number);
  return { stdout, seconds: user + system };
}

function spin() {
  const { stdout, seconds } = timed('./pan', '-m1000000', '-w24', '-n', '-E');
  const figure = (label) => Number(new RegExp(`([\\d.]+)\\s+${label}`).exec(stdout)[1]);
  const bytes = figure('total actual memory') * 2 ** 20;
  // SPIN counts the initial state as a transition.
  return { seconds, bytes, states: figure('states, stored'), transitions: figure('transitions') - 1 };
}

function ours(config, ...more) {
  const argv = [CLI, 'tournament', '--config', config, '--no-record', '--json', ...more];
  const { stdout, seconds } = timed(process.execPath, '--require', './peak.cjs', ...argv);
  const { states, transitions, complete } = JSON.parse(stdout);
  if (!complete) throw new Error(`The search did not end: ${stdout}`);
  return { seconds, states, transitions, bytes: 1024 * Number(readFileSync(join(dir, 'peak'), 'utf8')) };
}

/** Whether the whole process is at least this many times as fast as SPIN, without symmetry and with it. */
function compare(model, least) {
  cpSync(new URL(model, import.meta.url), dir, { recursive: true });
  writeFileSync(join(dir, 'idle.yaml'), `kernel: ${model}.yaml\nobjectives: { at_once: treasury > 0 }\n`);
  const building = timed('spin', '-a', `${model}.pml`).seconds + timed('gcc', ...CFLAGS, '-o', 'pan', 'pan.c').seconds;
  const rounds = Array.from({ length: Number(flags.runs) }, () => ({
    spin: spin(),
    idle: ours('idle.yaml'),
    plain: ours('census.yaml', '--no-symmetry'),
    sorted: least.sorted && ours('census.yaml'),
  }));
  const median = (name, field) =>
    rounds.map((round) => round[name][field]).toSorted((a, b) => a - b)[rounds.length >> 1];
  for (const field of ['states', 'transitions']) {
    if (median('plain', field) !== median('spin', field)) throw new Error(`SPIN counts other ${field} than we do.`);
  }

  const [peer, startUp] = [median('spin', 'seconds'), median('idle', 'seconds')];
  const speed = (name, less = 0) => peer / (median(name, 'seconds') - less);
  const row = (name) => ({
    states: median(name, 'states'),
    'CPU seconds': Number(median(name, 'seconds').toFixed(2)),
    'times SPIN': Number(speed(name).toFixed(1)),
    'less start-up': Number(speed(name, name === 'spin' ? 0 : startUp).toFixed(1)),
    'peak bytes a state': Math.round(median(name, 'bytes') / median(name, 'states')),
  });
  console.log(`\nThe ${model}. Our start-up, a tournament that ends at once, is ${startUp.toFixed(2)} s.`);
  console.log(`SPIN's time leaves out ${building.toFixed(2)} s to generate and compile its verifier.`);
  console.table({ SPIN: row('spin'), '--no-symmetry': row('plain'), ...(least.sorted && { symmetry: row('sorted') }) });
  const isSmall = row('plain')['peak bytes a state'] <= least.bytes;
  return isSmall && speed('plain') >= least.plain && (!least.sorted || speed('sorted') >= least.sorted);
}

console.log(
  `${cpus()[0].model}, Node ${process.version}, ${timed('spin', '-V').stdout.trim()}. Medians of ${flags.runs} runs.`,
);
const limits = { council: { plain: 1.5, sorted: 12, bytes: 80 }, governor: { plain: 1.2, bytes: 100 } };
const met = Object.entries(limits)
  .map(([model, least]) => compare(model, least))
  .every(Boolean);
console.log(`The whole process ${met ? 'meets' : 'MISSES'} its limits: ${JSON.stringify(limits)}`);
process.exitCode = met ? 0 : 1;
