// Edits to a YAML text, by offset.
import * as YAML from 'yaml';

export interface Splice {
  start: number;
  end: number;
  text: string;
}

export type YamlPair = YAML.Pair<YAML.ParsedNode, YAML.ParsedNode>;

export const insert = (at: number, text: string): Splice => ({ start: at, end: at, text });

/** Insertions at one offset come out in the order given. */
export function applied(text: string, splices: Splice[]): string {
  return splices
    .toSorted((a, b) => a.start - b.start || a.end - b.end)
    .reduceRight((result, { start, end, text: written }) => result.slice(0, start) + written + result.slice(end), text);
}

export function entriesOf(map: unknown): YamlPair[] {
  return YAML.isMap<YAML.ParsedNode, YAML.ParsedNode>(map) ? map.items : [];
}

export function entryOf(map: unknown, key: string): YamlPair | undefined {
  return entriesOf(map).find((pair) => YAML.isScalar(pair.key) && String(pair.key) === key);
}

export const isFlow = (node: unknown): boolean => YAML.isCollection(node) && node.flow === true;

export const lineStart = (text: string, offset: number): number => text.lastIndexOf('\n', offset - 1) + 1;

/** Where the last character before this offset that is not white space ends. */
export const inkEnd = (text: string, offset: number): number => text.slice(0, offset).trimEnd().length;

export const lineEnd = (text: string, offset: number): number => text.indexOf('\n', inkEnd(text, offset)) + 1;

export const endOf = ({ key, value }: YamlPair): number => (value ?? key).range[1];

/** The indentation of a node's line. */
export function marginOf(text: string, node: YAML.ParsedNode): string {
  return /^[ \t]*/.exec(text.slice(lineStart(text, node.range[0]), node.range[0]))![0];
}

export function startsLine(text: string, node: YAML.ParsedNode): boolean {
  return text.slice(lineStart(text, node.range[0]), node.range[0]).trim() === '';
}

export function commentsIn(text: string): string[] {
  const tokens = [...new YAML.Lexer().lex(text)];
  return tokens.filter((token, at) => token.startsWith('#') && tokens[at - 1] !== YAML.CST.SCALAR);
}
