// The real agent programs at pinned versions, each set up as a user would set it up for another model service.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { isolate, MODEL_URL } from './isolated.ts';
import type { Repo } from './repo.ts';
import { scriptedModel, type Asked, type Step } from './scripted-model.ts';

const KEY = 'a-dummy-key';

export const PROGRAMS = {
  claude: {
    package: '@anthropic-ai/claude-code@2.1.358',
    file: `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
    model: 'claude-sonnet-4-5',
    env: {
      ANTHROPIC_BASE_URL: MODEL_URL,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_TELEMETRY: '1',
      CLAUDE_CODE_MAX_RETRIES: '0',
    },
    files: () => ({ '.claude/settings.json': JSON.stringify({ model: 'claude-sonnet-4-5' }) }),
  },
  codex: {
    package: '@openai/codex@0.177.3',
    file: '.bin/codex',
    model: 'scripted',
    env: { MODEL_KEY: KEY },
    files: (root: string) => ({
      '.codex/config.toml': `model = "scripted"
        model_provider = "m"
        check_for_update_on_startup = false
        analytics.enabled = false
        feedback.enabled = false
        features = { plugins = false, apps = false }
        projects."${root}".trust_level = "trusted"
        [model_providers.m]
        name = "m"
        base_url = "${MODEL_URL}/v1"
        env_key = "MODEL_KEY"
        wire_api = "responses"
        request_max_retries = 0
        stream_max_retries = 0`,
    }),
  },
  gemini: {
    package: '@google/gemini-cli@0.72.0',
    file: '.bin/gemini',
    model: 'gemini-2.5-pro',
    env: { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: MODEL_URL },
    files: (root: string) => ({
      '.gemini/trustedFolders.json': JSON.stringify({ [root]: 'TRUST_FOLDER' }),
      '.gemini/settings.json': JSON.stringify({
        model: { name: 'gemini-2.5-pro' },
        security: { auth: { selectedType: 'gemini-api-key' } },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 1 },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
      }),
    }),
  },
  opencode: {
    package: 'opencode-ai@1.19.5',
    file: `opencode-linux-${process.arch}/bin/opencode`,
    model: 'scripted',
    env: Object.fromEntries(
      ['MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD'].map((name) => [`OPENCODE_DISABLE_${name}`, '1']),
    ),
    files: () => ({
      '.config/opencode/opencode.json': JSON.stringify({
        model: 'm/scripted',
        provider: {
          m: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${MODEL_URL}/v1`, apiKey: KEY },
            models: {
              scripted: { cost: { input: 3, output: 15 }, limit: { context: 200_000, output: 8000 } },
              chosen: {},
            },
          },
        },
      }),
    }),
  },
};

export type Program = keyof typeof PROGRAMS;
export const NAMES = Object.keys(PROGRAMS) as Program[];

/**
 * Installs a program outside the checkout, once for each version.
 * No install script runs: opencode's would start it with this machine's environment and network.
 */
function install(name: Program) {
  const cache = process.env.PROOFHOUSE_CI_AGENTS ?? join(homedir(), '.cache/proofhouse-ci-agents');
  const dir = join(cache, PROGRAMS[name].package.replace(/.*\//, ''));
  if (!existsSync(join(dir, 'installed'))) {
    mkdirSync(dir, { recursive: true });
    writeFileSync(join(dir, 'package.json'), '{}');
    const flags = ['--no-audit', '--no-fund', '--ignore-scripts'];
    execFileSync('npm', ['install', ...flags, PROGRAMS[name].package], { cwd: dir, stdio: 'pipe' });
    writeFileSync(join(dir, 'installed'), '');
  }
  return join(dir, 'node_modules', PROGRAMS[name].file);
}

export function withRealAgent(repo: Repo, name: Program, script: (asked: Asked) => Step) {
  for (const [path, text] of Object.entries(PROGRAMS[name].files(repo.root))) {
    mkdirSync(dirname(join(repo.env.HOME!, path)), { recursive: true });
    writeFileSync(join(repo.env.HOME!, path), text);
  }
  const { socket, run } = isolate(repo, { [name]: install(name) }, PROGRAMS[name].env);
  return { run, requests: scriptedModel(socket, script) };
}
