// One fast-check run, which prints whether it found an input that breaks the buggy version and not the fixed one.
// Usage: node peer.mjs SET ID BUGGY_PROJECT FIXED_PROJECT SECONDS SEED
import { pathToFileURL } from 'node:url';
import { createContext, Script } from 'node:vm';
import fc from 'fast-check';

const HANG_MS = 1000;
const [set, id, buggyProject, fixedProject, seconds, seed] = process.argv.slice(2);
const { default: cases } = await import(`./${set}.mjs`);
const { arbitraries, trigger, mayHang } = cases.find((one) => one.id === id);
const lawOf = async (project) => (await import(pathToFileURL(`${project}/laws.mjs`))).law;
const [buggy, fixed] = [await lawOf(buggyProject), await lawOf(fixedProject)];

const [context, script] = [createContext(), new Script('call()')];
function breaks(law, args) {
  context.call = () => law(...args);
  try {
    // A timer slows each call, so only a law about hangs pays for one.
    if (mayHang) script.runInContext(context, { timeout: HANG_MS });
    else law(...args);
    return false;
  } catch {
    return true;
  }
}
const isTheBug = (...args) => breaks(buggy, args) && !breaks(fixed, args);

if (!isTheBug(...trigger())) throw new Error(`The trigger of ${id} does not tell its two versions apart.`);
const { counterexample } = fc.check(
  fc.property(...arbitraries, (...args) => !isTheBug(...args)),
  { seed: Number(seed), numRuns: Number.MAX_SAFE_INTEGER, interruptAfterTimeLimit: seconds * 1000, endOnFailure: true },
);
console.log(counterexample !== null);
