// The Python side of the search, in a real interpreter: its values, and what its sensors see and leave alone.
import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { Random } from '../../src/core/random.ts';
import { Corpus } from '../../src/fuzz/engine/corpus.ts';
import { childLaunch, workerArgv } from '../../src/fuzz/engine/launch.ts';
import { LawProcess } from '../../src/fuzz/engine/law-process.ts';
import { fromPythonJson } from '../../src/fuzz/input/example.ts';
import { printPythonCall, PYTHON_IMPORTS } from '../../src/fuzz/input/print-python.ts';
import { atom, type Input } from '../../src/fuzz/input/value.ts';
import { ATOMS } from '../../src/fuzz/mutate/awkward.ts';
import { Dictionary } from '../../src/fuzz/mutate/dictionary.ts';
import { Mutator } from '../../src/fuzz/mutate/mutator.ts';
import { samplerFor } from '../../src/fuzz/mutate/pattern.ts';
import type { Harvest } from '../../src/fuzz/worker/protocol.ts';
import { CHECKOUT, repoAt, scratchDir } from '../support/repo.ts';

const TOOLS = `${CHECKOUT}/dist`;

function python(script: string, given: unknown) {
  const head = [
    ...PYTHON_IMPORTS,
    'import json, sys',
    'from proofhouse_values import *',
    'given = json.load(sys.stdin)',
  ];
  const options = { cwd: `${TOOLS}/python`, input: JSON.stringify(given), encoding: 'utf8' } as const;
  return JSON.parse(execFileSync('python3', ['-B', '-c', [...head, script].join('\n')], options));
}

test('every input that the mutators make is built as it is printed, and is captured without loss', () => {
  const random = new Random(1);
  const corpus = new Corpus(random);
  const mutator = new Mutator(random, new Dictionary(), corpus);
  const tagged = [{ '!!float': '2' }, { '!!date': '2020-01-31' }, { '!!decimal': '1.50' }, { '!!timedelta': '-1.5' }];
  const inputs: Input[] = [
    [{ name: 'box', sizes: { '!!tuple': [1, { '!!set': [[2]] }] } }, { '!!binary': 'aGk=' }].map(fromPythonJson),
    tagged.map(fromPythonJson),
    ...ATOMS.map((source) => [atom(source)]),
  ];
  for (const [at, input] of inputs.entries()) corpus.add(input, { reached: true, steps: 1, features: [at] }, at < 2);
  for (let made = 0; made < 4000; made++) inputs.push(mutator.mutate(corpus.pick()).input);
  const script = `
def shape(v):
    if type(v) is dict:
        return "dict", [shape(pair) for pair in v.items()]
    if type(v) in (set, frozenset):
        return type(v).__name__, sorted({repr(shape(item)) for item in v})
    return (type(v).__name__, [shape(item) for item in v]) if type(v) in (list, tuple) else repr(v)
def call(*arguments):
    return list(arguments)
wrong = []
for values, printed in given:
    built = build_input(values)
    if not shape(built) == shape(eval(printed)) == shape(build(json.loads(json.dumps(capture(built))))):
        wrong.append(printed)
print(json.dumps(wrong[:5]))`;
  const pairs = inputs.map((input) => [input, printPythonCall('call', input)]);
  expect(python(script, pairs)).toEqual([]);
  expect(pairs[1]![1]).toBe(
    "call(2.0, datetime.date(2020, 1, 31), Decimal('1.50'), datetime.timedelta(days=-1, seconds=86398, microseconds=500000))",
  );
});

test('what has no value is refused, and not changed into something near', () => {
  const sources = ['object()', 'type("Text", (str,), {})()', '[len]', '1j', '(lambda v: v.append(v) or v)([])'];
  const script = `
def is_refused(source):
    try:
        capture(eval(source))
    except ValueError:
        return True
print(json.dumps([source for source in given if not is_refused(source)]))`;
  expect(python(script, [...sources, '2**70'])).toEqual(['2**70']);
});

/** A worker that observes `target.run`. */
function observing(target: string) {
  const root = scratchDir();
  repoAt(root, {}).write({
    'target.py': target,
    'law.py': 'import target\ndef law(v):\n    return repr(target.run(v))\n',
  });
  const argv = workerArgv({ file: `${root}/law.py`, name: 'law', cache: scratchDir(), observes: true }, TOOLS);
  const harvests: Harvest[] = [];
  const launch = childLaunch(['env', '-C', root, ...argv]);
  const worker = new LawProcess(launch, { steps: 100_000, milliseconds: 300 }, (words) => harvests.push(words));
  onTestFinished(() => worker.stop());
  return {
    root,
    worker,
    harvests,
    run: (...values: Input) =>
      worker.run(
        values.map((value) => [value]),
        Number.MAX_SAFE_INTEGER,
      ),
  };
}

test('code with sensors does what it did without', async () => {
  const { root, run } = observing(`"""Module."""
from __future__ import annotations
import dataclasses, enum, sys
log = []
class Loud:
    def __bool__(self): log.append('bool'); return False
    def __eq__(self, other): log.append('eq'); return self
    def __lt__(self, other): log.append('lt'); return True
class Colour(enum.Enum):
    RED = 1 if log == [] else 2
@dataclasses.dataclass
class Text(str):
    """Class."""
    size: 1 < 2 or int = 0
    def find(self, part):
        """Method."""
        self.__seen = part in ('a', 'b')
        return super().find(part), self.__seen
def note(v): log.append(v); return v
def run(v):
    log.clear()
    chain = note(1) < note(2) < note(0) < note(3)
    kept = type(Loud() == Loud() or Loud() and 1 if Loud() < 1 else 0).__name__
    for item in [n := 2, *(x for x in range(3) if x != 1)]:
        if item == n: continue
    else: note(f'{n == 2=}')
    names = sorted(locals())
    return chain, kept, names, log, Text().find('a'), Text.find.__doc__, Text.__annotations__, __doc__, list(Colour), sys._getframe().f_lineno
`);
  const plain = execFileSync('python3', ['-B', '-c', 'import law; print(law.law(1), end="")'], { cwd: root });
  expect((await run(1))[0]).toMatchObject({ reached: true, result: String(plain) });
});

const GRADE = `import re
CODE = re.compile(r'(?P<kind>[xy]{2}) - \\d+  # a code', re.VERBOSE)
def run(v):
    if CODE.match(v):
        return 'code'
    if v == 'spin':
        while True:
            try: v += ''
            except Exception: pass
    return v[1]
`;

test('two versions differ in the digest of the branch that changed, and a call says whether it ran that', async () => {
  const [base, change] = [observing(GRADE), observing(`# Moved.\n${GRADE.replace("'code'", '"id"  # Renamed.')}`)];
  await Promise.all([base.run('ab'), change.run('ab')]);
  const known = new Set([...base.worker.sites.values()].map(([, digest]) => digest));
  const changed = [...change.worker.sites.values()].filter(([, digest]) => !known.has(digest));
  expect(changed).toEqual([[expect.any(Number), expect.any(String), 'target.py', 6]]);

  change.worker.stop();
  change.worker.focusOn([changed[0]![0]]);
  const sample = samplerFor(base.harvests.flatMap(({ patterns }) => patterns ?? [])[0]!)!(new Random(1));
  expect(await change.run(sample, 'ab', 'a', 'spin')).toMatchObject([
    { result: "'id'", focused: [changed[0]![0]] },
    { result: "'b'", focused: [] },
    { failure: { signature: expect.stringMatching(/^IndexError .*target.py:11\nstring index$/), byTarget: true } },
    { failure: { signature: 'hang' } },
  ]);
});
