// Writes an amendment into a kernel's text. Comments and layout stay, so the diff is the amendment and no more.
import * as YAML from 'yaml';
import { parseSource, type Source } from '../../config/document.ts';
import { canonicalJson } from '../../core/digest.ts';
import { unlessMistaken, UsageError } from '../../core/errors.ts';
import type { Value } from '../language/model.ts';
import { adopt, repeal } from './adopt.ts';
import { untied } from './aliases.ts';
import { applied, commentsIn, inkEnd, isFlow, type Splice } from './splices.ts';

export interface Amendment {
  version: string;
  params: Map<string, Value>;
  /** The ids of the drafts to adopt. */
  drafts: string[];
  /** The ids of the articles that those take out. Their comments go with them. */
  repealed?: string[];
}

export function rewrite(original: string, amendment: Amendment): string {
  return (amendment.repealed ?? []).reduce(withoutArticle, tunedAndAdopted(original, amendment));
}

function withoutArticle(original: string, id: string): string {
  const source = parseSource(untied(parseSource(original, 'kernel'), [['articles', id]]), 'kernel');
  const kernel = source.value as { articles: Section };
  const { [id]: _repealed, ...articles } = kernel.articles ?? {};
  const text = applied(source.text, repeal(source.text, source.yaml, id));
  if (canonicalJson(parsed(text)?.value ?? null) === canonicalJson({ ...kernel, articles })) return text;
  throw unwritable([['articles', id]]);
}

function tunedAndAdopted(original: string, amendment: Amendment): string {
  const source = parseSource(original.endsWith('\n') ? original : `${original}\n`, 'kernel');
  const wanted = canonicalJson(amended(source.value, amendment));
  // Splicing cannot follow every way to write YAML, so the result is checked.
  const attempt = (from: Source | undefined): string | undefined => {
    const text = from && spliced(from, amendment);
    if (text === undefined || commentsOf(text) !== commentsOf(source.text)) return undefined;
    return canonicalJson(parsed(text)?.value ?? null) === wanted ? text : undefined;
  };
  const paths = [
    ['version'],
    ...[...amendment.params.keys()].map((name) => ['params', name, 'value']),
    ...amendment.drafts.flatMap((id) => [
      ['drafts', id],
      ['articles', id],
    ]),
  ];
  const text = attempt(source) ?? attempt(parsed(untied(source, paths)));
  if (text !== undefined) return text;
  throw unwritable(paths);
}

function unwritable(paths: string[][]): UsageError {
  const places = paths.map((path) => path.join('.')).join(', ');
  return new UsageError(
    'bad-kernel',
    `The amendment cannot be written into the kernel without reformatting it: ${places}.`,
    'Write those entries as plain `key: value`, with no anchor or tag on a key.',
  );
}

const parsed = (text: string): Source | undefined => unlessMistaken(() => parseSource(text, 'kernel'));

const commentsOf = (text: string): string => (text.includes('#') ? commentsIn(text).toSorted().join('\n') : '');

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

function spliced({ text, yaml }: Source, { version, params, drafts }: Amendment): string | undefined {
  const replace = (path: string[], written: string): Splice | undefined => {
    const node: unknown = yaml.getIn(path, true);
    if (!YAML.isNode(node) || !node.range) return undefined;
    return { start: node.range[0], end: inkEnd(text, node.range[1]), text: written };
  };
  const splices = [
    replace(['version'], JSON.stringify(version)),
    ...[...params].map(([name, value]) =>
      replace(
        ['params', name, 'value'],
        typeof value === 'string' && isFlow(yaml.contents) ? JSON.stringify(value) : `${value}`,
      ),
    ),
    ...(drafts.length > 0 ? (adopt(text, yaml, drafts) ?? [undefined]) : []),
  ];
  return splices.every((one) => one !== undefined) ? applied(text, splices) : undefined;
}
