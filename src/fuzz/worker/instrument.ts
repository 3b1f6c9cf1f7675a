// Adds sensors to JavaScript. Text is only ever inserted, and never a line break, so the code means what it meant.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { AnyNode, BinaryExpression, CallExpression, Program } from 'acorn';
import { constantOf, harvestNode, isProse, trimHarvest } from './harvest.ts';
import { findImportCalls } from './import-calls.ts';
import type { Harvest, ImportCall, WorkerSetup } from './protocol.ts';
import { LAW_SITES, SENSORS, SITES } from './sites.ts';
import { describeSites, type Branch } from './site-digests.ts';
import { childrenOf, nameOf, parseProgram } from './syntax.ts';

const COMPARISONS = new Set(['===', '!==', '==', '!=', '<', '<=', '>', '>=']);
/** Built-in methods that decide something where no branch shows it. */
const SEARCHES = new Set(
  'test exec match matchAll search replace replaceAll split includes indexOf lastIndexOf startsWith endsWith has'.split(
    ' ',
  ),
);
/** Parsing more than this would take longer than a search. */
const MAX_SOURCE = 4 * 2 ** 20;

/** The same for the same file and source in any thread, so that sites need no registry. */
export function instrument(source: string, file: string, setup: WorkerSetup): string {
  if (source.length > MAX_SOURCE || source.includes(`${SENSORS}.words(`)) return source;
  const digest = createHash('sha256')
    .update(`${file === setup.file}${source}`)
    .digest();
  const cached = join(setup.cache, digest.toString('hex'));
  if (setup.cache && existsSync(cached)) return readFileSync(cached, 'utf8');
  const program = parseProgram(source);
  if (!program) return source;
  const law = file === setup.file ? setup.name : undefined;
  const path = relative('.', file);
  const isOwn = setup.observes && !law && !/^\.\.|(^|\/)node_modules\//.test(path);
  const result = addSensors(source, program, digest.readUInt32LE(), { law, path: isOwn ? path : undefined });
  if (setup.cache) writeFileSync(cached, result);
  return result;
}

