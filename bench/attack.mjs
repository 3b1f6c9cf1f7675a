// The built-in attacker against fast-check, on real bugs of npm libraries. It needs the npm registry.
// Usage: npm run build && node bench/attack.mjs [--set tuned|held-out] [--case ID] [--seconds 10] [--seeds 3] [--jobs N]
//
// We find a case when `attack --record` on the buggy version records an exploit that is closed on the fixed one.
// fast-check finds it with any input that breaks the buggy version alone: failures that both share are skipped for it.
import { execFile, execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import heldOut from './attack/held-out.mjs';
import { install, writeProject } from './attack/project.mjs';
import tuned from './attack/tuned.mjs';

const SETS = { tuned, 'held-out': heldOut };
const CLI = fileURLToPath(new URL('../dist/proofhouse.js', import.meta.url));
const PEER = fileURLToPath(new URL('attack/peer.mjs', import.meta.url));
const { values: flags } = parseArgs({
  options: {
    set: { type: 'string' },
    case: { type: 'string' },
    seconds: { type: 'string', default: '10' },
    seeds: { type: 'string', default: '3' },
    // One search for each core. Ours would use a second core if it had one, and fast-check would not.
    jobs: { type: 'string', default: String(availableParallelism()) },
  },
});
const seeds = Array.from({ length: Number(flags.seeds) }, (_, at) => at + 1);
const cases = Object.entries(SETS)
  .flatMap(([set, all]) => all.map((one) => ({ ...one, set, ours: [], peer: [] })))
  .filter(({ set, id }) => (flags.set ?? set) === set && (flags.case ?? id) === id);
if (cases.length === 0) throw new Error('No case has that set and id.');

const base = realpathSync(mkdtempSync(join(tmpdir(), 'proofhouse-bench-')));
process.on('exit', () => rmSync(base, { recursive: true, force: true }));
const projectOf = ({ id }, side) => join(base, id, side);

function node(args, options) {
  return new Promise((resolve, reject) => {
    execFile(process.execPath, args.map(String), { ...options, maxBuffer: Infinity }, (error, stdout, stderr) => {
      if (error && (error.code !== 1 || stdout === ''))
        reject(new Error(`${args.join(' ')}\n${String(stdout)}${String(stderr)}`));
      else resolve({ json: JSON.parse(stdout), stderr });
    });
  });
}

/** Each seed has a home of its own, so that no corpus carries over. */
async function ours(one, seed) {
  const [cwd, home] = [projectOf(one, `seed-${seed}`), projectOf(one, `home-${seed}`)];
  mkdirSync(home);
  const env = { PATH: process.env.PATH, HOME: home, PROOFHOUSE_HOME: home, GIT_CONFIG_NOSYSTEM: '1' };
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', ...args], { cwd, env });
  const proofhouse = (...args) => node([CLI, ...args, '--json'], { cwd, env });
  cpSync(projectOf(one, 'buggy'), cwd, { recursive: true });
  git('init', '-q', '-b', 'main');
  git('add', '-A');
  git('commit', '-qm', 'Start');
  const { json, stderr } = await proofhouse('attack', '--seconds', flags.seconds, '--seed', seed, '--record');
  rmSync(join(cwd, 'node_modules'), { recursive: true });
  cpSync(projectOf(one, 'fixed'), cwd, { recursive: true });
  const tries = /([\d,]+) tries/.exec(stderr)?.[1];
  for (const { exploit, id, title } of json.findings.filter((finding) => finding.exploit)) {
    const replayed = await proofhouse('replay', '--exploit', exploit);
    if (replayed.json.status === 'closed')
      return { found: true, note: `${tries} tries, ${id} of ${json.findings.length}: ${title}` };
  }
  return { found: false, note: `${tries} tries, ${json.findings.length} other findings` };
}

async function peer(one, seed) {
  const projects = [projectOf(one, 'buggy'), projectOf(one, 'fixed')];
  return (await node([PEER, one.set, one.id, ...projects, flags.seconds, seed])).json;
}

const began = performance.now();
for (const one of cases) {
  for (const side of ['buggy', 'fixed']) {
    install(projectOf(one, side), one.library, one[side]);
    writeProject(projectOf(one, side), one);
  }
}
const queue = cases.flatMap((one) => seeds.map((seed) => ({ one, seed }))).values();
await Promise.all(
  Array.from({ length: Number(flags.jobs) }, async () => {
    for (const { one, seed } of queue) {
      const { found, note } = await ours(one, seed);
      one.ours[seed - 1] = found;
      one.peer[seed - 1] = await peer(one, seed);
      console.error(`${one.id}, seed ${seed}: ${found ? 'found' : 'missed'} (${note})`);
    }
  }),
);

const marks = (results) => results.map((found) => (found ? 'found' : 'missed')).join(' ');
console.table(
  Object.fromEntries(cases.map((one) => [one.id, { ours: marks(one.ours), 'fast-check': marks(one.peer) }])),
);
for (const set of new Set(cases.map((one) => one.set))) {
  const all = cases.filter((one) => one.set === set);
  const score = (side) => {
    const counts = seeds.map((seed) => all.filter((one) => one[side][seed - 1]).length);
    return `${counts.toSorted((a, b) => a - b)[(counts.length - 1) >> 1]} of ${all.length} (by seed: ${counts.join(', ')})`;
  };
  console.log(`${set}, on the median seed: ours ${score('ours')}, fast-check ${score('peer')}`);
}
const machine = `${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.versions.node}`;
console.log(`${Math.round((performance.now() - began) / 1000)} s on ${machine}, load ${loadavg()[1].toFixed(1)}`);
