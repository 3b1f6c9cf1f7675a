// The built-in attacker against Hypothesis, on real bugs of PyPI libraries. It needs micromamba, and installs Python,
// Hypothesis and each release from conda-forge.
// Usage: npm run build && node bench/attack-python.mjs [--case ID] [--seconds 10] [--seeds 3]
//
// We find a case when `attack --record` on the buggy release records an exploit that is closed on the fixed one.
// Hypothesis finds it with any input that breaks the buggy release alone: failures that both share are skipped for it.
import { execFileSync, spawnSync } from 'node:child_process';
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { availableParallelism, cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
const LAWS = readFileSync(beside('attack-python/laws.py'), 'utf8');
const { values: flags } = parseArgs({
  options: {
    case: { type: 'string' },
    seconds: { type: 'string', default: '10' },
    seeds: { type: 'string', default: '3' },
  },
});
const seeds = Array.from({ length: Number(flags.seeds) }, (_, at) => at + 1);
const cases = JSON.parse(readFileSync(beside('attack-python/cases.json'), 'utf8'))
  .filter(({ id }) => (flags.case ?? id) === id)
  .map((one) => ({ ...one, ours: [], peer: [] }));
if (cases.length === 0) throw new Error('No case has that id. See bench/attack-python/cases.json.');

const base = realpathSync(mkdtempSync(join(tmpdir(), 'proofhouse-bench-')));
process.on('exit', () => rmSync(base, { recursive: true, force: true }));
const folderOf = ({ id }, name) => join(base, id, name);
const PATH = `${join(base, 'python/bin')}:${process.env.PATH}`;

function install(prefix, ...packages) {
  const args = ['create', '-q', '-y', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...packages];
  execFileSync('micromamba', args, { stdio: 'pipe' });
}

/** The release's own files are the project. With no Python in a prefix, they are installed at its top. */
function makeProject(one, side) {
  const { id, library, needs = [], example } = one;
  const [prefix, dir] = [folderOf(one, `${side}-prefix`), folderOf(one, side)];
  install(prefix, '--no-deps', `${library}=${one[side]}`, ...needs);
  cpSync(prefix, dir, { recursive: true, filter: (path) => !/\/(conda-meta|bin|tests)$/.test(path) });
  writeFileSync(join(dir, 'laws.py'), `import ${library}\n${LAWS}`);
  const rules = { law: { text: id, law: `laws.py#${id}`, examples: [example] } };
  writeFileSync(join(dir, 'proofhouse.yaml'), JSON.stringify({ rules }));
}

function run(program, args, cwd, env) {
  const options = { cwd, env: { PATH, ...env }, encoding: 'utf8', maxBuffer: Infinity };
  const { stdout, stderr } = spawnSync(program, args.map(String), options);
  if (!stdout?.startsWith('{')) throw new Error(`${args.join(' ')}\n${stdout}${stderr}`);
  return { json: JSON.parse(stdout), stderr };
}

/** Each seed has a home of its own, so that no corpus carries over. */
function ours(one, seed) {
  const [cwd, home] = [folderOf(one, `seed-${seed}`), folderOf(one, `home-${seed}`)];
  mkdirSync(home);
  const env = { PATH, HOME: home, PROOFHOUSE_HOME: home, GIT_CONFIG_NOSYSTEM: '1' };
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', ...args], { cwd, env });
  const proofhouse = (...args) => run(process.execPath, [beside('../dist/proofhouse.js'), ...args, '--json'], cwd, env);
  cpSync(folderOf(one, 'buggy'), cwd, { recursive: true });
  git('init', '-q', '-b', 'main');
  git('add', '-A');
  git('commit', '-qm', 'Start');
  const { json, stderr } = proofhouse('attack', '--seconds', flags.seconds, '--seed', seed, '--record');
  if (json.verdict === 'unfinished')
    throw new Error(`The search of ${one.id} gave no verdict: ${JSON.stringify(json.gaps)}`);
  for (const name of readdirSync(folderOf(one, 'buggy'))) rmSync(join(cwd, name), { recursive: true });
  cpSync(folderOf(one, 'fixed'), cwd, { recursive: true });
  const tries = /([\d,]+) tries/.exec(stderr)?.[1];
  for (const { exploit, id, title } of json.findings.filter((finding) => finding.exploit)) {
    if (proofhouse('replay', '--exploit', exploit).json.status === 'closed')
      return { found: true, note: `${tries} tries, ${id} of ${json.findings.length}: ${title}` };
  }
  return { found: false, note: `${tries} tries, ${json.findings.length} other findings` };
}

function peer(one, seed) {
  const args = [one.id, folderOf(one, 'buggy'), folderOf(one, 'fixed'), flags.seconds, seed];
  const { found, tries } = run('python3', ['-B', beside('attack-python/peer.py'), ...args], base, { HOME: base }).json;
  return { found, note: `${tries} tries` };
}

const began = performance.now();
install(join(base, 'python'), 'python=3.11', 'hypothesis');
for (const one of cases) {
  for (const side of ['buggy', 'fixed']) makeProject(one, side);
  for (const seed of seeds) {
    for (const [side, search] of Object.entries({ ours, peer })) {
      const { found, note } = search(one, seed);
      one[side].push(found);
      console.error(`${one.id}, seed ${seed}, ${side}: ${found ? 'found' : 'missed'} (${note})`);
    }
  }
}

const marks = (results) => results.map((found) => (found ? 'found' : 'missed')).join(' ');
console.table(Object.fromEntries(cases.map((one) => [one.id, { ours: marks(one.ours), Hypothesis: marks(one.peer) }])));
const score = (side) => {
  const counts = seeds.map((seed) => cases.filter((one) => one[side][seed - 1]).length);
  return `${counts.toSorted((a, b) => a - b)[(counts.length - 1) >> 1]} of ${cases.length} (by seed: ${counts.join(', ')})`;
};
console.log(`On the median seed: ours ${score('ours')}, Hypothesis ${score('peer')}`);
const versions =
  'import hypothesis, sys; print("Python", sys.version.split()[0] + ", Hypothesis", hypothesis.__version__)';
const software = execFileSync('python3', ['-c', versions], { env: { PATH }, encoding: 'utf8' }).trim();
const machine = `${availableParallelism()} cores of ${cpus()[0].model}, ${software}`;
console.log(`${Math.round((performance.now() - began) / 1000)} s on ${machine}, load ${loadavg()[1].toFixed(1)}`);
