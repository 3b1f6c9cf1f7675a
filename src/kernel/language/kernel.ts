import { parseSource, type Source } from '../../config/document.ts';
import { checkAction, countMoves } from './actions.ts';
import { checkDefine, checkExpression, type Scope } from './expression.ts';
import { checkLimit, lookUp, mistake } from './mistakes.ts';
import { contains, countCombinations, localsOf, type Define, type Kernel, type Snippet } from './model.ts';
import { kernelSchema, name as nameSchema, type KernelFile } from './schema.ts';
import { checkRules, inFileOrder, snippetAt } from './source.ts';
import { BOOL, readDomain, readRange } from './types.ts';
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
  for (const section of ['articles', 'drafts'] as const) {
    for (const [id, { text, on, require }] of inFileOrder(source, section, file[section])) {
      if (kernel.articles.has(id))
        throw mistake(source.at([section, id], true), `"${id}" is both an article and a draft.`);
      kernel[section].set(id, text);
      const snippet = snippetAt(source, [section, id, 'require'], require);
      for (const [at, name] of on.entries()) {
        const action = lookUp(kernel.actions, 'action', name, source.at([section, id, 'on', at]));
        const checked = checkExpression(snippet, BOOL, { ...scope, on: name }, localsOf(action));
        action[section].push({ article: id, require: checked });
      }
    }
  }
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
    const { value, range: written } = typeof given === 'object' ? given : { value: given, range: undefined };
    const range = written === undefined ? undefined : readRange(snippetAt(source, ['params', name, 'range'], written));
    if (range && !contains(range, value))
      throw mistake(source.at(['params', name, 'value']), `${value} is outside the range ${range.name} of ${name}.`);
    kernel.params.set(name, { value, range });
  }

  for (const [head, body] of Object.entries(file.define)) {
    const key = snippetAt(source, ['define', head], head, true);
    const [name, define] = readDefine(key, snippetAt(source, ['define', head], body));
    claim(name, 'a define', key.at());
    kernel.defines.set(name, define);
  }

  let cells = 0;
  for (const [name, written] of Object.entries(file.state)) {
    const where = source.at(['state', name], true);
    claim(name, 'a state variable', where);
    const per = written.per.map((set, at) =>
      readDomain(snippetAt(source, ['state', name, 'per', at], set), kernel.sets),
    );
    const domain = readDomain(snippetAt(source, ['state', name, 'type'], written.type), kernel.sets);
    checkLimit('cells of state', (cells += countCombinations(per)), where);
    const init = checkInit(written.init, { per, domain }, scope, (path, text) =>
      snippetAt(source, ['state', name, 'init', ...path], text),
    );
    kernel.state.set(name, { name, per, domain, init, where });
  }
}
