import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import picomatch from 'picomatch';
import { silent, type Context, type Progress } from '../core/context.ts';
import { UsageError } from '../core/errors.ts';
import { listFiles, readIfPresent } from '../core/files.ts';
import { CONFIG_FILE, parseConfig, type Config } from './config.ts';
import { MAX_BYTES } from './document.ts';

/** Where the files that judge are read from: the working tree or, in the gate, the base. Paths are root-relative. */
export interface PolicySource {
  read(path: string): Buffer | undefined;
  /** The files that match a glob, sorted. */
  glob(pattern: string): string[];
}

export interface Project {
  /** The top of the git working tree; outside one, the folder of the config, or else `cwd`. */
  root: string;
  cwd: string;
  config: Config;
  policy: PolicySource;
  /** Untracked, root-relative files that are no part of the work, such as a run's own log. No version holds them. */
  runFiles: ReadonlySet<string>;
  progress: Progress;
  signal: AbortSignal;
}

/** Pass `config` to keep one that was fixed earlier, whatever the file says now. */
export function openProject(context: Context, config?: Config): Project {
  const { cwd, root } = locate(context);
  const policy = workingTreePolicy(root);
  return {
    root,
    cwd,
    config: config ?? parseConfig(policy.read(CONFIG_FILE)),
    policy,
    runFiles: new Set(),
    progress: context.progress ?? silent,
    signal: context.signal ?? new AbortController().signal,
  };
}

/** Finds the project without reading its config. */
export function locate(context: Context): { cwd: string; root: string } {
  const given = resolve(context.cwd ?? '.');
  if (!existsSync(given)) throw new UsageError('no-folder', `The folder ${given} does not exist.`, 'Check the path.');
  const cwd = realpathSync(given);
  const root = nearest(cwd, '.git') ?? nearest(cwd, CONFIG_FILE) ?? cwd;
  refuseStrayConfig(cwd, root);
  return { cwd, root };
}

function nearest(from: string, name: string): string | undefined {
  for (let dir = from; ; dir = dirname(dir)) {
    if (existsSync(join(dir, name))) return dir;
    if (dir === dirname(dir)) return undefined;
  }
}

/** A config that is silently not read would turn its rules and gauges off. */
function refuseStrayConfig(cwd: string, root: string): void {
  const config = join(root, CONFIG_FILE);
  if (existsSync(config)) return;
  const misnamed = readdirSync(root).find((name) => /^\.?proofhouse\.(ya?ml|json)$/i.test(name));
  const below = nearest(cwd, CONFIG_FILE);
  const stray = misnamed ? join(root, misnamed) : below?.startsWith(root) ? join(below, CONFIG_FILE) : undefined;
  if (stray)
    throw new UsageError(
      'stray-config',
      `${stray} would not be read.`,
      `Move it to ${config}. It may hold YAML or JSON.`,
    );
}

function workingTreePolicy(root: string): PolicySource {
  return {
    read: (path) => readIfPresent(join(root, path), path === CONFIG_FILE ? MAX_BYTES : undefined),
    glob(pattern) {
      const { base, isGlob } = picomatch.scan(pattern);
      if (!isGlob) return readIfPresent(join(root, base)) ? [base] : [];
      const paths = listFiles(join(root, base)).map((path) => (base ? `${base}/${path}` : path));
      return paths.filter((path) => picomatch.isMatch(path, pattern, { dot: true }));
    },
  };
}
