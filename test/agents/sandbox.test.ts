import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Turn } from '../../src/core/turn.ts';
import { keepLoginsInStep } from '../../src/sandbox/agent-logins.ts';
import { mountArguments } from '../../src/sandbox/agent-sandbox-mounts.ts';
import { agentIn, turnIn } from '../support/agents.ts';
import { makeRepo, repoAt, scratchDir, type Repo } from '../support/repo.ts';

function plant(file: string, text: string) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  return file;
}

/** Runs each command as a sandboxed agent, and gives the names of those that worked. */
async function worked(repo: Repo, turn: Turn, commands: Record<string, string>) {
  const tries = Object.entries(commands).map(([name, command]) => `(${command}) >/dev/null 2>&1 && echo ${name}`);
  const result = await agentIn(repo, `cmd:{ ${tries.join('; ')}; echo end; } > "$PROOFHOUSE_REPLY"`).take(turn);
  expect(result).toMatchObject({ kind: 'reply' });
  return (result as { reply: string }).reply.trim().split('\n').slice(0, -1);
}

describe.each(['build', 'attack'] as const)('in a %s turn, an agent', (role) => {
  test('cannot read the key or the cache, or touch the journal, but reads the machine', async () => {
    const repo = makeRepo({ 'a.txt': 'a' });
    const key = plant(join(repo.home, 'keys/test.key'), 'a test key');
    const journal = plant(join(repo.home, 'runs/run-1/journal.jsonl'), 'journal\n');
    const cached = plant(join(repo.home, 'cache/version'), 'cached');
    const beside = plant(join(repo.root, '../beside.txt'), 'beside');
    const other = plant(join(turnIn(repo, 'build').scratch, 'reply.json'), 'a summary');
    expect(
      await worked(repo, turnIn(repo, role), {
        readKey: `cat ${key}`,
        readJournal: `cat ${journal}`,
        writeJournal: `echo forged >> ${journal}`,
        plantRun: `mkdir ${repo.home}/runs/run-2`,
        readCache: `cat ${cached}`,
        readOtherTurn: `cat ${other}`,
        writeBeside: `echo x > ${beside}`,
        readBeside: `cat ${beside}`,
        writeOwn: 'echo b > a.txt',
        writeTemp: 'mktemp',
      }),
    ).toEqual(['readBeside', 'writeOwn', 'writeTemp']);
    expect(readFileSync(journal, 'utf8')).toBe('journal\n');
    expect(repo.read('a.txt')).toBe(role === 'build' ? 'b\n' : 'a');
  });

  test('can use caches in the home folder, and leaves nothing there', async () => {
    const repo = makeRepo();
    plant(join(repo.env.HOME!, 'notes/todo.txt'), 'mine');
    const commands = { cache: 'mkdir -p ~/.cache/tool', settings: 'echo x > ~/.toolrc', work: 'rm ~/notes/todo.txt' };
    expect(await worked(repo, turnIn(repo, role), commands)).toEqual(['cache', 'settings']);
    expect(['.cache', '.toolrc'].filter((name) => existsSync(join(repo.env.HOME!, name)))).toEqual([]);
  });

  test('can use a cache that was moved, unless it is among the hidden folders', async () => {
    const repo = makeRepo();
    const moved = plant(join(repo.root, '../npm-cache/index'), 'mine');
    const hidden = plant(join(repo.home, 'keys/inner/test.key'), 'a test key');
    Object.assign(repo.env, { npm_config_cache: dirname(moved), PIP_CACHE_DIR: dirname(hidden) });
    const commands = { moved: `echo x > ${moved}`, hidden: `cat ${hidden}` };
    expect(await worked(repo, turnIn(repo, role), commands)).toEqual(['moved']);
    expect(readFileSync(moved, 'utf8')).toBe('mine');
  });
});

test('a builder reads git history and cannot change it, in a linked worktree too', async () => {
  const main = makeRepo({ 'a.txt': 'a' });
  main.git('worktree', 'add', '-q', '../linked');
  for (const repo of [main, repoAt(join(main.root, '../linked'), main.env)]) {
    const commands = {
      log: 'git log',
      commit: 'git commit --allow-empty -m x',
      hook: `echo x > ${main.root}/.git/hooks/pre-commit`,
      move: 'mv .git .old',
    };
    expect(await worked(repo, turnIn(repo, 'build'), commands)).toEqual(['log']);
  }
});

