// Runs inside the tests of a project whose changed lines hold mutants. It is the body of a function of `folder`.
// It switches mutants on, notes which are reached, and runs a test that has passed again with each mutant that it reached.
const fs = process.getBuiltinModule('fs');
const { setTimeout, clearTimeout } = process.getBuiltinModule('timers');
// Tests may mock any of these later.
const { writeSync } = fs;
const uptime = process.uptime.bind(process);
const now = () => uptime() * 1000;

const settings = JSON.parse(fs.readFileSync(`${folder}/settings.json`, 'utf8'));
const log = fs.openSync(`${folder}.log`, 'a');
const note = (...words) => writeSync(log, `${words.join(' ')}\n`);
const fixed = new Set(fs.readdirSync(`${folder}/on`).map(Number));

/** The milliseconds that each mutant has left for replays, less what other processes have spent. */
const allowance = new Map(settings.replay.map((id) => [id, settings.mutantMs]));
const spend = (id, outcome, ms) => allowance.set(id, outcome === 'survived' ? allowance.get(id) - ms : 0);
if (allowance.size > 0)
  for (const [, id, outcome, ms] of fs.readFileSync(`${folder}.log`, 'utf8').matchAll(/^end (\d+) (\w+) (\S+)$/gm))
    spend(Number(id), outcome, Number(ms));

const noted = new Set();
/** The test under way: its file, how often it has reached each mutant, and the one that is on. */
let current;

function testFile() {
  try {
    return globalThis.__vitest_worker__?.filepath ?? globalThis.expect?.getState?.().testPath ?? process.argv[1];
  } catch {
    return '';
  }
}

function on(id) {
  if (current?.isReplay) {
    // A loop that no longer ends is stopped as a test's own timeout would stop it.
    if (++current.steps > current.maxSteps) throw new Error('The mutant does not end.');
    current.isReached ||= id === current.on;
    return id === current.on;
  }
  const seen = current?.seen ?? noted;
  if (!seen.has(id)) {
    seen.add(id);
    note('hit', id, current?.file ?? testFile() ?? '');
  }
  if (current) current.steps++;
  return fixed.has(id);
}

/** Yields a job for each run of the test, and is told whether it passed. A failure counts only between two passes. */
function* replays({ seen, steps }, ms) {
  const ids = [...seen].filter((id) => allowance.get(id) > 0);
  const run = (id) => ({ isReplay: true, on: id, steps: 0, maxSteps: 100 * steps + 100_000 });
  const began = now();
  if (ids.length === 0 || ms > settings.testMs || (yield run()) !== 'passed') return;
  for (const id of ids) {
    const start = now();
    // The runner's own limit on this test is still counting.
    if (start - began > 3 * settings.testMs || performance.timeOrigin + start > settings.until) return;
    note('try', id);
    const job = run(id);
    const result = yield job;
    const isSound = result === 'passed' || (result === 'failed' && (yield run()) === 'passed');
    const outcome = result === 'passed' ? 'survived' : isSound && job.isReached ? 'noticed' : 'unknown';
    spend(id, outcome, now() - start);
    note('end', id, outcome, (now() - start).toFixed(2));
    if (!isSound) return;
  }
}

/** Stays synchronous for as long as the test does. */
function drive(jobs, call, result) {
  for (let next = jobs.next(result); !next.done; next = jobs.next(result)) {
    current = next.value;
    try {
      const value = call();
      if (typeof value?.then === 'function') return settled(value).then((late) => drive(jobs, call, late));
      result = 'passed';
    } catch {
      result = 'failed';
    }
  }
  current = undefined;
}

function settled(promise) {
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve('late'), 2 * settings.testMs);
    const end = (result) => () => (clearTimeout(timer), resolve(result));
    promise.then(end('passed'), end('failed'));
  });
}

function test(file, body) {
  return function (...args) {
    const call = () => body.apply(this, args);
    if (current) return call();
    const [first, start] = [(current = { file, seen: new Set(), steps: 0 }), now()];
    const passed = () => drive(replays(first, now() - start), call);
    const failed = (error) => {
      current = undefined;
      throw error;
    };
    let value;
    try {
      value = call();
    } catch (error) {
      failed(error);
    }
    return typeof value?.then === 'function' ? value.then(passed, failed) : passed();
  };
}

globalThis[Symbol.for('proofhouse')] = { on, test };
