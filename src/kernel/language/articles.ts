import type { Source } from '../../config/document.ts';
import { checkExpression, type Scope } from './expression.ts';
import { lookUp, mistake } from './mistakes.ts';
import { localsOf, type Kernel } from './model.ts';
import type { KernelFile } from './schema.ts';
import { inFileOrder, snippetAt } from './source.ts';
import { BOOL } from './types.ts';

/** Adds the articles and the drafts to a kernel that has its actions. */
export function checkArticles(kernel: Kernel, file: KernelFile, source: Source, scope: Scope): void {
  const repealed = Object.values(file.articles).flatMap(({ replaces }) => replaces);
  for (const section of ['articles', 'drafts'] as const) {
    for (const [id, { text, on, require, replaces }] of inFileOrder(source, section, file[section])) {
      const where = source.at([section, id], true);
      if (kernel.articles.has(id)) throw mistake(where, `"${id}" is both an article and a draft.`);
      if ((on === undefined) !== (require === undefined)) {
        const hint = 'Give both. An article that is only prose has neither.';
        throw mistake(where, `"${id}" has ${on ? '`on` but no `require`' : '`require` but no `on`'}.`, hint);
      }
      kernel[section].set(id, text);
      for (const [at, old] of replaces.entries()) {
        const place = source.at([section, id, 'replaces', at]);
        if (section === 'articles' && Object.hasOwn(file.articles, old))
          throw mistake(place, `"${id}" is in force, and replaces "${old}", which is still there.`, `Remove "${old}".`);
        // A rival draft may have replaced it already.
        if (!repealed.includes(old)) lookUp(kernel.articles, 'article', old, place);
      }
      const inForce = replaces.filter((old) => kernel.articles.has(old));
      if (inForce.length > 0) kernel.replaces.set(id, inForce);
      if (!on || require === undefined) continue;
      const snippet = snippetAt(source, [section, id, 'require'], require);
      for (const [at, name] of on.entries()) {
        const action = lookUp(kernel.actions, 'action', name, source.at([section, id, 'on', at]));
        const checked = checkExpression(snippet, BOOL, { ...scope, on: name }, localsOf(action));
        action[section].push({ article: id, require: checked });
      }
    }
  }
}

/** The ids of the articles, or drafts, that bear on no action. */
export function proseIn(kernel: Kernel, section: 'articles' | 'drafts'): string[] {
  const played = new Set(
    [...kernel.actions.values()].flatMap((action) => action[section].map(({ article }) => article)),
  );
  return [...kernel[section].keys()].filter((id) => !played.has(id));
}
