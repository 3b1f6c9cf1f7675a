// Code that writes the state after a move to `out`, at `o`.
import { everyBinding, type Action, type Assignment, type Bindings } from '../language/model.ts';
import type { Compiler } from './compiler.ts';
import { maskOf, type Cell } from './layout.ts';
import { address, bitsIn, decode, encode, known, offsetIn, termOf, type Term } from './terms.ts';

/** Past this many words, a loop copies the state. */
const UNROLLED_WORDS = 8;

interface Write {
  assignment: Assignment;
  when: Term;
  target: Cell | Term;
  value: Term;
}

export function effectCode(action: Action, outer: Bindings, compiler: Compiler): string {
  const tests: string[] = [];
  const clashes: string[] = [];
  const writes = action.clauses.flatMap((clause) =>
    everyBinding(clause.each, outer).flatMap((bindings) => {
      let when = termOf(clause.when, bindings, compiler);
      if (when.known === false) return [];
      if (when.known === undefined)
        when = { ...when, code: `c${tests.push(`const c${tests.length}=${when.code};`) - 1}` };
      const together = clause.assignments.map((assignment) => writeOf(assignment, when, bindings, compiler));
      clashes.push(...clashCode(together, compiler));
      return together;
    }),
  );
  tests.push(...clashes);
  const { width } = compiler.layout;
  if (width <= UNROLLED_WORDS) return tests.join('') + writeCode(writes, compiler, [...Array(width).keys()]);
  return `${tests.join('')}for(let k=0;k<${width};k++)out[o+k]=s[p+k];${writeCode(writes, compiler, [])}`;
}

/** Notes where two keys of one `set` give one cell different values, as a transfer to oneself does. */
function clashCode(together: Write[], { rivals }: Compiler): string[] {
  const id = ({ target }: Write): string => ('word' in target ? `${target.id}` : target.code);
  const mayMeet = (a: Write, b: Write): boolean =>
    a.assignment.variable === b.assignment.variable &&
    (a.target === b.target || !('word' in a.target && 'word' in b.target));
  return together.flatMap((later, at) =>
    together
      .slice(0, at)
      .filter((earlier) => mayMeet(earlier, later))
      .map((earlier) => {
        if (!rivals.includes(later.assignment)) rivals.push(later.assignment);
        const test = `${later.when.code}&&${id(earlier)}===${id(later)}&&${earlier.value.code}!==${later.value.code}`;
        return `if(${test})clashed[${rivals.indexOf(later.assignment)}]=1;`;
      }),
  );
}

/** It runs after the effect, which `next` reads. */
export function watchCode(action: Action, bindings: Bindings, compiler: Compiler): string {
  const updates = compiler.game.after.get(action.name) ?? [];
  const writes = updates.map((assignment) => writeOf(assignment, known(true, compiler), bindings, compiler));
  return writeCode(writes, compiler, []);
}

function writeOf(assignment: Assignment, when: Term, bindings: Bindings, compiler: Compiler): Write {
  const target = address(assignment.variable, assignment.indexes, bindings, compiler);
  return { assignment, when, target, value: termOf(assignment.value, bindings, compiler) };
}

/** `fresh` are the words that `out` does not hold yet. */
function writeCode(writes: Write[], compiler: Compiler, fresh: number[]): string {
  const roaming = new Set(
    writes.filter(({ target }) => !('word' in target)).map(({ assignment }) => assignment.variable),
  );
  const fixed = new Map<Cell, Write[]>();
  const gathered: string[] = [];
  for (const write of writes) {
    const { assignment, when, target, value } = write;
    if ('word' in target && !roaming.has(assignment.variable)) {
      fixed.set(target, [...(fixed.get(target) ?? []), write]);
    } else {
      const position = offsetIn(assignment.variable.domain, value.code, compiler);
      gathered.push(`if(${when.code})put(${'word' in target ? target.id : target.code},${position});`);
    }
  }

  const lines: string[] = [];
  const words = new Map(fresh.map((word) => [word, { kept: -1, parts: [] as string[] }]));
  for (const [cell, toCell] of fixed) {
    const word = words.get(cell.word) ?? { kept: -1, parts: [] };
    word.kept &= ~(maskOf(cell) << cell.shift);
    word.parts.push(
      `|${encode(cell.variable.domain, lastValue(cell, toCell, lines, compiler), compiler)}<<${cell.shift}`,
    );
    words.set(cell.word, word);
  }
  for (const [word, { kept, parts }] of words)
    lines.push(`out[o+${word}]=${fresh.includes(word) ? `w${word}` : `out[o+${word}]`}&${kept}${parts.join('')};`);
  if (gathered.length > 0) lines.push(`begin();${gathered.join('')}commit(o);`);
  return lines.join('');
}

/** What a cell holds after all of its writes. Any statements that this needs are added to `lines`. */
function lastValue(cell: Cell, writes: Write[], lines: string[], compiler: Compiler): Term {
  const [only] = writes;
  if (only && writes.length === 1 && only.when.known) return only.value;
  const name = `n${cell.id}`;
  lines.push(`let ${name}=${decode(cell.variable.domain, bitsIn(`w${cell.word}`, cell), compiler)};`);
  for (const { when, value } of writes) lines.push(`if(${when.code})${name}=${value.code};`);
  return { code: name, bound: 0, risky: false };
}
