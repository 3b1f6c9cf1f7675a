// Which tests seem to be about a change, from their files' names and text.
import { posix } from 'node:path';
import type { Sources, TestResult } from '../../suite/suite.ts';
import { parentOf } from '../../workspace/versions/manifest.ts';
import type { Plan, Unit } from './mutant.ts';

/** `src/slug.ts` and `test/slug.test.ts` have one stem. An index goes by its folder. */
export function stemOf(path: string): string {
  const stem = posix.basename(path).replace(/\..*|^test_|^_+|_(test|spec)\b/g, '');
  return /^(index|init__|mod|lib|main)$/.test(stem) && parentOf(path) !== '' ? posix.basename(parentOf(path)) : stem;
}

/** The name by which other code would call a unit. */
export function calledBy({ name }: Unit): string {
  const words = name.replace(/ \(\d+\)$|: .*/, '').match(/[\w$]+/g) ?? [];
  return words.findLast((word) => !/^(constructor|__\w+__)$/.test(word)) ?? name;
}

/** Those that changed with it or are named after its files, or else those that name its functions. */
export function nearTests(tests: TestResult[], { units }: Plan, paths: string[], sources: Sources): TestResult[] {
  const [changed, stems] = [new Set(paths), new Set(units.map(({ file }) => stemOf(file)))];
  const names = [...new Set(units.map(calledBy))].slice(0, 50);
  const files = [...new Set(tests.flatMap(({ file }) => file ?? []))];
  const beside = files.filter((file) => changed.has(file) || stems.has(stemOf(file)));
  const near = new Set(
    beside.length > 0 ? beside : files.filter((file) => names.some((name) => sources.text(file).includes(name))),
  );
  return tests.filter(({ file }) => file !== undefined && near.has(file));
}
