// Uses of every command with --json, chosen to fill as many fields as they can.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { planted } from '../fuzz/project.ts';
import { BUGGY, decide, digitsRepo, EMPTY, FIXED, loopArgs, SMOKE } from '../support/digits.ts';
import { formatOneProject } from '../support/format-1.ts';
import { cloneOf, CONFIG, findAndFix, probeFile, probeOf, RIGHT, WRONG } from '../support/ledger.ts';
import { makeRepo, type Repo } from '../support/repo.ts';
import { AMEND, TILL } from '../support/till.ts';

type Run = (repo: Repo, ...args: string[]) => Promise<any>;
type Note = (name: string, value: unknown) => void;

export const SCENARIOS: Record<string, (run: Run, note: Note) => Promise<void>> = {
  async ledger(run) {
    const repo = formatOneProject();
    const { changes } = await run(repo, 'gate');
    await run(repo, 'gate', '--shard', '2/2', '--trust-changes', changes.digest);
    for (const args of [[], ['list'], ['show', 'EXP-001'], ['verify']]) await run(repo, 'ledger', ...args);
    for (const id of ['EXP-001', 'EXP-003', 'EXP-004', 'EXP-006']) await run(repo, 'replay', id);
    for (const id of ['EXP-001', 'EXP-006']) await run(repo, 'replay', id, '--at', 'discovery');
    await run(repo, 'ledger', 'accept', 'EXP-001', '--reason', 'Known', '--until', '2999-01-01');
    await run(repo, 'ledger', 'supersede', 'EXP-002', '--reason', 'Wrong probe');
    repo.write({ 'tests/regression/exp-001.test.mjs': null, 'CHANGELOG.md': null });
    await run(repo, 'ledger', 'verify');
    await run(repo, 'generate-tests');
    await run(repo, 'replay', 'EXP-999');
  },

  async branches(run) {
    const origin = makeRepo({ 'proofhouse.yaml': CONFIG, 'parts/a.sh': RIGHT });
    const repo = cloneOf(origin);
    await findAndFix(origin, 'a');
    origin.commit();
    repo.write({ 'parts/b.sh': WRONG });
    const file = probeFile(repo, probeOf('b'));
    await run(repo, 'probe', file);
    const broken = repo.commit();
    repo.write({ 'parts/b.sh': RIGHT });
    await run(repo, 'probe', file);
    await run(repo, 'probe', file, '--broken-at', broken, '--record');
    repo.commit();
    repo.git('fetch', '-q');
    await run(repo, 'ledger', 'repack');
    await run(repo, 'ledger', 'renumber');
  },

  async gauges(run) {
    const repo = formatOneProject();
    await run(repo, 'gauge');
    await run(repo, 'drill', 'drill/drill.yaml');
    repo.write({ 'half.sh': 'echo 5\n', 'evidence/forged.sigstore.json': '{}' });
    await run(repo, 'gauge');
    await run(repo, 'measure');
    await run(repo, 'gauge', '--reproduce');
  },

  async attack(run) {
    const repo = planted({ body: "if (a === '') throw new Error('empty');" });
    await run(repo, 'attack', '--tries', '100', '--record');
  },

  async setup(run) {
    const repo = makeRepo({ 'package.json': '{ "name": "p", "scripts": { "test": "node --test" } }' });
    await run(repo, 'doctor');
    await run(repo, 'init', '--ci', '--skill', '--no-laws');
    await run(repo, 'init', '--no-laws');
    await run(repo, 'doctor', '--agent', 'cmd:true');
  },

  async kernel(run) {
    const repo = makeRepo(TILL);
    await run(repo, 'tournament', '--config', 'T1.yaml');
    await run(repo, ...AMEND);
    await run(repo, 'tournament', '--config', 'T1.yaml');
    const key = JSON.stringify(readFileSync(join(repo.home, 'keys/ed25519.pub'), 'utf8'));
    const voters = `ratification: { voters: { me: ${key} }, threshold: 1 }\n`;
    repo.write({ 'proofhouse.yaml': repo.read('proofhouse.yaml') + voters });
    for (const version of ['0.1', '0.2']) await run(repo, 'ratify', '--kernel', `till-v${version}.yaml`);
  },

  async loop(run, note) {
    const repo = digitsRepo();
    let { waiting } = await run(repo, ...loopArgs(), '--agent', 'handoff', '--constraint', 'Keep it short');
    const answer = async (reply: object, ...flags: string[]) => {
      note('brief', JSON.parse(readFileSync(waiting.brief, 'utf8')));
      const file = join(repo.env.HOME!, 'reply.json');
      writeFileSync(file, JSON.stringify(reply));
      waiting = (await run(repo, 'submit', file, ...flags)).waiting ?? waiting;
    };
    repo.write({ 'digits.sh': BUGGY });
    await answer({ summary: 'Built' });
    await answer(EMPTY, '--try');
    await answer({ attacks: [SMOKE, EMPTY], gaps: [{ attack: 'Huge numbers', blocker: 'No limit', blocking: false }] });
    await answer(decide('fix'));
    await answer({ rootCause: 'None', summary: 'Changed nothing' });
    repo.write({ 'digits.sh': FIXED });
    await answer({ rootCause: 'No check', summary: 'Refuse it', sweep: 'No other place' });
    const steps = [{ run: 'sh digits.sh 7', expect: { stdout: { contains: 'ok 7' } } }];
    await answer({ attacks: [{ ...SMOKE, hypothesis: 'One digit is accepted', steps }], gaps: [] });
    await run(repo, 'report');
  },
};

/** Every field that a scenario's commands print, alone and with the type of its value. */
export async function fieldLines(scenario: string) {
  const lines = new Set<string>();
  const note: Note = (path, value) => {
    lines.add(path);
    if (value === null) return;
    lines.add(`${path}: ${Array.isArray(value) ? 'array' : typeof value}`);
    if (Array.isArray(value)) for (const item of value) note(`${path}[]`, item);
    else if (typeof value === 'object')
      for (const [name, field] of Object.entries(value)) note(`${path}.${name}`, field);
  };
  const run: Run = async (repo, ...args) => {
    const { json } = await repo.run(...args, '--json');
    note(args.slice(0, args[0] === 'ledger' ? 2 : 1).join(' '), json);
    return json;
  };
  await SCENARIOS[scenario]!(run, note);
  return [...lines];
}
