// A loop with a refused try and a verified one is struck at every line of its journal, and resumed.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { attacking, bytesOf, halfProject, loopArguments, probes, programs } from '../support/loop.ts';
import { CHECKOUT, CLI, scratchDir, start } from '../support/repo.ts';

const PRELOAD = join(CHECKOUT, 'test/fixtures/fail-at-journal-line.mjs');

function scenario() {
  const dir = scratchDir();
  writeFileSync(join(dir, 'wrong.sh'), programs.refusesOdd);
  writeFileSync(join(dir, 'right.sh'), programs.correct);
  const repair = `if grep -q '"refused"' "$PROOFHOUSE_BRIEF"; then cp ${dir}/right.sh half.sh; else cp ${dir}/wrong.sh half.sh; fi`;
  const builder = `cmd:if [ "$PROOFHOUSE_ROLE" = build ]; then echo built > built.txt; echo 'checks: []' > proofhouse.yaml; else ${repair}; fi`;
  return loopArguments({ builder, attacker: attacking(probes.smoke, probes.words), rounds: 2 });
}

async function undisturbed(args: string[]) {
  const repo = halfProject();
  const { json } = await repo.run(...args);
  expect(json).toMatchObject({
    outcome: 'clean',
    exploits: ['EXP-001'],
    rounds: [{ findings: [{ repairs: [{}, {}] }] }, {}],
  });
  const lines = readFileSync(join(repo.home, 'runs', json.run, 'journal.jsonl'), 'utf8').split('\n').length - 1;
  return {
    lines,
    files: Object.keys(bytesOf(repo.root)).filter((path) => !/^\.git\/|^exploits\/versions\//.test(path)),
  };
}

const SAME = { outcome: 'clean', exploits: ['EXP-001'], rounds: [{}, {}] };

test.each(['kill-before', 'kill-after'])(
  '%s each journal line, a loop resumes to the same outcome',
  { timeout: 600_000 },
  async (FAULT) => {
    const args = scenario();
    const { lines, files } = await undisturbed(args);
    for (let line = FAULT === 'kill-before' ? 2 : 1; line <= lines; line++) {
      const repo = halfProject();
      const env = { ...repo.env, FAULT, FAULT_LINE: String(line) };
      expect((await start([process.execPath, '--import', PRELOAD, CLI, ...args], repo.root, env).done).exit).toBeNull();
      repo.write({ 'since.txt': 'Written after the kill' });
      const { json } = await repo.run('loop', '--resume', '--json');
      // A file that appears after the last attack is a change that nobody attacked.
      const late = json.reason.includes('changed after its attack');
      expect(json, `line ${line}`).toMatchObject(late ? { ...SAME, outcome: 'limit-reached' } : SAME);
      expect(
        Object.keys(bytesOf(repo.root)).filter((path) => !/^\.git\/|^exploits\/versions\//.test(path)),
        `line ${line}`,
      ).toEqual([...files, 'since.txt'].toSorted());
      expect(repo.read('half.sh')).toBe(programs.correct);
    }
  },
);

test(
  'with the disk filled after each journal line, a loop resumes to the same outcome',
  { timeout: 600_000 },
  async () => {
    const args = scenario();
    const { lines } = await undisturbed(args);
    const template = halfProject();
    const disk = join(scratchDir(), 'disk');
    mkdirSync(disk);
    // A small real filesystem, in a mount namespace that lives as long as this process's input is open.
    const holder = spawn('unshare', [
      '-Urm',
      'sh',
      '-c',
      `mount -t tmpfs -o size=4m disk ${disk} && echo ready && cat`,
    ]);
    onTestFinished(() => void holder.stdin.end());
    await once(holder.stdout, 'data');
    const inside = (argv: string[], env = {}) => {
      const enter = [
        'nsenter',
        '-t',
        String(holder.pid),
        '-U',
        '-m',
        '--preserve-credentials',
        'sh',
        '-c',
        `cd ${disk}/project 2>/dev/null; exec "$@"`,
        'sh',
      ];
      return start([...enter, ...argv], '/', {
        ...template.env,
        PROOFHOUSE_HOME: `${disk}/home`,
        TMPDIR: `${disk}/tmp`,
        ...env,
      }).done;
    };

    for (let line = 1; line < lines; line++) {
      await inside(['sh', '-c', `rm -rf ${disk}/*; mkdir ${disk}/tmp; cp -a ${template.root} ${disk}/project`]);
      const struck = await inside([process.execPath, '--import', PRELOAD, CLI, ...args], {
        FAULT: 'fill',
        FAULT_LINE: String(line),
        FILLER: `${disk}/filler`,
      });
      expect(struck.exit, `line ${line}: ${struck.stderr}`).toBe(3);
      await inside(['rm', `${disk}/filler`]);
      const resumed = await inside([process.execPath, CLI, 'loop', '--resume', '--json']);
      expect(resumed.json, `line ${line}: ${struck.stderr}\n${resumed.stderr}`).toMatchObject(SAME);
      const kept = await inside(['sh', '-c', 'cat half.sh notes.txt draft.txt; ls exploits | grep EXP']);
      expect(kept.stdout).toBe(`${programs.correct}staged\nunstaged\nuntracked\nEXP-001.json\n`);
    }
  },
);
