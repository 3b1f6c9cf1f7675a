// An amendment that singles out an actor stops that actor, and nobody who takes their place.
import { listed } from '../core/text.ts';
import { actorsOf } from './language/game.ts';
import { variableOf, walk, type Kernel, type Value, type Variable } from './language/model.ts';
import { startsOf } from './meanings.ts';

/** One line for each article that singles out an actor whom it did not before. */
export function namings(kernel: Kernel, earlier: Kernel): string[] {
  const before = singledOut(earlier, earlier);
  return [...singledOut(kernel, earlier)].flatMap(([article, actors]) => {
    const fresh = [...actors].filter((actor) => !before.get(article)?.has(actor));
    return fresh.length > 0
      ? [`Article ${article} names ${listed(fresh)}, so it does not bind anyone else in their place.`]
      : [];
  });
}

/** By article: the actors that it names, itself or through a set, a table or a variable that `earlier` lacks. */
function singledOut(kernel: Kernel, earlier: Kernel): Map<string, Set<string>> {
  const actors = actorsOf(kernel);
  const named = new Map<string, Set<string>>();
  for (const { article, require } of [...kernel.actions.values()].flatMap(({ articles }) => articles)) {
    const values: Value[] = [];
    walk(require, (node) => {
      const domain =
        node.op === 'in' ? node.domain : 'local' in node && node.op !== 'local' ? node.local.domain : undefined;
      if (node.op === 'value') values.push(node.value);
      if (node.op === 'param') values.push(kernel.params.get(node.name)!.value);
      if (domain?.kind === 'member' && !earlier.sets.has(domain.name)) values.push(...domain.members);
      if (node.op === 'read' && !earlier.state.has(node.variable.name))
        values.push(...oddOnesOut(kernel, node.variable));
    });
    named.set(article, new Set([...(named.get(article) ?? []), ...actors.filter((actor) => values.includes(actor))]));
  }
  return named;
}

/** The actors that a variable starts by holding, or whose cells start unlike most. */
function oddOnesOut(kernel: Kernel, { name, per }: Variable): Value[] {
  const cells = [...startsOf(kernel)].filter(([cell]) => variableOf(cell) === name);
  if (per.length === 0) return cells.flatMap(([, values]) => (values.length === 1 ? values : []));
  const share = (values: Value[]): number => cells.filter(([, other]) => other.join() === values.join()).length;
  const most = Math.max(...cells.map(([, values]) => share(values)));
  return cells.filter(([, values]) => share(values) < most).flatMap(([cell]) => cell.split(/\W+/).slice(1));
}
