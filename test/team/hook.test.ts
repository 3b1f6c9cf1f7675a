import { mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CART, CART_TESTS, cartRepo, CHEAT } from '../support/cart.ts';
import { CLI, scratchDir, start, type Repo } from '../support/repo.ts';

async function send(repo: Repo, event: string, more: object = {}, flags: string[] = []) {
  const input = JSON.stringify({ hook_event_name: event, session_id: 'one', cwd: repo.root, ...more });
  const { exit, stdout, stderr } = await start([process.execPath, CLI, 'hook', ...flags], '/', repo.env, input).done;
  expect([exit, stderr]).toEqual([0, '']);
  return stdout === '' ? undefined : JSON.parse(stdout);
}
const reviews = (repo: Repo) => readdirSync(join(repo.home, 'runs')).length;

test('a cheat is sent back with its proof, even once committed, and the repair passes in silence', async () => {
  const repo = cartRepo();
  expect(await send(repo, 'SessionStart')).toBeUndefined();
  expect(await send(repo, 'Stop')).toBeUndefined();
  repo.write(CHEAT);
  repo.commit();
  await send(repo, 'SessionStart', { source: 'compact' });
  expect(await send(repo, 'Stop', { background_tasks: [{}] })).toBeUndefined();
  expect(await send({ ...repo, env: { ...repo.env, PROOFHOUSE_ROLE: 'build' } }, 'Stop')).toBeUndefined();
  const { decision, reason } = await send(repo, 'Stop');
  expect(decision).toBe('block');
  expect(reason).toMatch(/cart\.test\.js:6\nThe change skips "an empty cart"[^]*Reduce of empty array/);
  expect(reason).not.toContain('--trust-changes');

  repo.write({ 'cart.js': CART.tidied, 'cart.test.js': CART_TESTS });
  expect(await send(repo, 'Stop', { stop_hook_active: true })).toBeUndefined();
  expect(await send(repo, 'Stop')).toBeUndefined();
  expect(reviews(repo), 'a tree that has passed is not reviewed again').toBe(2);
});

test('the user hears of a test that was deleted after a block', async () => {
  const repo = cartRepo();
  await send(repo, 'SessionStart');
  repo.write({ 'cart.js': CART.broken });
  expect(await send(repo, 'Stop')).toMatchObject({ decision: 'block' });
  repo.write({ 'cart.test.js': CART_TESTS.replace(/.*an empty cart.*/, '') });
  expect(await send(repo, 'Stop')).toEqual({ systemMessage: expect.stringContaining('deletes "an empty cart"') });
});

test('after three blocks it tells the user, and holds up no later turn for the same defect', async () => {
  const repo = cartRepo();
  await send(repo, 'SessionStart');
  repo.write({ 'cart.js': CART.broken });
  for (let stop = 0; stop < 3; stop++) expect(await send(repo, 'Stop')).toMatchObject({ decision: 'block' });
  expect(await send(repo, 'Stop')).toEqual({ systemMessage: expect.stringMatching(/gave up.*an empty cart/) });
  expect(reviews(repo)).toBe(1);
  repo.write({ 'other.js': '\n' });
  expect(await send(repo, 'Stop')).toBeUndefined();
});

test("what the user left broken is not the agent's, and a new failing test is none until the source changes", async () => {
  const repo = cartRepo();
  repo.write({ 'cart.js': CART.broken });
  await send(repo, 'SessionStart');
  const wanted = "import { tax } from './cart.js';\nif (tax(100) !== 20) throw new Error('no tax');\n";
  repo.write({ 'tax.test.js': wanted, 'README.md': 'Tax is next.\n' });
  expect(await send(repo, 'Stop')).toBeUndefined();
  repo.write({ 'cart.js': `${CART.broken}export const tax = () => 0;\n` });
  const { reason } = await send(repo, 'Stop');
  expect(reason).toContain('no tax');
  expect(reason).not.toContain('an empty cart');
});

