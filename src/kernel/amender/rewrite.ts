// Writes an amendment into a kernel's text. Comments and layout stay, so the diff is the amendment and no more.
import * as YAML from 'yaml';
import { parseSource } from '../../config/document.ts';
import { canonicalJson } from '../../core/digest.ts';
import { unlessMistaken } from '../files.ts';

export interface Amendment {
  version: string;
  params: Map<string, number>;
  /** The ids of the drafts to adopt. */
  drafts: string[];
}

interface Splice {
  start: number;
  end: number;
  text: string;
}

export function rewrite(original: string, amendment: Amendment): string {
  const { text, yaml, value } = parseSource(original, 'kernel');
  const wanted = amended(value, amendment);
  const isRight = (candidate: string | undefined): candidate is string =>
    candidate !== undefined &&
    canonicalJson(unlessMistaken(() => parseSource(candidate, 'kernel').value)) === canonicalJson(wanted);
  // Splicing cannot follow every way to write YAML, so it is checked, and there are two plainer ways behind it.
  const spliced = splice(text.endsWith('\n') ? text : `${text}\n`, yaml, amendment);
  if (isRight(spliced)) return spliced;
  if (/^\s*\{/.test(text)) return `${JSON.stringify(wanted, null, 2)}\n`;
  const reprinted = reprint(yaml, amendment);
  return isRight(reprinted) ? reprinted : YAML.stringify(wanted, { lineWidth: 0 });
}

type Section = Record<string, object> | undefined;

function amended(value: unknown, { version, params, drafts }: Amendment): object {
  const kernel = { ...(value as { params: Section; articles: Section; drafts: Section }), version };
  for (const [name, tuned] of params)
    kernel.params = { ...kernel.params, [name]: { ...kernel.params?.[name], value: tuned } };
  for (const id of drafts) {
    const { [id]: adopted = {}, ...rest } = kernel.drafts ?? {};
    kernel.articles = { ...kernel.articles, [id]: adopted };
    kernel.drafts = rest;
  }
  return kernel;
}

function splice(text: string, yaml: YAML.Document, { version, params, drafts }: Amendment): string | undefined {
  const replace = (path: string[], written: string): Splice | undefined => {
    const node: unknown = yaml.getIn(path, true);
    return YAML.isNode(node) && node.range ? { start: node.range[0], end: node.range[1], text: written } : undefined;
  };
  const splices = [
    replace(['version'], JSON.stringify(version)),
    ...[...params].map(([name, value]) => replace(['params', name, 'value'], `${value}`)),
    ...(drafts.length > 0 ? adopt(text, yaml, drafts) : []),
  ];
  if (!splices.every((one) => one !== undefined)) return undefined;
  return splices
    .toSorted((a, b) => b.start - a.start)
    .reduce((result, { start, end, text: written }) => result.slice(0, start) + written + result.slice(end), text);
}

/** Moves each draft's lines, with the comment just above them, to the end of the articles. */
function adopt(text: string, yaml: YAML.Document, ids: string[]): (Splice | undefined)[] {
  const entryOf = (map: unknown, key: string): YAML.Pair<YAML.ParsedNode, YAML.ParsedNode> | undefined =>
    YAML.isMap<YAML.ParsedNode, YAML.ParsedNode>(map) ? map.items.find((pair) => String(pair.key) === key) : undefined;
  const lineStart = (offset: number): number => text.lastIndexOf('\n', offset - 1) + 1;
  const lineEnd = (offset: number): number => text.indexOf('\n', text.slice(0, offset).trimEnd().length) + 1;
  const marginOf = (node: YAML.ParsedNode): string => text.slice(lineStart(node.range[0]), node.range[0]);
  const [drafts, articles] = [entryOf(yaml.contents, 'drafts'), entryOf(yaml.contents, 'articles')];
  if (!drafts || !YAML.isMap(drafts.value) || drafts.value.flow) return [undefined];

  const firstArticle = YAML.isMap<YAML.ParsedNode>(articles?.value) ? articles.value.items[0]?.key : undefined;
  let moved = '';
  const cuts = ids.map((id): Splice | undefined => {
    const draft = entryOf(drafts.value, id);
    if (!draft?.value) return undefined;
    const indent = marginOf(draft.key);
    let start = lineStart(draft.key.range[0]);
    while (text.startsWith(`${indent}#`, lineStart(start - 1))) start = lineStart(start - 1);
    const end = lineEnd(draft.value.range[1]);
    const margin = new RegExp(`^ {${indent.length}}`, 'gm');
    moved += text.slice(start, end).replace(margin, marginOf(firstArticle ?? draft.key));
    return { start, end, text: '' };
  });
  const insert = (at: number, written: string): Splice => ({ start: at, end: at, text: written });
  const emptied =
    ids.length === drafts.value.items.length ? [insert(text.indexOf(':', drafts.key.range[1]) + 1, ' {}')] : [];
  if (!articles) return [...cuts, ...emptied, insert(lineStart(drafts.key.range[0]), `articles:\n${moved}`)];
  const last = articles.value?.range[1] ?? articles.key.range[1];
  const cleared = firstArticle ? [] : [{ start: articles.key.range[1], end: last, text: ':' }];
  return [...cuts, ...emptied, ...cleared, insert(lineEnd(last), moved)];
}

/** Keeps the comments, but not the spacing. Nothing where an alias stands in the way. */
function reprint(yaml: YAML.Document, { version, params, drafts }: Amendment): string | undefined {
  try {
    yaml.set('version', version);
    for (const [name, value] of params) yaml.setIn(['params', name, 'value'], value);
    if (drafts.length > 0 && !YAML.isMap(yaml.get('articles'))) yaml.set('articles', new YAML.YAMLMap());
    const [from, to] = [yaml.get('drafts'), yaml.get('articles')];
    if (YAML.isMap(from) && YAML.isMap(to)) {
      to.items.push(...from.items.filter(({ key }) => drafts.includes(String(key))));
      from.items = from.items.filter((pair) => !to.items.includes(pair));
    }
    return yaml.toString({ lineWidth: 0 });
  } catch {
    return undefined;
  }
}
