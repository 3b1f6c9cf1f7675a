// The gate against a bare serial shell loop of the same commands, in a 5,000-file repository.
// Usage: npm run build && node bench/gate.mjs [--runs 3] [--program node|sh] [--large 1000] [--keep]
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const FILES = 5000;
const CLI = fileURLToPath(new URL('../dist/proofhouse.js', import.meta.url));
const { values: flags } = parseArgs({
  options: {
    runs: { type: 'string', default: '3' },
    program: { type: 'string', default: 'node' },
    large: { type: 'string', default: '1000' },
    keep: { type: 'boolean' },
  },
});
// `sh` is the worst case for the gate: the command costs next to nothing, so only the overhead is left.
const PROGRAMS = {
  node: { file: 'app.js', says: (word) => `console.log('${word}', process.argv[2]);\n` },
  sh: { file: 'app.sh', says: (word) => `echo ${word} "$1"\n` },
};
const program = PROGRAMS[flags.program];
const command = (number) => `${flags.program} ${program.file} ${number}`;

const base = realpathSync(mkdtempSync(join(tmpdir(), 'proofhouse-bench-')));
const root = join(base, 'project');
const env = {
  PATH: process.env.PATH,
  HOME: join(base, 'user'),
  PROOFHOUSE_HOME: join(base, 'home'),
  GIT_CONFIG_NOSYSTEM: '1',
};
const git = (...args) =>
  execFileSync('git', ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', '-c', 'gc.auto=0', ...args], {
    cwd: root,
    env,
  });
function write(path, content) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), content);
}

/** `cpu` counts every process that the command waited for, so it means something on a busy machine too. */
function timed(argv) {
  const script = '"$@"; code=$?; times >&3; exit $code';
  const stdio = ['ignore', 'pipe', 'pipe', 'pipe'];
  const started = performance.now();
  const run = spawnSync('sh', ['-c', script, 'sh', ...argv], { cwd: root, env, stdio, encoding: 'utf8' });
  const seconds = (performance.now() - started) / 1000;
  const cpu = [...run.output[3].matchAll(/(\d+)m([\d.]+)s/g)].reduce((sum, [, m, s]) => sum + m * 60 + Number(s), 0);
  return { ...run, seconds, cpu };
}
const proofhouse = (...args) => timed([process.execPath, '--require', join(base, 'peak.cjs'), CLI, ...args]);

function gate(records) {
  const run = proofhouse('gate', '--json');
  const { verdict, exploits } = JSON.parse(run.stdout);
  if (verdict !== 'pass' || exploits.filter(({ current }) => current === 'closed').length !== records)
    throw new Error(
      `The gate did not close ${records} records: ${String(run.stdout).slice(0, 2000)}${String(run.stderr)}`,
    );
  return { seconds: run.seconds, cpu: run.cpu, megabytes: Number(readFileSync(join(base, 'peak'), 'utf8')) / 1024 };
}

/** One record is made for real. The others are its copies, each with an argument of its own. */
function growTo(records) {
  const first = readFileSync(join(root, 'exploits/EXP-001.json'), 'utf8');
  const test = readFileSync(join(root, 'tests/regression/exp-001.test.mjs'), 'utf8');
  const changelog = readFileSync(join(root, 'CHANGELOG.md'), 'utf8');
  const [line] = /^- EXP-001 .*\n/m.exec(changelog);
  const lines = Array.from({ length: records }, (_, at) => {
    const digits = String(at + 1).padStart(3, '0');
    const own = (text) => text.replace(/(?<=EXP-)001/g, digits);
    write(`exploits/EXP-${digits}.json`, own(first).replace(command(1), command(at + 1)));
    write(`tests/regression/exp-${digits}.test.mjs`, own(test));
    return own(line);
  });
  write('CHANGELOG.md', changelog.replace(/(^- EXP-.*\n)+/m, lines.join('')));
  git('add', '-A');
  git('commit', '-qm', `${records} records`);
}

const median = (numbers) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];

try {
  writeFileSync(
    join(base, 'peak.cjs'),
    `process.on('exit', () => require('fs').writeFileSync(__dirname + '/peak', String(process.resourceUsage().maxRSS)));`,
  );
  for (let at = 0; at < FILES; at++) write(`src/${at % 100}/${at}.js`, `export const n = ${at};\n`.repeat(80));
  write(program.file, program.says('wrong'));
  write('proofhouse.yaml', 'rules:\n  right: The program prints right\n');
  git('init', '-q', '-b', 'main');
  git('add', '-A');
  git('commit', '-qm', 'Start');
  const steps = [{ run: command(1), expect: { stdout: { contains: 'right' } } }];
  write(
    '../probe.json',
    JSON.stringify({ hypothesis: 'It prints the wrong word', category: 'edge-case', rule: 'right', steps }),
  );
  proofhouse('probe', '../probe.json', '--record');
  write(program.file, program.says('right'));
  proofhouse('generate-tests');

  growTo(100);
  const loop = Array.from({ length: 100 }, (_, at) => command(at + 1)).join('\n');
  const rounds = Array.from({ length: Number(flags.runs) }, () => {
    const bare = timed(['sh', '-ec', loop]);
    rmSync(env.PROOFHOUSE_HOME, { recursive: true, force: true });
    return { bare, cold: gate(100), warm: gate(100) };
  });
  const [bare, cold, warm] = ['bare', 'cold', 'warm'].map((key) => ({
    seconds: median(rounds.map((round) => round[key].seconds)),
    cpu: median(rounds.map((round) => round[key].cpu)),
  }));
  const report = (name, { seconds, cpu }, rest = '') =>
    console.log(`${name.padEnd(27)} ${seconds.toFixed(2)} s (${cpu.toFixed(2)} s of CPU)${rest}`);
  const ratio = (one, other, key) => (one[key] / other[key]).toFixed(2);
  const times = (one, other) => `, ${ratio(one, other, 'seconds')} times (CPU: ${ratio(one, other, 'cpu')} times)`;
  console.log(
    `${FILES} files, "${command(1)}", ${availableParallelism()} cores, Node ${process.version}, median of ${rounds.length}`,
  );
  report('100 records, bare loop:', bare);
  report('100 records, empty cache:', cold, `${times(cold, bare)} the loop`);
  report('100 records, second run:', warm, `${times(warm, bare)} the loop`);

  if (Number(flags.large) > 0) {
    growTo(Number(flags.large));
    const large = gate(Number(flags.large));
    const memory = `peak memory ${large.megabytes.toFixed(0)} MB`;
    report(`${flags.large} records, second run:`, large, `${times(large, warm)} 100 records; ${memory}`);
  }
} finally {
  if (flags.keep) console.log(`Kept in ${base}`);
  else rmSync(base, { recursive: true, force: true });
}
