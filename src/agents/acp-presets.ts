// Any program that speaks the Agent Client Protocol, and two that proofhouse knows how to start.
import type { Driver } from './driver.ts';
import { shellArgv } from './supervise.ts';

const converse: Driver['converse'] = async (...args) => (await import('./acp.ts')).converse(...args);

export function acp(command: string): Driver {
  return {
    login: 'Log in with the agent itself, or give it a valid key.',
    limits: () => [
      'An ACP agent may report no cost, and may obey project files that proofhouse does not know to leave out of a copy.',
    ],
    launch: ({ settings }) => ({ argv: shellArgv(command, settings), env: {} }),
    converse,
  };
}

export const gemini: Driver = {
  needs: { program: 'gemini', from: '@google/gemini-cli' },
  login: 'Run `gemini` and log in, or set GEMINI_API_KEY to a valid key.',
  limits: () => ['Gemini CLI reports tokens and no cost, so --max-usd does not count its turns.'],
  launch: ({ settings }) => ({
    argv: [
      ['gemini', '--acp', '--skip-trust', '--approval-mode', 'yolo', '--allowed-mcp-server-names', 'proofhouse'],
      settings.model === undefined ? [] : ['--model', settings.model],
      settings.args,
    ].flat(),
    env: { GEMINI_SANDBOX: 'false' },
  }),
  // Its model is chosen by the flag above, not over the protocol.
  converse: (running, session, watch) =>
    converse(running, { ...session, settings: { ...session.settings, model: undefined } }, watch),
};

export const opencode: Driver = {
  needs: { program: 'opencode', from: 'opencode-ai' },
  login: "Run `opencode auth login`, or set a valid key for the model's provider.",
  limits: () => [
    'opencode reports its cost only when a turn ends, so --max-usd cannot stop a turn. Its tokens are those of its last request.',
  ],
  launch: ({ turn, settings }) => ({
    argv: ['opencode', 'acp', ...settings.args],
    env: {
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      ...(turn.copy && { OPENCODE_DISABLE_PROJECT_CONFIG: '1', OPENCODE_DISABLE_CLAUDE_CODE: '1' }),
    },
  }),
  converse,
};