/** Data as a string literal of its JSON. JSON leaves two of JavaScript's line breaks unescaped. */
function oneLineLiteral(data: unknown): string {
  return JSON.stringify(JSON.stringify(data)).replace(
    /[\u2028\u2029]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16)}`,
  );
}

/** Whether the two sides say more than the branch does. Those that do not are also the ones that run most. */
function isTelling(comparison: BinaryExpression, parent: AnyNode | undefined): boolean {
  const isBlank = (side: AnyNode): boolean =>
    side.type === 'Literal' ? side.value === null || typeof side.value === 'boolean' : nameOf(side) === 'undefined';
  const countsRounds = parent?.type === 'ForStatement' && parent.test === comparison;
  return !countsRounds && !isProse(comparison) && !isBlank(comparison.left) && !isBlank(comparison.right);
}

/** `law` is set for the law's own file, and `path` for a file whose sites are to be told. */
function addSensors(
  source: string,
  program: Program,
  firstSite: number,
  { law, path }: { law?: string; path?: string },
): string {
  const isLaw = law !== undefined;
  const importCalls = isLaw ? findImportCalls(program, law) : undefined;
  const announced: [within: number, call: ImportCall][] = [];
  const functions = new Map<AnyNode, number>();
  const insertions: { at: number; text: string; closes: boolean }[] = [];
  const wrappers = new Map<AnyNode, [open: string, close: string][]>();
  const harvests = new Map<number, Harvest>();
  let sites = firstSite;

  const site = (): number => (isLaw ? sites++ % LAW_SITES : LAW_SITES + (sites++ % (SITES - LAW_SITES)));
  const branches: Branch[] = [];
  const hit = (body: AnyNode | undefined, test: AnyNode | null | undefined, id = site()): string => {
    if (path) branches.push({ id, body, test });
    return ` ${SENSORS}.hit(${id})`;
  };
  const wrap = (node: AnyNode, open: string, close: string): void => {
    wrappers.set(node, [...(wrappers.get(node) ?? []), [open, close]]);
  };
  const watch = (node: AnyNode, sensor: string, id: number): void => wrap(node, ` ${SENSORS}.${sensor}(${id},(`, '))');
  const countValue = (node: AnyNode, test: AnyNode, id?: number): void => wrap(node, `(${hit(node, test, id)},`, ')');
  const countStatement = (node: AnyNode, test?: AnyNode, after = ''): void =>
    wrap(node, `{${hit(node, test)};`, `}${after}`);
  /** After the directives, which count only at the start. */
  const prepend = (body: AnyNode[], start: number, text: string): void => {
    const directive = body.findLast((node) => node.type === 'ExpressionStatement' && node.directive !== undefined);
    insertions.push({ at: directive?.end ?? start, text: `;${text};`, closes: false });
  };

  const watchCall = (node: CallExpression): void => {
    const { callee } = node;
    const [first] = node.arguments;
    const id = site();
    const isSearch = callee.type === 'MemberExpression' && SEARCHES.has(nameOf(callee) ?? '');
    if (isSearch && callee.object.type !== 'Super' && first && first.type !== 'SpreadElement') {
      watch(node, 'result', id);
      watch(callee.object, 'left', id);
      watch(first, 'sought', id);
    } else if (isLaw && callee.type !== 'Super') watch(node, 'output', id);
  };

  /** Returns the site of a function, under which the words in it are filed. */
  const plan = (node: AnyNode, parent: AnyNode | undefined, inChain: boolean): number | undefined => {
    switch (node.type) {
      case 'FunctionDeclaration':
      case 'FunctionExpression':
      case 'ArrowFunctionExpression': {
        const id = site();
        if (node.body.type === 'BlockStatement') prepend(node.body.body, node.body.start + 1, hit(node, null, id));
        else countValue(node.body, node, id);
        return id;
      }
      case 'IfStatement':
        countStatement(node.consequent, node.test, node.alternate ? '' : `else${hit(undefined, node.test)};`);
        if (node.alternate) countStatement(node.alternate, node.test);
        break;
      case 'ForStatement':
      case 'ForInStatement':
      case 'ForOfStatement':
      case 'WhileStatement':
      case 'DoWhileStatement':
        countStatement(node.body);
        break;
      case 'CatchClause':
        prepend([], node.body.start + 1, hit(node, null));
        break;
      case 'SwitchStatement': {
        const id = site();
        // Each case has a counter, so constant labels need only be traced: one sensor, and not one for each.
        const labels = node.cases.flatMap(({ test }) => (test ? [constantOf(test)] : []));
        const isConstant = !labels.includes(undefined);
        if (isConstant) wrap(node.discriminant, ` ${SENSORS}.among(${id},(`, `),${oneLineLiteral(labels)})`);
        else watch(node.discriminant, 'left', id);
        for (const branch of node.cases) {
          const { test, consequent, end } = branch;
          if (test && !isConstant) watch(test, 'right', id);
          prepend([], consequent[0]?.start ?? end, hit(branch, null));
        }
        break;
      }
      case 'ConditionalExpression':
        countValue(node.consequent, node.test);
        countValue(node.alternate, node.test);
        break;
      case 'LogicalExpression':
        countValue(node.right, node.left);
        break;
      case 'BinaryExpression':
        if (COMPARISONS.has(node.operator) && isTelling(node, parent)) {
          const id = site();
          watch(node.left, 'left', id);
          watch(node.right, 'right', id);
        }
        break;
      case 'MemberExpression':
        if (node.computed && node.property.type !== 'Literal' && !isLaw) watch(node.property, 'key', site());
        break;
      case 'CallExpression':
        // Brackets inside an optional chain would end its short circuit.
        if (!inChain) watchCall(node);
        break;
      default:
    }
    return undefined;
  };

  const visit = (node: AnyNode, parent: AnyNode | undefined, harvest: Harvest | undefined, inChain: boolean): void => {
    const call = importCalls?.get(node);
    if (call && !inChain) {
      const { callee, isCertain, within } = call;
      announced.push([functions.get(within)!, { callee, isCertain }]);
      wrap(node, ` ${SENSORS}.calling(${announced.length - 1})((`, '))');
    }
    const owner = plan(node, parent, inChain);
    if (owner !== undefined && isLaw) functions.set(node, owner);
    const around = wrappers.get(node) ?? [];
    for (const [text] of around) insertions.push({ at: node.start, text, closes: false });
    let below = isProse(node) ? undefined : harvest;
    if (owner !== undefined) harvests.set(owner, (below = harvests.get(owner) ?? {}));
    if (below) harvestNode(node, parent, below);
    for (const child of childrenOf(node)) {
      const isLink =
        inChain && (child === (node as CallExpression).callee || ('object' in node && child === node.object));
      visit(child, node, below, node.type === 'ChainExpression' || isLink);
    }
    for (const [, text] of around.toReversed()) insertions.push({ at: node.end, text, closes: true });
  };

  const outside: Harvest = {};
  visit(program, undefined, outside, false);
  const inside = [...harvests].map(([id, harvest]) => [id, trimHarvest(harvest)]);
  const told = path ? describeSites(source, path, branches, site()) : [];
  const words = oneLineLiteral([trimHarvest(outside), inside, announced, told]);

  let result = '';
  let done = 0;
  // The sort is stable, so wrappers that start or end together keep their nesting.
  for (const { at, text } of insertions.toSorted((a, b) => a.at - b.at || Number(b.closes) - Number(a.closes))) {
    result += source.slice(done, at) + text;
    done = at;
  }
  return `${result}${source.slice(done)}\n;${SENSORS}.words(${words});\n`;
}
