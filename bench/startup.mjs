// The CPU time of `proofhouse --help` against `node -e 0`, run in turns. Usage: node bench/startup.mjs [PAIRS]
import { spawnSync } from 'node:child_process';
import { cpus } from 'node:os';
import { fileURLToPath } from 'node:url';

const LIMIT = 2.5;
const pairs = Number(process.argv[2] ?? 40);
const cli = fileURLToPath(new URL('../dist/proofhouse.js', import.meta.url));

/** User and system time in milliseconds, as the shell's `time` gives them. The bare environment keeps NODE_* settings out. */
function cpuTime(...args) {
  const script = 'TIMEFORMAT="%3U %3S"; time "$@" >/dev/null';
  const env = { PATH: process.env.PATH, LC_ALL: 'C' };
  const { status, stderr } = spawnSync('bash', ['-c', script, 'bash', process.execPath, ...args], {
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  if (status !== 0) throw new Error(`node ${args.join(' ')} failed. Run \`npm run build\` first.\n${String(stderr)}`);
  const [user, system] = String(stderr).split(' ').map(Number);
  return (user + system) * 1000;
}

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
const times = Array.from({ length: pairs }, () => [cpuTime('-e', '0'), cpuTime(cli, '--help')]);
const [bare, help] = [0, 1].map((at) => median(times.map((pair) => pair[at])));

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}, median CPU time of ${pairs} runs each`);
console.log(`node -e 0          ${bare.toFixed(0)} ms`);
console.log(`proofhouse --help  ${help.toFixed(0)} ms`);
console.log(`ratio              ${(help / bare).toFixed(2)} (limit: ${LIMIT})`);
process.exitCode = help / bare <= LIMIT ? 0 : 1;
