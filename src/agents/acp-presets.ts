// Any program that speaks the Agent Client Protocol, and two that proofhouse knows how to start.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { shellWord } from '../core/text.ts';
import type { OwnFiles } from '../exec/agent-sandbox-mounts.ts';
import type { Driver } from './driver.ts';

const converse: Driver['converse'] = async (...args) => (await import('./acp.ts')).converse(...args);

/** `acp:gemini --acp` is the same program as the preset, so it keeps the same files. */
export function acp(command: string): Driver {
  return {
    login: 'Log in with the agent itself, or give it a valid key.',
    limits: () => [
      'An ACP agent may report no cost, and may obey project files that proofhouse does not know to leave out of a copy.',
    ],
    launch({ settings, env }) {
      const [first, second] = [geminiFiles(env), opencodeFiles(env)];
      const both = (key: keyof OwnFiles): string[] => [...first[key], ...second[key]];
      return {
        argv: ['/bin/sh', '-c', [command, ...settings.args.map(shellWord)].join(' ')],
        env: {},
        own: { settings: both('settings'), logins: both('logins'), history: both('history') },
      };
    },
    converse,
  };
}

export const gemini: Driver = {
  needs: { program: 'gemini', from: '@google/gemini-cli' },
  login: 'Run `gemini` and log in, or set GEMINI_API_KEY to a valid key.',
  limits: () => ['Gemini CLI reports tokens and no cost, so --max-usd does not count its turns.'],
  launch: ({ settings, env }) => ({
    argv: [
      ['gemini', '--acp', '--skip-trust', '--approval-mode', 'yolo', '--allowed-mcp-server-names', 'proofhouse'],
      settings.model === undefined ? [] : ['--model', settings.model],
      settings.args,
    ].flat(),
    env: { GEMINI_SANDBOX: 'false' },
    own: geminiFiles(env),
  }),
  // Its model is chosen by the flag above, not over the protocol.
  converse: (running, session, watch) =>
    converse(running, { ...session, settings: { ...session.settings, model: undefined } }, watch),
};

export const opencode: Driver = {
  needs: { program: 'opencode', from: 'opencode-ai' },
  login: "Run `opencode auth login`, or set a valid key for the model's provider.",
  limits: () => ['opencode reports the cost of a whole turn, but the tokens of only its last request.'],
  launch: ({ turn, settings, env }) => ({
    argv: ['opencode', 'acp', ...settings.args],
    env: {
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      ...(turn.copy && { OPENCODE_DISABLE_PROJECT_CONFIG: '1', OPENCODE_DISABLE_CLAUDE_CODE: '1' }),
    },
    own: opencodeFiles(env),
  }),
  converse,
};

function geminiFiles(env: NodeJS.ProcessEnv): OwnFiles {
  const own = join(env.GEMINI_CLI_HOME || homedir(), '.gemini');
  return {
    settings: [own],
    logins: [join(own, 'oauth_creds.json')],
    history: [join(own, 'tmp'), join(own, 'history')],
  };
}

function opencodeFiles(env: NodeJS.ProcessEnv): OwnFiles {
  const folder = (variable: string, usual: string): string => join(env[variable] || join(homedir(), usual), 'opencode');
  const data = folder('XDG_DATA_HOME', '.local/share');
  const others = [folder('XDG_CONFIG_HOME', '.config'), folder('XDG_STATE_HOME', '.local/state')];
  return {
    settings: [data, ...others, folder('XDG_CACHE_HOME', '.cache')],
    logins: [join(data, 'auth.json')],
    history: [join(data, 'snapshot'), join(data, 'storage')],
  };
}
