// A small project with one bug, and scripted agents to loop over it.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { listFiles } from '../../src/core/files.ts';
import { makeRepo, scratchDir, type Repo } from './repo.ts';

const HALVE = 'echo $(( $1 / 2 ))\n';
const REFUSE_WORDS = 'case $1 in *[!0-9]*) echo "not a number: $1" >&2; exit 2;; esac\n';
const REFUSE_ODD = '[ $(( $1 % 2 )) = 0 ] || { echo "odd: $1" >&2; exit 2; }\n';

/** Versions of `half.sh`, which must refuse words and odd numbers. */
export const programs = {
  buggy: HALVE,
  refusesWords: REFUSE_WORDS + HALVE,
  refusesOdd: REFUSE_ODD + HALVE,
  correct: REFUSE_WORDS + REFUSE_ODD + HALVE,
};

const probe = (hypothesis: string, category: string, run: string, expected: object) => ({
  hypothesis,
  category,
  rule: 'stop',
  steps: [{ run, expect: expected }],
});

export const probes = {
  smoke: probe('It halves 8', 'smoke', 'sh half.sh 8', { stdout: { contains: '4' } }),
  words: probe('A word is accepted', 'invalid-input', 'sh half.sh abc', {
    exit: 2,
    stderr: { contains: 'not a number' },
  }),
  odd: probe('An odd number is rounded', 'edge-case', 'sh half.sh 7', { exit: 2, stderr: { contains: 'odd: 7' } }),
};

/** A `cmd:` agent that runs this function, which sees only its arguments. What it returns is the reply. */
export function scripted<T>(script: (brief: any, fs: typeof import('node:fs'), data: T) => unknown, data?: T) {
  const file = join(scratchDir(), 'agent.cjs');
  writeFileSync(
    file,
    `const fs = require('node:fs');
     const brief = JSON.parse(fs.readFileSync(process.env.PROOFHOUSE_BRIEF, 'utf8'));
     const reply = (${script.toString()})(brief, fs, ${JSON.stringify(data)});
     if (reply !== undefined) fs.writeFileSync(process.env.PROOFHOUSE_REPLY, JSON.stringify(reply));`,
  );
  return `cmd:${process.execPath} ${file}`;
}

/** A `cmd:` agent that always gives this reply. */
export function replying(reply: unknown) {
  const file = join(scratchDir(), 'reply.json');
  writeFileSync(file, JSON.stringify(reply));
  return `cmd:cp ${file} "$PROOFHOUSE_REPLY"`;
}

export const attacking = (...attacks: unknown[]) => replying({ attacks, gaps: [] });

/** Builds nothing, and repairs by writing this program. */
export function repairing(program: string) {
  const file = join(scratchDir(), 'half.sh');
  writeFileSync(file, program);
  return `cmd:[ "$PROOFHOUSE_ROLE" = build ] || cp ${file} half.sh`;
}

export const judging = (decision: string) =>
  scripted(
    (brief, _fs, given) => ({
      decisions: brief.findings.map(({ id }) => ({
        finding: id,
        restated: 'Restated',
        decision: given,
        reason: 'Ruled',
      })),
    }),
    decision,
  );

/** The bytes of every file under a folder. */
export function bytesOf(dir: string) {
  const digest = (path: string) =>
    createHash('sha256')
      .update(readFileSync(join(dir, path)))
      .digest('hex');
  return Object.fromEntries(listFiles(dir).map((path) => [path, digest(path)]));
}

/** The user has a stash and staged, unstaged and untracked work. The test fails unless all of it survives. */
export function halfProject(program = programs.buggy, files: Record<string, string> = {}) {
  const repo = makeRepo({ 'half.sh': program, 'notes.txt': 'committed\n', ...files });
  repo.write({ 'notes.txt': 'stashed\n' });
  repo.git('stash', '-q');
  repo.write({ 'notes.txt': 'staged\n' });
  repo.git('add', 'notes.txt');
  repo.write({ 'notes.txt': 'staged\nunstaged\n', 'draft.txt': 'untracked\n' });
  const usersWork = () => [repo.read('notes.txt'), repo.read('draft.txt'), bytesOf(repo.path('.git'))];
  const before = usersWork();
  onTestFinished(() => expect(usersWork()).toEqual(before));
  return repo;
}

type Flags = Record<string, string | number | undefined>;

export function loopArguments(flags: Flags) {
  const all = {
    rounds: 3,
    stop: 'Bad input is refused',
    'stop-check': 'sh half.sh 8 | grep 4',
    builder: 'cmd:true',
    ...flags,
  };
  const given = Object.entries(all).flatMap(([name, value]) =>
    value === undefined ? [] : [`--${name}`, String(value)],
  );
  return ['loop', 'Halve numbers', ...given, '--json'];
}

export async function runLoop(repo: Repo, flags: Flags) {
  const { exit, json, stderr } = await repo.run(...loopArguments(flags));
  return { ...json, exit, stderr };
}

export const recordsOf = (repo: Repo) =>
  repo.has('exploits') ? readdirSync(repo.path('exploits')).filter((name) => name.startsWith('EXP-')) : [];

export const rolesOf = (report: any) => report.turns.map(({ role }) => role);
