import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { environment, userHome } from './environment.ts';
import { shellWord } from './text.ts';

/** proofhouse's folders outside the repository. Agents and probes see none of them. */
export interface Home {
  keys: string;
  runs: string;
  cache: string;
}

export function home(): Home {
  const env = environment();
  if (env.PROOFHOUSE_HOME) {
    const base = resolve(env.PROOFHOUSE_HOME);
    return { keys: join(base, 'keys'), runs: join(base, 'runs'), cache: join(base, 'cache') };
  }
  const mac = process.platform === 'darwin';
  const folder = (variable: string, linux: string, library: string): string =>
    join(env[variable] || join(userHome(), mac ? `Library/${library}` : linux), 'proofhouse');
  return {
    keys: join(folder('XDG_CONFIG_HOME', '.config', 'Application Support'), 'keys'),
    runs: join(folder('XDG_STATE_HOME', '.local/state', 'Application Support'), 'runs'),
    cache: folder('XDG_CACHE_HOME', '.cache', 'Caches'),
  };
}

/** A file that ships with proofhouse, such as `briefs/attack.md` or `dist/proofhouse.js`. */
export function packageFile(path: string): string {
  let dir = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(dir, 'package.json')) && dir !== dirname(dir)) dir = dirname(dir);
  return join(dir, path);
}

export function packageVersion(): string {
  return (JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as { version: string }).version;
}

/** This very proofhouse, for a shell that may have another PATH. */
export function ownCommandLine(): string {
  return [process.execPath, packageFile('dist/proofhouse.js')].map(shellWord).join(' ');
}