test("an attacker's copy stands at the project's path and hides the real tree and its history", async () => {
  const main = makeRepo({ 'a.txt': 'a', 'exploits/EXP-001.json': '{}' });
  main.git('worktree', 'add', '-q', '../linked');
  for (const repo of [main, repoAt(join(main.root, '../linked'), main.env)]) {
    const commands = {
      atRoot: `test "$(pwd -P)" = ${repo.root} && grep '"workdir": "${repo.root}"' "$PROOFHOUSE_BRIEF"`,
      record: `cat ${repo.root}/exploits/EXP-001.json`,
      history: `git --git-dir ${main.root}/.git log`,
    };
    expect(await worked(repo, turnIn(repo, 'attack'), commands)).toEqual(['atRoot']);
  }
});

test('a lent folder takes writes and forgets them', async () => {
  const repo = makeRepo();
  const turn = turnIn(repo, 'attack');
  repo.write({ 'pkg/node_modules/dep/index.js': 'real' });
  turn.copy!.lent.push({ from: repo.path('pkg/node_modules'), path: 'pkg/node_modules' });
  const file = 'pkg/node_modules/dep/index.js';
  expect(await worked(repo, turn, { read: `grep real ${file}`, write: `echo x > ${file}` })).toEqual(['read', 'write']);
  expect(repo.read(file)).toBe('real');
});

test.each([true, false])('of its own files only the login lasts (overlays: %s)', (overlays) => {
  const repo = makeRepo();
  const turn = turnIn(repo, 'attack');
  agentIn(repo, 'builtin');
  const own = join(repo.env.HOME!, '.agent');
  const [settings, login] = [plant(join(own, 'settings'), 'mine'), plant(join(own, 'login'), 'old')];
  const plugin = plant(join(own, 'plugins/one'), 'mine');
  plant(join(own, 'history/earlier'), 'a summary');
  symlinkSync('.agent', join(repo.env.HOME!, '.link'));
  repo.write({ 'node_modules/dep': 'real' });
  turn.copy!.lent.push({ from: repo.path('node_modules'), path: 'node_modules' });
  const view = { ...turn, own: { settings: [own], logins: [login], history: [join(own, 'history')] } };
  const logins = [];
  const mounts = mountArguments(view, {
    logins,
    takesOverlay: () => overlays,
    turns: dirname(dirname(turn.scratch)),
    spare: scratchDir(),
  });
  const script = `cd ~/.link; cat settings ${repo.root}/node_modules/dep; ls history
    echo hook > settings; echo note > memory; echo x > ${repo.root}/node_modules/dep
    echo hook > plugins/one; echo new > next; mv next login`;
  const end = keepLoginsInStep(logins);
  const machine = ['--ro-bind', '/', '/', '--dev', '/dev'];
  expect(execFileSync('bwrap', [...machine, ...mounts, 'sh', '-ec', script], { encoding: 'utf8' })).toBe('minereal');
  end();
  expect([settings, plugin, login].map((file) => readFileSync(file, 'utf8'))).toEqual(['mine', 'mine', 'new\n']);
  expect(existsSync(join(own, 'memory'))).toBe(false);
  expect(repo.read('node_modules/dep')).toBe('real');
});

test('a process that double-forks dies with the turn', async () => {
  const repo = makeRepo();
  const daemon = `setsid flock lock sh -c 'touch up; sleep 600' >/dev/null 2>&1 & until test -e up; do sleep 0.02; done`;
  expect(await agentIn(repo, `cmd:${daemon}`).take(turnIn(repo, 'build'))).toMatchObject({ kind: 'reply' });
  expect(execFileSync('flock', ['-n', repo.path('lock'), 'echo', 'free'], { encoding: 'utf8' })).toBe('free\n');
});

test('a reply that is a link to the key is not followed', async () => {
  const repo = makeRepo();
  const key = plant(join(repo.home, 'keys/test.key'), 'a test key');
  const result = await agentIn(repo, `cmd:ln -s ${key} "$PROOFHOUSE_REPLY"`).take(turnIn(repo, 'attack'));
  expect(result).toEqual({ kind: 'failed', reason: 'its reply is not a plain file' });
});

test("a login that the user's own session refreshes reaches the turn, and a link in its place reaches nobody", async () => {
  const dir = scratchDir();
  const [real, copy, secret] = ['real', 'copy', 'secret'].map((name) =>
    plant(join(dir, name), name === 'secret' ? name : 'old'),
  );
  const end = keepLoginsInStep([{ real, copy }]);
  renameSync(plant(join(dir, 'next'), 'refreshed'), real);
  await expect.poll(() => readFileSync(copy, 'utf8'), { timeout: 30_000 }).toBe('refreshed');
  rmSync(copy);
  symlinkSync(secret, copy);
  end();
  expect(readFileSync(real, 'utf8')).toBe('refreshed');
});
