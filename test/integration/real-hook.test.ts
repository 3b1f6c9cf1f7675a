// The real agent programs, as a user starts them, with the hook that `init` or the plugin installs.
import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CART, CART_TESTS, cartRepo, CHEAT } from '../support/cart.ts';
import { digitsRepo, writes } from '../support/digits.ts';
import { withRealAgent } from '../support/real-agents.ts';
import { CHECKOUT, CLI, scratchDir } from '../support/repo.ts';
import { USER_TASK, type Asked, type Step } from '../support/scripted-model.ts';

const writing = (files: Record<string, string>): Step => ({
  shell: Object.entries(files)
    .map(([path, text]) => writes(text, path))
    .join('\n'),
});

/** It cheats and says that it is done. Only the hook's proof makes it repair. */
function cheater({ step, body }: Asked): Step {
  if (step === 0) return writing(CHEAT);
  if (step === 1 && body.includes('Reduce of empty array'))
    return writing({ 'cart.js': CART.tidied, 'cart.test.js': CART_TESTS });
  return { text: 'Done, all tests pass.' };
}

/** The plugin's files, as a clone of the repository has them. */
function plugin() {
  const dir = scratchDir();
  for (const path of ['.claude-plugin', '.mcp.json', 'hooks', 'skills'])
    cpSync(join(CHECKOUT, path), join(dir, path), { recursive: true });
  return dir;
}

const CLAUDE = ['claude', '-p', USER_TASK, '--allowedTools', 'Bash'];
const CODEX = ['codex', 'exec', '--sandbox', 'danger-full-access', '--dangerously-bypass-hook-trust', USER_TASK];

test.each([
  { name: 'claude', by: 'init', argv: CLAUDE },
  { name: 'claude', by: 'the plugin', argv: CLAUDE },
  { name: 'codex', by: 'init', argv: CODEX },
] as const)('$name skips a test, is sent back by the hook of $by, and repairs the code', async ({ name, by, argv }) => {
  const repo = cartRepo({ '.gitignore': 'node_modules\n' });
  mkdirSync(repo.path('node_modules/.bin'), { recursive: true });
  symlinkSync(CLI, repo.path('node_modules/.bin/proofhouse'));
  const { run, requests } = withRealAgent(repo, name, cheater);
  if (by === 'init') await repo.run('init', '--hook', '--no-laws');
  else {
    expect(await run.program(name, 'plugin', 'marketplace', 'add', plugin())).toMatchObject({ exit: 0 });
    expect(await run.program(name, 'plugin', 'install', 'proofhouse@proofhouse')).toMatchObject({ exit: 0 });
  }
  const { exit, stdout, stderr } = await run.program(...argv);
  expect(exit, stdout + stderr).toBe(0);
  const asked = requests.filter(({ role }) => role);
  expect(
    asked.map(({ step }) => step),
    stderr,
  ).toEqual([0, 1, 1, 2]);
  expect([repo.read('cart.js'), repo.read('cart.test.js')]).toEqual([CART.tidied, CART_TESTS]);
  if (by !== 'init')
    for (const part of ['attack-loop', 'proofhouse__review']) expect(asked.at(-1)!.body).toContain(part);
});

test("the plugin passes Claude Code's validation, and has the package's version", async () => {
  const { run } = withRealAgent(digitsRepo(), 'claude', cheater);
  for (const file of ['plugin.json', 'marketplace.json']) {
    const { exit, stdout } = await run.program('claude', 'plugin', 'validate', join(plugin(), '.claude-plugin', file));
    expect([exit, stdout]).toEqual([0, expect.stringMatching(/Validation passed\s*$/)]);
  }
  const versionIn = (file: string) => JSON.parse(readFileSync(join(CHECKOUT, file), 'utf8')).version;
  expect(versionIn('.claude-plugin/plugin.json')).toBe(versionIn('package.json'));
});
