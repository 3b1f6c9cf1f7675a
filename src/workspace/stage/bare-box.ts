// What every box of a project shares. Nothing here depends on the version, so no probe can tell its arm by it.
import { dirname, join, relative, resolve } from 'node:path';
import type { Config } from '../../config/config.ts';
import { variablesOf } from '../../config/sections/runtime.ts';
import { userHome } from '../../core/environment.ts';
import { readIfPresent, statOf } from '../../core/files.ts';
import { packageFile } from '../../core/home.ts';
import { isWithin } from '../../core/paths.ts';
import type { Box } from '../../sandbox/box.ts';
import { behindProgram, lentTools } from '../../sandbox/lent-tools.ts';
import { searchPath } from '../../sandbox/programs.ts';
import { sandbox } from '../../sandbox/sandbox.ts';
import type { Workspace } from '../workspace.ts';

const FIRST_ON_PATH = ['.venv/bin', 'venv/bin', 'node_modules/.bin'];
/** Before it runs a script, each of these managers would download its own version, or the packages. `setup` lets it. */
export const OFFLINE: Record<string, string> = {
  npm_config_manage_package_manager_versions: 'false',
  pnpm_config_pm_on_fail: 'ignore',
  pnpm_config_verify_deps_before_run: 'false',
  YARN_ENABLE_NETWORK: '0',
  UV_NO_SYNC: '1',
  UV_OFFLINE: '1',
};

/** `env` stands in for the config's. */
export function bareBox(workspace: Workspace, env: Config['env'] = workspace.config.env): Box {
  const box = (workspace.machineBox ??= machineBox(workspace));
  const { PYTHONPATH, ...given } = variablesOf(env);
  return withPythonPath({ ...box, env: { ...box.env, ...given } }, PYTHONPATH?.split(':') ?? []);
}

/** A relative folder is added by its whole path too, so that a program started elsewhere finds it before a release. */
export function withPythonPath(box: Box, folders: string[]): Box {
  if (folders.length === 0) return box;
  // With no mounts, the project's path is the user's tree.
  const whole = sandbox().name === 'bubblewrap' ? folders.map((dir) => resolve(box.root, dir)) : [];
  const all = new Set([...(box.env.PYTHONPATH?.split(':') ?? []), ...folders, ...whole]);
  return { ...box, env: { ...box.env, PYTHONPATH: [...all].join(':') } };
}

function machineBox(workspace: Workspace): Box {
  const { root } = workspace;
  const found = sandbox();
  if (found.name === 'unconfined') {
    workspace.progress.warn(
      `Probes run unconfined, because ${found.reason}. They can reach your files and the network.\n${found.fix}`,
    );
  }
  warnOfOtherEnvironment(workspace);
  const tools = lentTools(root);
  const interpreters = ['.venv', 'venv'].flatMap((venv) => behindProgram(join(root, venv, 'bin/python'), root));
  const env = {
    ...tools.env,
    PATH: [...FIRST_ON_PATH.map((dir) => join(root, dir)), ...tools.path].join(':'),
    HOME: userHome(),
    TMPDIR: '/tmp',
    LANG: 'C.UTF-8',
    TZ: 'UTC',
    TERM: 'dumb',
    NO_COLOR: '1',
    // These outrank a version's .npmrc, which could otherwise make every script a no-op or preload code.
    npm_config_script_shell: scriptShell(root),
    npm_config_node_options: ' ',
    npm_config_if_present: 'false',
    npm_config_update_notifier: 'false',
    // From version 11, pnpm reads only its own names.
    pnpm_config_script_shell: scriptShell(root),
    pnpm_config_node_options: ' ',
    // npm warns of a setting that it does not know.
    ...Object.fromEntries(
      Object.entries(OFFLINE).filter(([name]) => !name.startsWith('npm_') || statOf(join(root, 'pnpm-lock.yaml'))),
    ),
  };
  const readOnly = [...tools.readOnly, ...interpreters];
  return {
    root,
    tree: { layers: [] },
    lent: [],
    readOnly,
    writable: [],
    absent: [],
    env,
    tools: packageFile('dist'),
    network: false,
  };
}

/** No folder of the project is on a probe's PATH but those above, and `python` may not silently become another. */
function warnOfOtherEnvironment({ root, progress }: Workspace): void {
  const active = searchPath().find((dir) => isWithin(dir, root) && statOf(join(dir, '../pyvenv.cfg')));
  const bin = active && relative(root, active);
  if (!bin || FIRST_ON_PATH.includes(bin)) return;
  progress.warn(
    `${bin} is on your PATH, but not on a probe's. Make the environment at .venv, or list ${dirname(bin)} under \`share\` and call ${bin}/python by its path.`,
  );
}

function scriptShell(root: string): string {
  const asksForBash = /^\s*script-shell\s*=\s*"?(\/usr)?(\/bin\/)?bash"?\s*$/m.test(
    readIfPresent(join(root, '.npmrc'))?.toString() ?? '',
  );
  return asksForBash ? 'bash' : '/bin/sh';
}
