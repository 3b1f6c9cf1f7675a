// Where the known agent programs keep their settings, their logins and their earlier conversations.
import { join } from 'node:path';
import { userHome } from '../core/environment.ts';
import type { OwnFiles } from '../sandbox/agent-sandbox-mounts.ts';

function byProgram(env: NodeJS.ProcessEnv): Record<string, OwnFiles> {
  const folder = (variable: string, usual: string): string => env[variable] || join(userHome(), usual);
  const files = (dir: string, login: string, history: string[], more: string[] = []): OwnFiles => ({
    settings: [dir, ...more],
    logins: [join(dir, login)],
    history: history.map((name) => join(dir, name)),
  });
  const opencode = (variable: string, usual: string): string => join(folder(variable, usual), 'opencode');
  return {
    claude: files(
      folder('CLAUDE_CONFIG_DIR', '.claude'),
      '.credentials.json',
      ['projects', 'file-history', 'plans'],
      [join(userHome(), '.claude.json')],
    ),
    codex: files(folder('CODEX_HOME', '.codex'), 'auth.json', ['sessions', 'archived_sessions', 'memories']),
    gemini: files(join(folder('GEMINI_CLI_HOME', '.'), '.gemini'), 'oauth_creds.json', ['tmp', 'history']),
    opencode: files(
      opencode('XDG_DATA_HOME', '.local/share'),
      'auth.json',
      ['snapshot', 'storage'],
      [
        opencode('XDG_CONFIG_HOME', '.config'),
        opencode('XDG_STATE_HOME', '.local/state'),
        opencode('XDG_CACHE_HOME', '.cache'),
      ],
    ),
  };
}

/**
 * A command keeps the settings and login of each program that it names, so `cmd:codex exec` logs nobody out.
 * Every program's conversations are hidden from all, since the builder may be the one that the user is talking to.
 */
export function ownFiles(command: string, env: NodeJS.ProcessEnv): OwnFiles {
  const all = Object.entries(byProgram(env));
  const named = all.filter(([name]) => new RegExp(`\\b${name}\\b`).test(command));
  return {
    settings: named.flatMap(([, { settings }]) => settings),
    logins: named.flatMap(([, { logins }]) => logins),
    history: all.flatMap(([, { history }]) => history),
  };
}
