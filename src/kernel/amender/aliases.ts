// An alias ties two places of a text together. Before one of them is edited or moved, the tie is written out.
import * as YAML from 'yaml';
import type { Source } from '../../config/document.ts';
import { applied, endOf, entriesOf, entryOf, inkEnd, isFlow, marginOf, type Splice } from './splices.ts';

const isMerge = (key: unknown): boolean => YAML.isScalar(key) && key.source === '<<' && key.type === 'PLAIN';

/** The text with the same value, in which no alias leads to or from these paths, and no merge supplies a step of one. */
export function untied({ text, yaml }: Source, paths: string[][]): string {
  const touched: YAML.Range[] = [];
  const merging = new Set<YAML.YAMLMap>();
  for (const path of paths) {
    let node: YAML.ParsedNode | null = yaml.contents as YAML.ParsedNode;
    for (const key of path) {
      if (!YAML.isMap(node)) break;
      const entry = entryOf(node, key);
      // A draft that is moved away must not uncover a merged one of the same id.
      if (!entry || key === path[1]) merging.add(node);
      if (!entry) touched.push([node.range[0], node.range[0], node.range[0]]);
      node = entry?.value ?? null;
    }
    if (node) touched.push(node.range);
  }
  const meets = (node?: YAML.Node): boolean =>
    touched.some(([start, end]) => node?.range && node.range[0] < Math.max(end, start + 1) && start < node.range[1]);

  const merges = [...merging].flatMap((map) => writtenOut(text, yaml, map));
  const aliases: Splice[] = [];
  YAML.visit(yaml, {
    Alias(_key, alias) {
      const [start, end] = alias.range!;
      if (merges.some((merge) => merge.start <= start && end <= merge.end)) return;
      if (meets(alias) || meets(alias.resolve(yaml)))
        aliases.push({ start, end, text: JSON.stringify(valueOf(alias, yaml)) });
    },
  });
  return applied(text, [...merges, ...aliases]);
}

const valueOf = (node: YAML.Node, yaml: YAML.Document): unknown => node.toJS(yaml, { maxAliasCount: -1 });

/** Replaces a map's `<<` by the entries that it supplies. */
function writtenOut(text: string, yaml: YAML.Document, map: YAML.YAMLMap): Splice[] {
  const merge = entriesOf(map).find(({ key }) => isMerge(key));
  if (!merge) return [];
  const supplied = Object.entries(valueOf(map, yaml) as object).filter(([key]) => !entryOf(map, key));
  if (supplied.length === 0) return [];
  const entries = supplied.map(([key, value]) => `${JSON.stringify(key)}: ${JSON.stringify(value)}`);
  const between = isFlow(map) ? ', ' : `\n${marginOf(text, merge.key)}`;
  return [{ start: merge.key.range[0], end: inkEnd(text, endOf(merge)), text: entries.join(between) }];
}
