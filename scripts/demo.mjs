// `npm start`: real loops on two examples, in a scratch folder, with no model and no key.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const checkout = fileURLToPath(new URL('..', import.meta.url));
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'proofhouse-demo-')));
const env = { ...process.env, PROOFHOUSE_HOME: join(scratch, 'home') };

function run(cwd, program, ...args) {
  const { status, error } = spawnSync(program, args, { cwd, env, stdio: ['ignore', 'inherit', 'inherit'] });
  if (status === 0) return;
  console.error(
    `\nThe demo stopped: ${program} ${error?.message ?? `exited with ${status}`}. Its files are in ${scratch}`,
  );
  process.exit(status ?? 1);
}

function proofhouse(cwd, ...args) {
  console.log(`\n$ proofhouse ${args.map((arg) => (arg.includes(' ') ? `"${arg}"` : arg)).join(' ')}\n`);
  run(cwd, process.execPath, join(checkout, 'dist/proofhouse.js'), ...args);
}

function repositoryOf(example, prepare) {
  const dir = join(scratch, example);
  cpSync(join(checkout, 'examples', example), dir, { recursive: true });
  prepare(dir);
  const settings = [
    'user.name=Demo',
    'user.email=demo@example.com',
    'commit.gpgsign=false',
    'core.hooksPath=/dev/null',
  ];
  const git = (...args) => run(dir, 'git', ...settings.flatMap((setting) => ['-c', setting]), ...args);
  git('init', '-q', '-b', 'main');
  git('add', '-A');
  git('commit', '-q', '-m', 'Start');
  return dir;
}

console.log('1. Code. A builder adds save() on top of json5 2.1.0, which has a real bug. The attacker has only a law.');
const code = repositoryOf('settings', (dir) => run(dir, 'npm', 'ci', '--silent', '--no-audit', '--no-fund'));
const contract = ['Add save() to the settings module', '--rounds', '3', '--stop', 'Saved settings load again'];
proofhouse(code, 'loop', ...contract, '--stop-check', 'npm test', '--builder', 'cmd:node builder.mjs', '--seed', '1');
proofhouse(code, 'gate');

console.log('\n2. A rule book. A search finds legal ways to capture it, and the amender closes each.');
const commons = repositoryOf('commons', (dir) => {
  // The example ships with what this loop writes, so go back to before it.
  for (const path of ['exploits', 'tests', 'reports', 'CHANGELOG.md', 'kernel/kernel-v0.2.yaml']) {
    rmSync(join(dir, path), { recursive: true, force: true });
  }
  const config = join(dir, 'proofhouse.yaml');
  writeFileSync(config, readFileSync(config, 'utf8').replace('kernel-v0.2.yaml', 'kernel-v0.1.yaml'));
});
const mandate = ['Close every legal capture', '--rounds', '3', '--stop', 'No tournament reaches an objective'];
proofhouse(commons, 'loop', ...mandate, '--kernel', 'kernel/kernel-v0.1.yaml');
proofhouse(commons, 'gate');

console.log(`
The files are in ${scratch}
  settings/exploits/                the proven defects
  settings/tests/regression/        their regression tests
  commons/kernel/kernel-v0.2.yaml   the amended rule book
  commons/CHANGELOG.md              each capture, and the article that closes it
  home/runs/                        each run's journal, briefs and signed receipt

To run this on your own project:
  npm install --global ${checkout.replace(/\/$/, '')}
  cd your-project && proofhouse init
  proofhouse loop "What to build" --rounds 3 --stop "What must be true" --agent claude`);
