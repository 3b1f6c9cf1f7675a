// Names each branch by its text. Two versions then show which branches differ, even in built code that no diff covers.
import { createHash } from 'node:crypto';
import type { AnyNode } from 'acorn';
import type { Site } from './protocol.ts';

export interface Branch {
  id: number;
  /** An `if` with no `else` has a branch with no body. */
  body: AnyNode | undefined;
  test: AnyNode | null | undefined;
}

/** Layout, quotes and whole-line comments say nothing. */
const digestOf = (text: string): string =>
  createHash('md5')
    .update(text.replace(/^\s*(\/\/.*|\/\*[^]*?\*\/)/gm, '').replace(/[\s;'"]+/g, ''))
    .digest('base64')
    .slice(0, 12);

/** A branch that holds a changed one has changed too. `top` is a site that no call runs: the code outside all branches. */
export function describeSites(source: string, file: string, branches: Branch[], top: number): Site[] {
  const textOf = (node: Branch['test']): string => (node ? source.slice(node.start, node.end) : '');
  const startOf = ({ body, test }: Branch): number => (body ?? test)?.start ?? 0;
  const sites: Site[] = [];
  let [line, counted, outside, covered] = [1, 0, '', 0];
  for (const branch of branches.toSorted((a, b) => startOf(a) - startOf(b))) {
    const { id, body, test } = branch;
    for (; counted < startOf(branch); counted++) if (source[counted] === '\n') line++;
    sites.push([id, digestOf(`${textOf(test)}?${textOf(body)}`), file, line]);
    if (!body?.type.includes('Function') || body.start < covered) continue;
    outside += source.slice(covered, body.start);
    covered = body.end;
  }
  return [...sites, [top, digestOf(outside + source.slice(covered)), file, 1]];
}