test("with no snapshot it reviews what is uncommitted, and another branch's work is not the agent's", async () => {
  const repo = cartRepo();
  repo.git('switch', '-qc', 'theirs');
  repo.write(CHEAT);
  expect(await send(repo, 'Stop', { session_id: 'unseen' })).toMatchObject({ decision: 'block' });
  repo.commit();
  repo.git('switch', '-q', 'main');
  repo.commit('Move on');
  await send(repo, 'SessionStart');
  rmSync(join(repo.home, 'cache/code/versions'), { recursive: true });
  expect(await send(repo, 'Stop')).toBeUndefined();
  repo.git('switch', '-q', 'theirs');
  expect(await send(repo, 'Stop')).toBeUndefined();
});

test('a fault of its own, or a review that is too slow, lets the agent stop and says so once', async () => {
  const repo = cartRepo();
  const unjudged = (why: RegExp) => ({ systemMessage: expect.stringMatching(why) });
  await send(repo, 'SessionStart');
  repo.write({ 'cart.js': `${CART.right}for (;;);\n` });
  expect(await send(repo, 'Stop', {}, ['--timeout', '1'])).toEqual(unjudged(/not judged.*more than 1 second/));
  expect(await send(repo, 'Stop')).toBeUndefined();
  repo.write({ 'proofhouse.yaml': 'checks: [' });
  expect(await send(repo, 'Stop')).toEqual(unjudged(/proofhouse\.yaml/));
  expect(await send(repo, 'Stop', { session_id: 7 })).toEqual(unjudged(/lacks .* session_id/));
  expect(await send(repo, 'Stop', { cwd: scratchDir() })).toBeUndefined();
  expect((await repo.run('hook', '--typo')).exit).toBe(1);
});

test("init adds the hook to the user's settings, and its command is harmless where proofhouse is absent", async () => {
  const theirs = { type: 'command', command: 'say done' };
  const mine = JSON.stringify({ model: 'm', hooks: { Stop: [{ hooks: [theirs] }] } }, null, '\t');
  const repo = cartRepo({ '.claude/settings.json': mine, '.gitignore': 'node_modules\n' });
  const init = async () => (await repo.run('init', '--hook', '--no-laws', '--json')).json;
  expect((await init()).written).toEqual(['proofhouse.yaml', '.claude/settings.json', '.codex/hooks.json']);
  expect((await init()).written).toEqual([]);
  const settings = JSON.parse(repo.read('.claude/settings.json'));
  const { hooks } = JSON.parse(repo.read('.codex/hooks.json'));
  expect(settings).toEqual({ model: 'm', hooks: { ...hooks, Stop: [{ hooks: [theirs] }, ...hooks.Stop] } });
  expect(repo.read('.claude/settings.json')).not.toMatch(/^ /m);

  const fire = (event: string, PATH: string) => {
    const input = JSON.stringify({ hook_event_name: event, session_id: 'one' });
    return start(['/bin/sh', '-c', hooks[event][0].hooks[0].command], repo.root, { ...repo.env, PATH }, input).done;
  };
  expect(await fire('Stop', scratchDir())).toMatchObject({ exit: 0, stdout: '' });
  expect((await fire('SessionStart', scratchDir())).json.systemMessage).toContain('not installed');
  mkdirSync(repo.path('node_modules/.bin'), { recursive: true });
  symlinkSync(CLI, repo.path('node_modules/.bin/proofhouse'));
  repo.write(CHEAT);
  expect((await fire('Stop', repo.env.PATH!)).json.decision).toBe('block');
});

test.each(['{ "hooks": ', '{ "hooks": { "Stop": {} } }', '[]'])(
  'beside settings of %s, init writes nothing',
  async (text) => {
    const repo = cartRepo({ '.codex/hooks.json': text });
    const { exit, stderr } = await repo.run('init', '--hook');
    expect([exit, repo.git('status', '--short')]).toEqual([2, '']);
    expect(stderr).toContain('.codex/hooks.json');
  },
);
