// Each kind of file, as people really save it, through the command line. document.test.ts has the reader's own cases.
import { mkdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { attacking, loopArguments, probes, programs, repairing } from '../support/loop.ts';
import { makeRepo, repoAt } from '../support/repo.ts';
import { AMEND, KERNEL, TILL, TOURNAMENT } from '../support/till.ts';

const crlf = (text) => text.replaceAll('\n', '\r\n');
const json = (yaml) => JSON.stringify(parse(yaml), null, '\t');
const fenced = (yaml) => `Here it is:\n\n\`\`\`json\n${json(yaml)}\n\`\`\`\n`;
const SAVED = {
  'as plain UTF-8': (yaml) => yaml,
  'with a BOM and CRLF': (yaml) => `\ufeff${crlf(yaml)}`,
  'as UTF-16 with CRLF': (yaml) => Buffer.from(`\ufeff${crlf(yaml)}`, 'utf16le'),
  'as JSON with tabs': json,
  'in a code fence': fenced,
};

const CONFIG = 'rules:\n  loud: Le café fails loudly\nenv:\n  WORD: été\n';
const PROBE = `hypothesis: A café is accepted
rule: loud
files:
  lines.txt: |
    a
    b
steps:
  - run: sh half.sh 8; echo "$WORD"; wc -c < .probe/lines.txt
    expect:
      stdout: { matches: '^4\\sété\\s+4\\s$' }
`;
const DRILL = `gate: cat proof.json
plant: proof.json
forgery: forged.json
variables:
  renamed: { /by: café }
adopted:
  stdout: { contains: café }
`;

describe.each(Object.entries(SAVED))('saved %s', (_name, save) => {
  const saveConfig = save === fenced ? json : save;

  test('a config, a probe and a drill give the same result', async () => {
    const repo = makeRepo({
      'half.sh': programs.buggy,
      'proofhouse.yaml': saveConfig(CONFIG),
      'probe.yaml': save(PROBE),
      'drill.yaml': save(DRILL),
      'forged.json': '{"by": "nobody"}',
    });
    expect((await repo.run('probe', 'probe.yaml')).stdout).toMatch(/^held: A café is accepted/);
    expect((await repo.run('drill', 'drill.yaml', '--json')).json).toMatchObject({ adoptedWith: [['renamed']] });
  });

  test('a kernel is amended, and the gate passes', async () => {
    const repo = makeRepo({
      'proofhouse.yaml': saveConfig(TILL['proofhouse.yaml']),
      'till-v0.1.yaml': save(KERNEL),
      'T1.yaml': save(TOURNAMENT),
    });
    const looped = await repo.run(...AMEND, '--json');
    expect(looped.json, looped.stderr).toMatchObject({ outcome: 'clean', kernel: 'till-v0.2.yaml' });
    expect(repo.read('CHANGELOG.md')).toMatch(/EXP-001 closed by version 0.2, article 1.1.*café/);
    expect((await repo.run('gate', '--json')).json).toMatchObject({ verdict: 'pass', changes: { files: [] } });
  });

  test('a reply is taken', async () => {
    const repo = makeRepo({ 'half.sh': programs.correct });
    await repo.run(...loopArguments({ attacker: 'handoff' }));
    repo.write({ '../reply.json': save(stringify({ attacks: [{ ...probes.smoke, hypothesis: 'Café' }] })) });
    expect((await repo.run('submit', '../reply.json', '--json')).json).toMatchObject({
      outcome: 'clean',
      rounds: [{ attacks: [{ title: 'Café', result: 'held' }] }],
    });
  });
});

test('a config in a code fence is refused, and a loop does not edit it', async () => {
  const config = fenced(TILL['proofhouse.yaml']);
  const repo = makeRepo({ ...TILL, 'proofhouse.yaml': config });
  expect(await repo.run(...AMEND)).toMatchObject({ exit: 2, stderr: expect.stringContaining('in a code fence') });
  expect(repo.read('proofhouse.yaml')).toBe(config);
});

describe('a loop, the gate and the report work', () => {
  const files = { 'half.sh': 'echo soon\n', 'mes données/é.txt': 'x', 'proofhouse.yaml': 'exploits: mes failles' };
  const places = {
    'from a subfolder, on a path with spaces, accents and a quote': () => {
      const repo = makeRepo(files, "l'été à Paris");
      return [repo, repoAt(repo.path('mes données'), { ...repo.env, PROOFHOUSE_HOME: `${repo.home} à moi` })];
    },
    'in a git worktree': () => {
      const main = makeRepo(files);
      main.git('worktree', 'add', '-q', '-b', 'topic', '../other tree');
      return Array(2).fill(repoAt(main.path('../other tree'), main.env));
    },
  };
  test.each(Object.entries(places))('%s', async (_name, make) => {
    const [top, here] = make();
    // A build that changes nothing would rightly be warned of.
    const builds = `[ $PROOFHOUSE_ROLE != build ] || printf %s '${programs.buggy}' > half.sh`;
    const agents = {
      attacker: attacking(probes.smoke, probes.words),
      builder: `${repairing(programs.correct)}; ${builds}`,
    };
    const looped = await here.run(...loopArguments(agents));
    expect(looped.json, looped.stderr).toMatchObject({ outcome: 'clean', exploits: ['EXP-001'] });
    expect([top.read('half.sh'), top.has('mes failles/EXP-001.json')]).toEqual([programs.correct, true]);
    expect((await here.run('gate', '--json')).json).toMatchObject({
      verdict: 'pass',
      exploits: [{ discovery: 'open', current: 'closed' }],
    });
    expect((await here.run('report', '--json')).json).toMatchObject({ level: 'recorded', warnings: [] });
  });

  test('a file named on the command line is found from where the user stands', async () => {
    const repo = makeRepo({ ...TILL, 'half.sh': programs.buggy, 'proofhouse.yaml': TILL['proofhouse.yaml'] + CONFIG });
    mkdirSync(repo.path('à côté'));
    const below = repoAt(repo.path('à côté'), repo.env);
    below.write({ 'ma sonde.yaml': PROBE });
    expect((await below.run('probe', 'ma sonde.yaml')).exit).toBe(0);
    expect((await below.run('tournament', '--config', '../T1.yaml', '--json')).json.objectives.empty.length).toBe(2);
  });
});

const KINDS: [name: string, text: string, key: string, command: string[]][] = [
  ['proofhouse.yaml', CONFIG, 'rules', ['ledger']],
  ['probe.yaml', PROBE, 'expect', ['probe', 'probe.yaml']],
  ['till-v0.1.yaml', KERNEL, 'actions', ['tournament', '--config', 'T1.yaml']],
  ['T1.yaml', TOURNAMENT, 'objectives', ['tournament', '--config', 'T1.yaml']],
  ['drill.yaml', DRILL, 'adopted', ['drill', 'drill.yaml']],
  ['reply.yaml', 'summary: Done\nstopProbe:\n  steps: []\n', 'summary', ['submit', 'reply.yaml']],
];

test.each(KINDS)('a bad %s is refused with its cause, and nothing is changed', async (name, text, key, command) => {
  const repo = makeRepo({ ...TILL, 'half.sh': programs.buggy });
  if (command[0] === 'submit') await repo.run(...loopArguments({ builder: 'handoff' }));
  const faults = [
    [text.replace(`${key}:`, `${key.slice(0, -1)}:`), `:\\d+:\\d+: .*Did you mean "${key}"`],
    [text.replace('\n  ', '\n\t'), ':\\d+:1: .*replace the tabs'],
    [`${text}#${'x'.repeat(2 ** 21)}`, ' is larger than the limit of 2 MiB'],
    // Parsed before it was refused, this would use up the stack.
    ['['.repeat(1e6), ':1:\\d+: nesting passes the limit of 64 levels'],
  ];
  for (const [content, cause] of faults) {
    repo.write({ [name]: content });
    const before = repo.git('status', '--short');
    const { exit, stderr } = await repo.run(...command);
    expect([exit, stderr]).toEqual([2, expect.stringMatching(new RegExp(name + cause, 's'))]);
    expect(repo.git('status', '--short')).toBe(before);
  }
});
