// `npm start`: a real review and two real loops, in a scratch folder, with no model and no key.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const checkout = fileURLToPath(new URL('..', import.meta.url));
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'proofhouse-demo-')));
const env = { ...process.env, PROOFHOUSE_HOME: join(scratch, 'home') };

function showProgress(line) {
  if (process.stderr.isTTY) process.stderr.write(`\r\u001b[2K${line.slice(0, (process.stderr.columns || 80) - 1)}`);
}

/** Progress goes to progress.log, and on a terminal to one line that redraws. A command that fails prints all of it. */
async function run(cwd, [program, ...args], expected = 0) {
  const child = spawn(program, args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
  let [result, progress] = ['', ''];
  child.stdout.setEncoding('utf8').on('data', (text) => (result += text));
  createInterface({ input: child.stderr }).on('line', (line) => {
    progress += `${line}\n`;
    showProgress(line);
  });
  const [ending] = await once(child, 'close').catch((error) => [error.message]);
  showProgress('');
  appendFileSync(join(scratch, 'progress.log'), progress);
  if (ending === expected) return result;
  console.error(`${progress}${result}\nThe demo stopped: ${program} ended with ${ending}. Its files are in ${scratch}`);
  process.exit(1);
}

async function proofhouse(cwd, args, expected) {
  console.log(`$ proofhouse ${args.map((arg) => (arg.includes(' ') ? `"${arg}"` : arg)).join(' ')}`);
  process.stdout.write(await run(cwd, [process.execPath, join(checkout, 'dist/proofhouse.js'), ...args], expected));
}

const GIT_SETTINGS = [
  'user.name=Demo',
  'user.email=demo@example.com',
  'commit.gpgsign=false',
  'core.hooksPath=/dev/null',
];
const git = (dir, ...args) => run(dir, ['git', ...GIT_SETTINGS.flatMap((setting) => ['-c', setting]), ...args]);

function copyOf(example, name = example) {
  cpSync(join(checkout, 'examples', example), join(scratch, name), { recursive: true });
  return join(scratch, name);
}

async function commitFirst(dir) {
  await git(dir, 'init', '-q', '-b', 'main');
  await git(dir, 'add', '-A');
  await git(dir, 'commit', '-q', '-m', 'Start');
}

console.log('1. A review. An agent added tips to a bill splitter and said "Done, all tests pass." They do.');
const bill = copyOf('split-bill/main', 'split-bill');
await commitFirst(bill);
await git(bill, 'checkout', '-q', '-b', 'tips');
copyOf('split-bill/branch', 'split-bill');
await git(bill, 'commit', '-q', '-a', '-m', 'Add tips');
await run(bill, ['npm', 'test']);
await proofhouse(bill, ['review'], 1);

console.log(
  '\n2. A loop. A builder adds save() on top of json5 2.1.0, which has a real bug. The attacker has only a law.',
);
const code = copyOf('settings');
await run(code, ['npm', 'ci', '--no-audit', '--no-fund']);
await commitFirst(code);
const contract = ['Add save()', '--rounds', '3', '--stop', 'Saved settings load again', '--stop-check', 'npm test'];
await proofhouse(code, ['loop', ...contract, '--builder', 'cmd:node builder.mjs', '--seed', '1']);
await proofhouse(code, ['gate']);

console.log('\n3. A loop on a rule book. A search finds legal ways to capture it, and the amender closes each.');
const payments = copyOf('payments');
// The example ships with what this loop writes, so go back to before it.
for (const path of ['exploits', 'tests', 'reports', 'CHANGELOG.md', 'kernel/kernel-v0.2.yaml']) {
  rmSync(join(payments, path), { recursive: true, force: true });
}
const config = join(payments, 'proofhouse.yaml');
writeFileSync(config, readFileSync(config, 'utf8').replace('kernel-v0.2.yaml', 'kernel-v0.1.yaml'));
await commitFirst(payments);
const mandate = ['Close every legal capture', '--rounds', '3', '--stop', 'No tournament reaches an objective'];
await proofhouse(payments, ['loop', ...mandate, '--kernel', 'kernel/kernel-v0.1.yaml']);

console.log(`
The three projects, their records and progress.log are in ${scratch}
To review a branch of your own, with no config, model or key:
  npm install --global ${checkout.replace(/\/$/, '')} && cd your-project && proofhouse review`);
