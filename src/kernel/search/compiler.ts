// What generated code shares: the layout, the tables of numbers and the runtime.
import { compileFunction } from 'node:vm';
import { cellName, type Assignment, type Game, type Value } from '../language/model.ts';
import type { State } from '../referee/evaluate.ts';
import { initialState } from '../referee/starts.ts';
import { layOut, type Cell, type Layout } from './layout.ts';
import { runtimeFor } from './runtime.ts';

export class Compiler {
  readonly game: Game;
  readonly layout: Layout;
  readonly initial: State;
  /** Assignments that may set a cell which another of the same `set` has just set. Generated code knows their places. */
  readonly rivals: Assignment[] = [];
  readonly #tables = new Map<string, { name: string; values: number[] }>();

  constructor(game: Game, groups: string[][]) {
    this.game = game;
    this.layout = layOut(game, groups);
    this.initial = initialState(game);
  }

  initialValue({ variable, indexes }: Cell): Value {
    return this.initial.get(cellName(variable, indexes))!;
  }

  /** The name under which generated code finds a table of numbers. It is made once for each `key`. */
  table(key: string, values: () => number[]): string {
    if (!this.#tables.has(key)) this.#tables.set(key, { name: `T${this.#tables.size}`, values: values() });
    return this.#tables.get(key)!.name;
  }

  /** Runs lines of code that see these arrays by their names, and gives what they return. */
  link(lines: string[], arrays: { out: Int32Array } & Record<string, ArrayBufferView>): unknown {
    const runtime = { ...runtimeFor(this.layout, arrays.out), ...arrays };
    const code = [
      `'use strict';const {${Object.keys(runtime).join()}}=runtime;`,
      ...[...this.#tables.values()].map(({ name, values }) => `const ${name}=new Int32Array([${values.join()}]);`),
      ...lines,
    ].join('\n');
    return (compileFunction(code, ['runtime']) as (given: object) => unknown)(runtime);
  }
}

/** Loads the words that a body reads. */
export function withWords(body: string): string {
  const words = [...new Set(body.match(/\bw\d+\b/g))];
  return words.map((word) => `const ${word}=s[p+${word.slice(1)}];`).join('') + body;
}
