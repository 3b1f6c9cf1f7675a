// Code that sorts interchangeable actors in the state at `out[o]`.
//
// An actor's key is its row, and then one flag for each cell that may point at it. States that differ only by the
// names of such actors have the same keys in another order, so they sort to the same state.
import { maskOf, positionIn, type Cell, type Field, type Layout } from './layout.ts';
import { holdsAny } from './symmetry.ts';
import { bitsIn } from './terms.ts';

const FLAGS_IN_KEY = 30;

export function sortingCode(layout: Layout, groups: string[][]): string {
  return groups.map((group) => `{${sortGroup(layout, group)}}`).join('\n');
}

function sortGroup({ cells, rows }: Layout, group: string[]): string {
  const pointers = cells.filter(({ variable }) => !variable.isTable && holdsAny(variable.domain, group));
  const batches = Array.from({ length: Math.ceil(pointers.length / FLAGS_IN_KEY) }, (_, at) =>
    pointers.slice(at * FLAGS_IN_KEY, (at + 1) * FLAGS_IN_KEY),
  );
  const fields = group.map((actor) => rows.get(actor)!);
  const words = [...new Set([...fields.flat(), ...pointers].map(({ word }) => word))];
  const lines = words.map((word) => `let x${word}=out[o+${word}];`);
  const stores: string[] = [];
  const load = (field: Field): string => bitsIn(`x${field.word}`, field);
  const store = (field: Field, code: string): string =>
    `x${field.word}=x${field.word}&${~(maskOf(field) << field.shift)}|${code}<<${field.shift};`;

  const keys = group.map((actor, at) => {
    const position = (cell: Cell): number => positionIn(cell.variable.domain, actor);
    const row = fields[at]!.map((field, part) => {
      const key = `r${at}_${part}`;
      lines.push(`let ${key}=${load(field)};`);
      stores.push(store(field, key));
      return key;
    });
    const flags = batches.map((batch, part) => {
      const key = `f${at}_${part}`;
      lines.push(
        `let ${key}=${batch.map((cell, bit) => `(${load(cell)}===${position(cell)}?${1 << bit}:0)`).join('|')};`,
      );
      stores.push(...batch.map((cell, bit) => `if(${key}&${1 << bit})${store(cell, `${position(cell)}`)}`));
      return key;
    });
    return [...row, ...flags];
  });
  if (keys[0]!.length === 0) return '';
  const exchanges = network(group.length).map(([a, b]) => exchange(keys[a]!, keys[b]!));
  return [...lines, 'let t;', ...exchanges, ...stores, ...words.map((word) => `out[o+${word}]=x${word};`)].join('');
}

function exchange(a: string[], b: string[]): string {
  // With one word to a key there is no branch to mispredict.
  if (a.length === 1) return `t=${b[0]}-${a[0]}|0;t&=t>>31;${a[0]}=${a[0]}+t|0;${b[0]}=${b[0]}-t|0;`;
  const greater = a.reduceRight((rest, key, at) => `${key}>${b[at]}||${key}===${b[at]}&&(${rest})`, 'false');
  return `if(${greater}){${a.map((key, at) => `t=${key};${key}=${b[at]};${b[at]}=t;`).join('')}}`;
}

/** Batcher's odd-even merge sort, as the pairs to compare in turn. */
function network(size: number): [number, number][] {
  const pairs: [number, number][] = [];
  for (let run = 1; run < size; run *= 2) {
    const block = (at: number): number => Math.floor(at / (2 * run));
    for (let gap = run; gap >= 1; gap /= 2) {
      for (let start = gap % run; start + gap < size; start += 2 * gap) {
        for (let at = start; at < start + gap && at + gap < size; at++) {
          if (block(at) === block(at + gap)) pairs.push([at, at + gap]);
        }
      }
    }
  }
  return pairs;
}
