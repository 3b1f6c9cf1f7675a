// A difference as an ordinary probe, which holds on the base and breaks on the change.
import type { Probe } from '../../probe/schema.ts';
import type { Sources } from '../../suite/suite.ts';
import { ENDED, factLine } from './call.ts';
import type { Language } from './language.ts';
import type { Difference } from './variation.ts';

/** For starting the runtime, and compiling TypeScript. */
const SECONDS = { usual: 60, hang: 3 };

export function probeOf(
  language: Language,
  sources: Sources,
  difference: Pick<Difference, 'shape' | 'input' | 'kind' | 'before' | 'after'>,
  hypothesis: string,
  loadMs: number,
): Probe {
  const { kind, before, after } = difference;
  const { files, command } = language.probe(difference);
  // A crash is repaired by any result or any refusal. What differs then is a finding of its own.
  const isFailure = kind === 'crash' || kind === 'hang';
  const shared = new Set(after.facts.map(([what]) => what));
  const facts =
    after.ending === before.ending ? before.facts.filter(([what]) => shared.has(what)) : before.facts.slice(0, 1);
  const differing = facts.filter((fact) => !after.facts.some((other) => factLine(other) === factLine(fact)));
  return {
    hypothesis,
    category: 'edge-case',
    rule: isFailure
      ? { id: 'no-new-crash', text: 'A call with arguments of the usual types returns, or is refused on purpose.' }
      : { id: 'same-as-base', text: 'A call does what it did before the change.' },
    files,
    // The call needs no test or fixture of the project.
    freeze: [],
    steps: [
      {
        run: [...language.env(sources), command].join(' '),
        timeout: kind === 'hang' ? SECONDS.hang + Math.ceil(loadMs / 500) : SECONDS.usual,
        expect: { exit: 0, stdout: { contains: isFailure ? ENDED : differing.slice(0, 20).map(factLine) } },
      },
    ],
  };
}
