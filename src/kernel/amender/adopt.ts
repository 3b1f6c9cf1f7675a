// Moves drafts, with their comments, to the end of the articles. Either section may be a block or in { }.
import * as YAML from 'yaml';
import {
  commentsIn,
  endOf,
  entriesOf,
  entryOf,
  inkEnd,
  insert,
  isFlow,
  lineEnd,
  lineStart,
  marginOf,
  startsLine,
  type YamlPair,
  type Splice,
} from './splices.ts';

/** A draft on its way. */
interface Moved {
  /** Whole lines, for a block with this margin. */
  lines(margin: string): string;
  /** One entry for a map in { }, and the comments to put above it. */
  entry(): { text: string; comments: string[] };
}

/** Nothing where a draft is not written out in the text. */
export function adopt(text: string, yaml: YAML.Document, ids: string[]): Splice[] | undefined {
  const [drafts, articles] = [entryOf(yaml.contents, 'drafts'), entryOf(yaml.contents, 'articles')];
  const chosen = ids.flatMap((id) => entryOf(drafts?.value, id) ?? []);
  if (!drafts || chosen.length < ids.length) return undefined;
  const { cuts, moved } = isFlow(drafts.value)
    ? outOfFlow(text, drafts, chosen)
    : outOfBlock(text, yaml, drafts, chosen);

  const last = entriesOf(articles?.value).at(-1);
  if (articles && last && isFlow(articles.value)) return [...cuts, ...intoFlow(text, articles, last, moved)];
  if (isFlow(yaml.contents)) {
    const map = `{ ${moved.map((one) => one.entry().text).join(', ')} }`;
    if (!articles?.value) return [...cuts, insert(drafts.key.range[0], `"articles": ${map}, `)];
    return [...cuts, { start: articles.value.range[0], end: endOf(articles), text: map }];
  }
  const outer = marginOf(text, drafts.key);
  const model = last ?? (isFlow(drafts.value) ? undefined : chosen[0]);
  const lines = moved.map((one) => one.lines(model ? marginOf(text, model.key) : `${outer}  `)).join('');
  if (!articles) return [...cuts, insert(lineStart(text, drafts.key.range[0]), `${outer}articles:\n${lines}`)];
  const end = endOf(articles);
  if (last) return [...cuts, insert(lineEnd(text, end), lines)];
  const start = articles.key.range[1];
  const comments = commentsIn(text.slice(start, end)).map((comment) => ` ${comment}\n`);
  return [...cuts, { start, end: inkEnd(text, end), text: `:${comments.join('')}` }, insert(lineEnd(text, end), lines)];
}

/** Takes an article out, with the comments above it. */
export function repeal(text: string, yaml: YAML.Document, id: string): Splice[] {
  const articles = entryOf(yaml.contents, 'articles');
  const article = entryOf(articles?.value, id);
  if (!articles || !article) return [];
  return (isFlow(articles.value) ? outOfFlow(text, articles, [article]) : outOfBlock(text, yaml, articles, [article]))
    .cuts;
}

function outOfBlock(
  text: string,
  yaml: YAML.Document,
  drafts: YamlPair,
  chosen: YamlPair[],
): { cuts: Splice[]; moved: Moved[] } {
  const cuts: Splice[] = [];
  const moved = chosen.map((draft): Moved => {
    const indent = marginOf(text, draft.key);
    let start = lineStart(text, draft.key.range[0]);
    while (text.startsWith(`${indent}#`, lineStart(text, start - 1))) start = lineStart(text, start - 1);
    const end = lineEnd(text, endOf(draft));
    cuts.push({ start, end, text: '' });
    const lines = (margin: string): string =>
      text.slice(start, end).replace(new RegExp(`^ {${indent.length}}`, 'gm'), margin);
    const { key, value } = draft;
    const entry = (): ReturnType<Moved['entry']> => {
      const written = text.slice(key.range[0], endOf(draft));
      const asJson = (): string => `${text.slice(key.range[0], key.range[1])}: ${JSON.stringify(value?.toJS(yaml))}`;
      return { text: isFlow(value) && !written.includes('\n') ? written : asJson(), comments: commentsIn(lines('')) };
    };
    return { lines, entry };
  });
  if (chosen.length === entriesOf(drafts.value).length) {
    const afterKey = drafts.key.range[1];
    cuts.push(insert(afterKey + /^\s*:( +&\S+)?/.exec(text.slice(afterKey))![0].length, ' {}'));
  }
  return { cuts, moved };
}

/** Comments between the entries stay where they are. */
function outOfFlow(text: string, drafts: YamlPair, chosen: YamlPair[]): { cuts: Splice[]; moved: Moved[] } {
  const all = entriesOf(drafts.value);
  const lastKept = all.findLast((draft) => !chosen.includes(draft));
  const cuts = all.flatMap((draft): Splice[] => {
    const [start, end] = [draft.key.range[0], endOf(draft)];
    const gap = /^(?:\s|#.*\n)*(?=,)/.exec(text.slice(end))?.[0];
    const comma = gap === undefined ? [] : [{ start: end + gap.length, end: end + gap.length + 1, text: '' }];
    if (!chosen.includes(draft)) return draft === lastKept && draft !== all.at(-1) ? comma : [];
    const rest = /^ *,? *\n/.exec(text.slice(end))?.[0];
    if (rest && startsLine(text, draft.key) && (gap === undefined || rest.includes(',')))
      return [{ start: lineStart(text, start), end: end + rest.length, text: '' }];
    const spaces = text.slice(inkEnd(text, start), start);
    return [{ start: spaces.includes('\n') ? start : start - spaces.length, end, text: '' }, ...comma];
  });
  const moved = chosen.map((draft): Moved => {
    const [start, afterKey] = draft.key.range;
    const written = text.slice(start, afterKey) + text.slice(afterKey, endOf(draft)).replace(/^\s*:(?=\S)/, ': ');
    return {
      lines: (margin) => `${margin}${written.replaceAll('\n', `\n${margin} `)}\n`,
      entry: () => ({ text: written, comments: [] }),
    };
  });
  return { cuts, moved };
}

function intoFlow(text: string, articles: YamlPair, last: YamlPair, moved: Moved[]): Splice[] {
  const ownLines = startsLine(text, last.key);
  const margin = ownLines ? marginOf(text, last.key) : `${marginOf(text, articles.key)}  `;
  const entries = moved.map((one) => {
    const { text: entry, comments } = one.entry();
    return ownLines || comments.length > 0
      ? [...comments, entry].map((line) => `\n${margin}${line}`).join('')
      : ` ${entry}`;
  });
  const end = endOf(last);
  // A comment after the last article stays beside it.
  const [tail, comma] = /^( *,)? +#.*/.exec(text.slice(end)) ?? [];
  if (!ownLines || tail === undefined) return [insert(end, `,${entries.join(',')}`)];
  return comma
    ? [insert(end + tail.length, `${entries.join(',')},`)]
    : [insert(end, ','), insert(end + tail.length, entries.join(','))];
}
