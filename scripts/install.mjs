// Installs what a fresh clone lacks: the npm packages and, with --sandbox, bubblewrap.
import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

function run(command) {
  const { status } = spawnSync(command, { shell: true, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}
const has = (program) => spawnSync('sh', ['-c', `command -v ${program}`]).status === 0;

const installed = 'node_modules/.package-lock.json';
if (!existsSync(installed) || statSync(installed).mtimeMs < statSync('package-lock.json').mtimeMs) {
  run('npm ci --ignore-scripts --no-audit --no-fund --loglevel=error');
}

if (process.argv.includes('--sandbox') && process.platform === 'linux' && !has('bwrap')) {
  if (process.getuid() !== 0 || !has('apt-get')) {
    console.error(
      'The tests use the real sandbox. Install bubblewrap (sudo apt-get install bubblewrap) and run again.',
    );
    process.exit(1);
  }
  run('apt-get update -qq && apt-get install -y -qq bubblewrap');
}
