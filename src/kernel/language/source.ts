// What kernels and tournaments need from YAML beyond its values: places, order, and the traps of writing CEL in it.
import * as YAML from 'yaml';
import type { ZodType } from 'zod';
import { checkSource, type Source } from '../../config/document.ts';
import type { KeyPath } from '../../config/schema-errors.ts';
import { checkLimit, mistake } from './mistakes.ts';
import type { Snippet } from './model.ts';
import type { Written } from './schema.ts';

/** The source's value, typed, once the traps that a schema would misreport are ruled out. */
export function checkRules<T>(source: Source, schema: ZodType<T>): T {
  if (source.value === null || source.value === undefined) throw mistake(source.at([]), 'this file is empty.');
  const at = (node: YAML.Node): string => source.atOffset(node.range?.[0] ?? 0);
  YAML.visit(source.yaml, {
    // Finding a place in the file takes time in proportion to the entries before it.
    Collection: (_key, node) => checkLimit('entries in one map or list', node.items.length, at(node)),
    Pair(position, { key, value }, ancestors) {
      if (!YAML.isScalar(key)) return;
      // A schema would drop this key in silence.
      if (key.value === '__proto__') throw mistake(at(key), '"__proto__" is a reserved word. Pick another name.');
      const [map, owner] = [ancestors.at(-1), ancestors.at(-2)];
      const isArticle = ancestors.length === 4 && YAML.isPair(owner) && /^(articles|drafts)$/.test(String(owner.key));
      if (isArticle && typeof key.value === 'number') {
        const hint = `Put it in quotes: "${key.source}".`;
        throw mistake(at(key), `YAML reads the article id ${key.source} as a number.`, hint);
      }
      if (!YAML.isMap(map) || !map.flow) return;
      const next = map.items[Number(position) + 1];
      const cut = [key, value].find(
        (node) =>
          YAML.isScalar(node) &&
          node.type === 'PLAIN' &&
          (isUnclosed(node) || (node === value && next?.value === null)),
      );
      if (YAML.isScalar(cut) && next)
        throw mistake(
          at(cut),
          `YAML ends "${cut.source}" at the comma, since it stands inside { }.`,
          'Put the whole of it in quotes.',
        );
    },
  });
  return checkSource(source, schema);
}

function isUnclosed({ source = '' }: YAML.Scalar): boolean {
  return source.split('(').length > source.split(')').length;
}

/** The value at a path, or its key, as an expression. */
export function snippetAt(source: Source, path: KeyPath, written: Written, atKey = false): Snippet {
  const text = String(written);
  let node: YAML.Scalar | null | undefined;
  return {
    text,
    at(offset = 0) {
      node ??= scalarAt(source, path, atKey);
      if (!node?.range) return source.at(path, atKey);
      const [start, end] = node.range;
      const isBlock = node.type === 'BLOCK_FOLDED' || node.type === 'BLOCK_LITERAL';
      const first = isBlock ? source.text.indexOf('\n', start) : start + Number(node.type !== 'PLAIN');
      if (source.text.startsWith(text, first)) return source.atOffset(first + offset);
      // Folding changes only white space, so the other characters are counted.
      let left = text.slice(0, offset).replace(/\s/g, '').length;
      let place = first;
      while (place < end && (/\s/.test(source.text.charAt(place)) || left-- > 0)) place++;
      return source.atOffset(place);
    },
  };
}

function scalarAt(source: Source, path: KeyPath, atKey: boolean): YAML.Scalar | null {
  const parent: unknown = source.yaml.getIn(path.slice(0, -1), true);
  const pair = YAML.isMap(parent) ? parent.items.find(({ key }) => String(key) === path.at(-1)) : undefined;
  const node: unknown = pair ? pair[atKey ? 'key' : 'value'] : source.yaml.getIn(path, true);
  return YAML.isScalar(node) ? node : null;
}

/** A section's entries in the file's order. An object would put keys such as "10" first. */
export function inFileOrder<T>(source: Source, section: string, entries: Record<string, T>): [string, T][] {
  const map: unknown = source.yaml.get(section, true);
  const places = new Map(YAML.isMap(map) ? map.items.map(({ key }, at) => [String(key), at]) : []);
  return Object.entries(entries).toSorted(([a], [b]) => (places.get(a) ?? 0) - (places.get(b) ?? 0));
}
