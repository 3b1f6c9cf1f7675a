import { createRequire } from 'node:module';
import type { Language, Node, Tree } from 'web-tree-sitter';
import { remember } from '../../../core/memo.ts';
import type { Syntax } from './syntax.ts';

/** A node's indexes count UTF-16 units, as a string's do. No node may be used once `withParser` has returned. */
export type Parse = (syntax: Syntax, text: string) => Node | undefined;

const grammars = new Map<string, Promise<Language>>();
let library: Promise<typeof import('web-tree-sitter')> | undefined;

async function loadLibrary(): NonNullable<typeof library> {
  const loaded = await import('web-tree-sitter');
  await loaded.Parser.init();
  return loaded;
}

/** Loads only the grammars given. Trees live outside the garbage collector's reach, so they are freed here. */
export async function withParser<T>(syntaxes: Syntax[], use: (parse: Parse) => T | Promise<T>): Promise<T> {
  if (syntaxes.length === 0) return use(() => undefined);
  const { Language, Parser } = await (library ??= loadLibrary());
  const languages = new Map<string, Language>();
  for (const { grammar } of new Set(syntaxes)) {
    const file = createRequire(import.meta.url).resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${grammar}.wasm`);
    languages.set(grammar, await remember(grammars, grammar, () => Language.load(file)));
  }
  const parser = new Parser();
  const trees: Tree[] = [];
  try {
    return await use((syntax, text) => {
      const language = languages.get(syntax.grammar);
      const tree = language && parser.setLanguage(language).parse(text);
      if (tree) trees.push(tree);
      return tree?.rootNode;
    });
  } finally {
    for (const tree of trees) tree.delete();
    parser.delete();
  }
}
