// The compiled search beside SPIN on the council, by CPU time. It needs spin, gcc and bash.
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
cpSync(new URL('council', import.meta.url), dir, { recursive: true });
writeFileSync(join(dir, 'idle.yaml'), 'kernel: council.yaml\nobjectives: { at_once: treasury == 3 }\n');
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
  const { stdout, seconds } = timed('./pan', '-m1000000', '-w24', '-n');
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

const building = timed('spin', '-a', 'council.pml').seconds + timed('gcc', ...CFLAGS, '-o', 'pan', 'pan.c').seconds;
const rounds = Array.from({ length: Number(flags.runs) }, () => ({
  spin: spin(),
  idle: ours('idle.yaml'),
  plain: ours('census.yaml', '--no-symmetry'),
  sorted: ours('census.yaml'),
}));
const median = (name, field) => rounds.map((round) => round[name][field]).toSorted((a, b) => a - b)[rounds.length >> 1];
for (const field of ['states', 'transitions']) {
  if (median('plain', field) !== median('spin', field)) throw new Error(`SPIN counts other ${field} than we do.`);
}

const [peer, startUp] = [median('spin', 'seconds'), median('idle', 'seconds')];
const speed = (name, less = 0) => peer / (median(name, 'seconds') - less);
const bytesEach = (name) => median(name, 'bytes') / median(name, 'states');
const row = (name) => ({
  states: median(name, 'states'),
  'CPU seconds': Number(median(name, 'seconds').toFixed(2)),
  'times SPIN': Number(speed(name).toFixed(1)),
  'less start-up': Number(speed(name, name === 'spin' ? 0 : startUp).toFixed(1)),
  'peak MiB': Math.round(median(name, 'bytes') / 2 ** 20),
});
console.log(`${cpus()[0].model}, Node ${process.version}, ${timed('spin', '-V').stdout.trim()}`);
console.log(
  `Medians of ${rounds.length} runs. Our start-up is ${startUp.toFixed(2)} s: a tournament that ends at once.`,
);
console.log(`SPIN's time leaves out ${building.toFixed(2)} s to generate and compile its verifier.`);
console.table({ SPIN: row('spin'), '--no-symmetry': row('plain'), symmetry: row('sorted') });
const searchBytes = (median('plain', 'bytes') - median('idle', 'bytes')) / median('plain', 'states');
console.log(
  `Bytes a state: ${bytesEach('plain').toFixed(0)} for our whole process, ${searchBytes.toFixed(0)} less start-up, ${bytesEach('spin').toFixed(0)} for SPIN.`,
);
const met = speed('plain') >= 1.5 && speed('sorted') >= 12 && bytesEach('plain') <= 80;
console.log(`The whole process ${met ? 'meets' : 'MISSES'} the targets of 1.5 times, 12 times and 80 bytes.`);
process.exitCode = met ? 0 : 1;
