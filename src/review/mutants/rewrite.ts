// Files with mutants written into them.
import type { Files } from '../../sandbox/session.ts';
import { REMOVED, type Language } from './languages/language.ts';
import type { Mutant, SourceFile } from './mutant.ts';

/** A range of a file, and what to write around it. */
export interface Wrap {
  start: number;
  end: number;
  /** It goes around any other of the same range. */
  isStatement?: boolean;
  write(inner: string): string;
}

/** Every mutant behind a switch that asks the runtime. */
export function switched(mutants: Mutant[], runtime: string): Files {
  return rewritten(mutants, runtime, ({ id }, language, tag) => language.asks(id, tag));
}

/** With `crash`, a mutant stops the program as soon as it is reached. */
export type Setting = (mutant: Mutant) => 'always' | 'never' | 'crash';

/** With each switch set for good, so that no runtime is asked. */
export function permanent(mutants: Mutant[], setting: Setting = () => 'always'): Files {
  return rewritten(mutants, undefined, (mutant, language) => language[setting(mutant)]);
}

function rewritten(
  mutants: Mutant[],
  runtime: string | undefined,
  switchOf: (mutant: Mutant, language: Language, tag: number) => string,
): Files {
  const byFile = new Map<SourceFile, Mutant[]>();
  for (const mutant of mutants) if (!byFile.get(mutant.file)?.push(mutant)) byFile.set(mutant.file, [mutant]);
  return Object.fromEntries(
    [...byFile].map(([file, own], tag) => {
      const wraps = own.map((mutant): Wrap => {
        const on = file.language ? switchOf(mutant, file.language, tag) : '';
        return {
          start: mutant.start,
          end: mutant.end,
          isStatement: mutant.to === REMOVED,
          write: (inner) => mutant.weave(on, inner),
        };
      });
      return [file.path, wrapped(file, wraps, runtime, tag)];
    }),
  );
}

/** Ranges nest, as nodes of a tree do. */
export function wrapped(file: SourceFile, wraps: Wrap[], runtime: string | undefined, tag = 0): string {
  const { text, language, headerAt } = file;
  const size = ({ start, end }: Wrap): number => (start === end ? text.length + 1 : end - start);
  const pending = wraps.toSorted(
    (one, other) =>
      other.start - one.start || size(one) - size(other) || Number(one.isStatement) - Number(other.isStatement),
  );
  const between = (from: number, to: number): string => {
    let [written, at] = ['', from];
    for (let next = pending.at(-1); next && next.end <= to && next.start < to + Number(to === text.length);) {
      pending.pop();
      written += text.slice(at, next.start) + next.write(next.start === next.end ? '' : between(next.start, next.end));
      at = next.end;
      next = pending.at(-1);
    }
    return written + text.slice(at, to);
  };
  const wiring = { runtime, tag };
  return [text.slice(0, headerAt), language?.header(wiring), between(headerAt, text.length), language?.footer(wiring)]
    .filter(Boolean)
    .join('');
}
