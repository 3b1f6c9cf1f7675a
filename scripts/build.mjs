// Bundles the CLI, the library and each helper program (src/**/NAME.entry.ts) into dist/.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

// Nearly every command loads these, and bundling them halves start-up.
const inlined = new Set(['commander', 'zod', 'yaml', 'picomatch', 'fastest-levenshtein']);
const shared = {
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  outdir: 'dist',
  logLevel: 'warning',
  external: Object.keys(dependencies).filter((name) => !inlined.has(name)),
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
};
// `cli` is the command line as a function, which the tests call without starting a process.
const entryPoints = { proofhouse: 'src/cli/main.ts', index: 'src/index.ts', cli: 'src/cli/run.ts' };
const named = (ending) =>
  readdirSync('src', { recursive: true })
    .filter((file) => file.endsWith(ending))
    .map((file) => ({ in: join('src', file), out: basename(file, ending) }));

rmSync('dist', { recursive: true, force: true });
await Promise.all([
  build({ ...shared, splitting: true, entryPoints }),
  // Helper programs run inside sandboxes, so each is one file that needs no chunk and no package beside it.
  build({ ...shared, entryPoints: named('.entry.ts'), external: [] }),
  // A script is evaluated inside a project's test runner, which may load no module of ours.
  build({ ...shared, entryPoints: named('.script.ts'), format: 'iife', banner: {} }),
]);
cpSync('src/fuzz/python', 'dist/python', { recursive: true, filter: (path) => !path.endsWith('__pycache__') });
chmodSync('dist/proofhouse.js', 0o755);

if (process.argv.includes('--types')) {
  const flags = [
    '--declaration',
    '--emitDeclarationOnly',
    '--noCheck',
    '--incremental',
    'false',
    '--tsBuildInfoFile',
    'null',
  ];
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', ...flags, '--outDir', 'dist/types'], {
    stdio: ['ignore', 2, 2],
  });
}
