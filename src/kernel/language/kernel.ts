import { parseSource, type Source } from '../../config/document.ts';
import { checkAction, countMoves } from './actions.ts';
import { checkArticles } from './articles.ts';
import { checkDefine, type Scope } from './expression.ts';
import { checkLimit, mistake } from './mistakes.ts';
import { countCombinations, type Define, type Kernel, type Snippet } from './model.ts';
import { checkParam } from './params.ts';
import { kernelSchema, name as nameSchema, type KernelFile } from './schema.ts';
import { checkRules, inFileOrder, snippetAt } from './source.ts';
import { readDomain } from './types.ts';
import { checkInit } from './variables.ts';

/** Parses and type-checks a kernel. A mistake is a usage error with its file, line and column. */
export function loadKernel(content: Uint8Array | string, fileName: string): Kernel {
  const source = parseSource(content, fileName);
  const file = checkRules(source, kernelSchema);
  const kernel: Kernel = {
    name: file.kernel,
    version: file.version,
    params: new Map(),
    sets: new Map(),
    state: new Map(),
    defines: new Map(),
    actions: new Map(),
    articles: new Map(),
    drafts: new Map(),
    replaces: new Map(),
  };
  const scope: Scope = { ...kernel, tally: { written: 0, played: 0 } };
  declareNames(kernel, file, source, scope);
  for (const [name, define] of kernel.defines) checkDefine(name, define, scope);
  let moves = 0;
  for (const [name, written] of inFileOrder(source, 'actions', file.actions)) {
    const action = checkAction(name, written, source, scope);
    checkLimit('possible moves', (moves += countMoves(action)), source.at(['actions', name], true));
    kernel.actions.set(name, action);
  }
  checkArticles(kernel, file, source, scope);
  return kernel;
}

/** `carried` or `votes(s, b)`, with its body. */
export function readDefine(head: Snippet, body: Snippet): [string, Define] {
  const [, name = '', list = ''] = /^\s*([^()\s]*)\s*(?:\(([^()]*)\))?\s*$/.exec(head.text) ?? [];
  const params = list.trim() === '' ? [] : list.split(',').map((param) => param.trim());
  const isName = (word: string): boolean => nameSchema.safeParse(word).success;
  if (
    !isName(name) ||
    !params.every((param) => param === 'actor' || isName(param)) ||
    new Set(params).size < params.length
  )
    throw mistake(
      head.at(),
      `"${head.text}" should be a name, or a name with distinct arguments, such as votes(slot).`,
    );
  return [name, { head: head.text, params, body }];
}

function declareNames(kernel: Kernel, file: KernelFile, source: Source, scope: Scope): void {
  const meanings = new Map<string, string>();
  const claim = (name: string, meaning: string, where: string): void => {
    const earlier = meanings.get(name);
    // Sets may share a member.
    if (earlier && !(earlier === meaning && meaning === 'a member of a set'))
      throw mistake(where, `"${name}" is already ${earlier}.`, 'Give each thing a name of its own.');
    meanings.set(name, meaning);
  };

  let listed = 0;
  for (const [name, members] of Object.entries(file.sets)) {
    const where = source.at(['sets', name], true);
    claim(name, 'a set', where);
    checkLimit('members in a set', members.length, where);
    checkLimit('members in all sets', (listed += members.length), where);
    for (const [at, member] of members.entries()) {
      const place = source.at(['sets', name, at]);
      if (members.indexOf(member) < at) throw mistake(place, `"${member}" appears twice in ${name}.`);
      claim(member, 'a member of a set', place);
    }
    kernel.sets.set(name, { kind: 'member', name, members });
  }

  for (const [name, given] of Object.entries(file.params)) {
    claim(name, 'a parameter', source.at(['params', name], true));
    kernel.params.set(name, checkParam(name, given, source, kernel.sets));
  }

  for (const [head, body] of Object.entries(file.define)) {
    const key = snippetAt(source, ['define', head], head, true);
    const [name, define] = readDefine(key, snippetAt(source, ['define', head], body));
    claim(name, 'a define', key.at());
    kernel.defines.set(name, define);
  }

  let [cells, starts] = [0, 1];
  // Tables come first, since a first value may read them.
  const variables = [
    ...Object.entries(file.tables).map(([name, table]) => ['tables', name, 'values', table, table.values] as const),
    ...Object.entries(file.state).map(([name, variable]) => ['state', name, 'init', variable, variable.init] as const),
  ];
  for (const [section, name, key, written, given] of variables) {
    const isTable = section === 'tables';
    const where = source.at([section, name], true);
    claim(name, isTable ? 'a table' : 'a state variable', where);
    const per = written.per.map((set, at) =>
      readDomain(snippetAt(source, [section, name, 'per', at], set), kernel.sets),
    );
    const domain = readDomain(snippetAt(source, [section, name, 'type'], written.type), kernel.sets);
    checkLimit('cells of state', (cells += countCombinations(per)), where);
    const init = checkInit(given, { key, per, domain }, scope, (path, text) =>
      snippetAt(source, [section, name, key, ...path], text),
    );
    if (isTable && init.some((values) => values.length > 1))
      throw mistake(where, `the table ${name} has a list for a value.`, 'Give a map, with one value for each member.');
    checkLimit('first states', (starts = init.reduce((total, values) => total * values.length, starts)), where);
    kernel.state.set(name, { name, per, domain, init, where, isTable });
  }
}
