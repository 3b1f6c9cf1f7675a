// Attacks on a rule with a law. Each probe carries the law, the input and the script that joins them.
import { readFileSync } from 'node:fs';
import type { Project } from '../config/project.ts';
import { splitLaw } from '../config/sections/rules.ts';
import type { Json } from '../core/digest.ts';
import { packageFile } from '../core/home.ts';
import { oneLine, shellWord } from '../core/text.ts';
import { probeContent, type Probe } from '../probe/schema.ts';
import { readCorpus, storeCorpus } from './corpus-store.ts';
import type { LawFinding } from './engine/job.ts';
import { isPython, languageOf } from './engine/language.ts';
import { fromJson, fromPythonJson } from './input/example.ts';
import type { Input } from './input/value.ts';
import type { Plan } from './plan.ts';

const DEFAULT_TIMEOUT = 1;
/** A probe that is not about a hang must not fail on a busy machine. */
const PATIENT_SECONDS = 20;
/** For starting the interpreter and compiling TypeScript. */
const LOAD_SECONDS = 60;

interface LawRule {
  law: string;
  examples?: Json[];
  timeout?: number;
}

/** Text says why the rule cannot be attacked. */
export function lawPlan(project: Project, id: string, rule: LawRule): Plan<LawFinding> | string {
  const { file, name } = splitLaw(rule.law);
  const source = project.policy.read(file);
  if (!source) return `Its law's file, ${file}, does not exist. The path starts at the repository's root.`;
  if (!rule.examples?.length)
    return 'Its law has no examples. Add one list of arguments, as in examples: [[ARGUMENT]].';
  const examples = rule.examples.map((args) => (args as Json[]).map(isPython(file) ? fromPythonJson : fromJson));
  const language = languageOf(file);
  const caller = readFileSync(packageFile(`templates/${language.caller}`), 'utf8');
  const timeout = rule.timeout ?? DEFAULT_TIMEOUT;

  const probe = (hypothesis: string, category: Probe['category'], calls: Input[], seconds: number): Probe => ({
    hypothesis,
    category,
    rule: id,
    files: { [language.input]: language.printModule(name, calls), [language.caller]: caller },
    frozen: { [file]: probeContent(source) },
    steps: [
      {
        run: `${language.program.join(' ')} .probe/${language.caller} ${shellWord(`${file}#${name}`)} ${seconds}`,
        timeout: seconds + LOAD_SECONDS,
        expect: { exit: 0, stdout: { contains: 'The law returned.' } },
      },
    ],
  });
  const patience = Math.max(PATIENT_SECONDS, timeout * examples.length);

  return {
    smoke: (fails) =>
      probe(`${name} ${fails ? 'fails on its own' : 'holds on its'} examples`, 'smoke', examples, patience),
    job: (limits) => ({
      ...limits,
      kind: 'law',
      timeout,
      file,
      name,
      source: source.toString('base64'),
      caller,
      examples,
      // A budget in tries promises the same result each time, so it starts from the examples alone.
      corpus: limits.tries === undefined ? readCorpus(project, rule.law) : [],
    }),
    probeFor({ calls, outlasts }) {
      const call = oneLine(language.printCall(name, calls.at(-1) ?? []), 160);
      const hypothesis = `${call} ${outlasts ? 'does not return' : language.throws}${calls.length > 1 ? ' after an earlier call' : ''}`;
      return probe(hypothesis, calls.length > 1 ? 'state-order' : 'invariant', calls, outlasts ?? patience);
    },
    causeOf: ({ cause }) => cause,
    keep: ({ corpus }) => corpus && storeCorpus(project, rule.law, corpus),
  };
}
