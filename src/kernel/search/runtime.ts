// The functions that generated code calls.
import { sizeOf } from '../language/model.ts';
import { maskOf, type Layout } from './layout.ts';

/** Generated code says only that it met a fault. The referee then finds which, and explains it. */
export class FaultMet extends Error {}

function fault(): never {
  throw new FaultMet();
}

const exact = (value: number): number => (Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : fault());
const within = (position: number, size: number): number => (position >= 0 && position < size ? position : fault());

export function runtimeFor({ cells }: Layout, out: Int32Array): Record<string, unknown> {
  const words = Int32Array.from(cells, (cell) => cell.word);
  const shifts = Int32Array.from(cells, (cell) => cell.shift);
  const masks = Int32Array.from(cells, maskOf);
  const sizes = Float64Array.from(cells, (cell) => sizeOf(cell.variable.domain));
  const pending = new Float64Array(cells.length);
  const touched: number[] = [];
  let used = 0;
  return {
    fault,
    exact,
    within,
    divisor: (value: number): number => (value === 0 ? fault() : value),
    exactSum(...terms: number[]): number {
      exact(terms.reduce((total, term) => total + Math.abs(term), 0));
      return terms.reduce((total, term) => total + term, 0);
    },
    get: (states: Int32Array, at: number, cell: number): number =>
      (states[at + words[cell]!]! >> shifts[cell]!) & masks[cell]!,
    // Assignments to cells that depend on the state are gathered between `begin` and `commit`, so that the last wins.
    begin(): void {
      used = 0;
    },
    put(cell: number, position: number): void {
      pending[cell] = position;
      touched[used++] = cell;
    },
    commit(at: number): void {
      for (let put = 0; put < used; put++) {
        const cell = touched[put]!;
        const word = at + words[cell]!;
        const shift = shifts[cell]!;
        out[word] = (out[word]! & ~(masks[cell]! << shift)) | (within(pending[cell]!, sizes[cell]!) << shift);
      }
    },
  };
}
