// Where each cell lives in a packed state.
import {
  cellName,
  combinations,
  sizeOf,
  type Domain,
  type Game,
  type Value,
  type Variable,
} from '../language/model.ts';
import type { State } from '../referee/evaluate.ts';

/** The sign bit stays clear, so that words compare as numbers and the table of states can use it as a mark. */
const WORD_BITS = 31;

export interface Field {
  word: number;
  shift: number;
  bits: number;
}

/** It holds its value's position in the variable's domain. A table's has no bits: its value is in the code. */
export interface Cell extends Field {
  id: number;
  variable: Variable;
  indexes: Value[];
}

export interface Layout {
  /** Words in a state: at least two. */
  width: number;
  cells: Cell[];
  /** The id of a variable's first cell. The rest follow in the order of `combinations(per)`. */
  firstCell: Map<Variable, number>;
  /** Generated code knows a member only by this number. */
  symbols: Map<string, number>;
  /** For each interchangeable actor, the fields that hold its cells. All in one group have the same shape. */
  rows: Map<string, Field[]>;
}

export const maskOf = ({ bits }: Field): number => 2 ** bits - 1;

export function layOut(game: Game, groups: string[][]): Layout {
  const cells: Cell[] = [];
  const firstCell = new Map<Variable, number>();
  for (const variable of [...game.kernel.state.values(), ...game.watches]) {
    firstCell.set(variable, cells.length);
    const bits = variable.isTable ? 0 : 32 - Math.clz32(sizeOf(variable.domain) - 1);
    for (const indexes of combinations(variable.per))
      cells.push({ id: cells.length, variable, indexes, bits, word: 0, shift: 0 });
  }

  const filled: number[] = [];
  const place = (run: Cell[]): Field => {
    const bits = bitsOf(run);
    const room = filled.findIndex((used) => used + bits <= WORD_BITS);
    const word = room < 0 ? filled.push(0) - 1 : room;
    const shift = filled[word]!;
    for (const cell of run) {
      Object.assign(cell, { word, shift: filled[word] });
      filled[word]! += cell.bits;
    }
    return { word, shift, bits };
  };
  const loose = new Set(cells);
  const rows = new Map<string, Field[]>();
  for (const group of groups) {
    for (const actor of group) {
      const row = cells.filter(({ variable, indexes }) => !variable.isTable && indexes.includes(actor));
      for (const cell of row) loose.delete(cell);
      rows.set(actor, runsOf(row).map(place));
    }
  }
  for (const cell of loose) place([cell]);

  const members = new Set([...game.kernel.sets.values()].flatMap((set) => set.members));
  const symbols = new Map([...members].map((member, at) => [member, at]));
  return { width: Math.max(2, filled.length), cells, firstCell, symbols, rows };
}

const bitsOf = (run: Cell[]): number => run.reduce((total, cell) => total + cell.bits, 0);

function runsOf(row: Cell[]): Cell[][] {
  const runs: Cell[][] = [];
  for (const cell of row) {
    const last = runs.at(-1);
    if (last && bitsOf(last) + cell.bits <= WORD_BITS) last.push(cell);
    else runs.push([cell]);
  }
  return runs;
}

export function positionIn(domain: Domain, value: Value): number {
  if (domain.kind === 'member') return domain.members.indexOf(String(value));
  return Number(value) - (domain.kind === 'int' ? domain.min : 0);
}

export function pack({ width, cells }: Layout, state: State): Int32Array {
  const words = new Int32Array(width);
  for (const { variable, indexes, word, shift } of cells)
    if (!variable.isTable)
      words[word]! |= positionIn(variable.domain, state.get(cellName(variable, indexes))!) << shift;
  return words;
}
