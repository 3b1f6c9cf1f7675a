import type { Source } from '../../config/document.ts';
import type { KeyPath } from '../../config/schema-errors.ts';
import { checkExpression, checkTarget, type Scope } from './expression.ts';
import { checkLimit, lookUp, mistake } from './mistakes.ts';
import { constant, countCombinations, localsOf, type Action, type Assignment, type Local } from './model.ts';
import type { ActionFile, Written } from './schema.ts';
import { snippetAt } from './source.ts';
import { BOOL, readDomain } from './types.ts';
import { checkInitial, literalOf } from './variables.ts';

export function countMoves(action: Action): number {
  return countCombinations(localsOf(action).map(({ domain }) => domain));
}

export function checkAction(name: string, file: ActionFile, source: Source, scope: Scope): Action {
  const snippet = (path: KeyPath, written: Written, atKey = false) =>
    snippetAt(source, ['actions', name, ...path], written, atKey);
  if (file.set && file.do)
    throw mistake(
      source.at(['actions', name], true),
      `${name} has both \`set\` and \`do\`.`,
      'Make the `set` a clause of `do`.',
    );

  const args = Object.entries(file.args).map(([arg, given]) => {
    const path = ['args', arg];
    if (typeof given === 'string') return { name: arg, domain: readDomain(snippet(path, given), scope.sets) };
    const domain = readDomain(snippet([...path, 'type'], given.type), scope.sets);
    if (given.default === undefined) return { name: arg, domain };
    const written = snippet([...path, 'default'], given.default);
    const value = literalOf(checkInitial(written, domain, scope));
    if (value === undefined) throw mistake(written.at(), 'a default must be a plain value.');
    return { name: arg, domain, default: value };
  });
  const by = file.by === undefined ? undefined : lookUp(scope.sets, 'set', file.by, snippet(['by'], file.by).at());
  const actor = by && { name: 'actor', domain: by };
  const action: Action = { name, actor, args, when: constant(true), clauses: [], articles: [], drafts: [] };
  checkLimit('possible moves', countMoves(action), source.at(['actions', name], true));

  const assignments = (path: KeyPath, set: Record<string, Written>, locals: Local[]): Assignment[] =>
    Object.entries(set).map(([key, written]) => {
      const left = snippet([...path, key], key, true);
      const target = checkTarget(left, scope, locals);
      const value = checkExpression(snippet([...path, key], written), target.variable.domain, scope, locals);
      return { ...target, value, where: left.at() };
    });
  const locals = localsOf(action);
  action.when = checkExpression(snippet(['when'], file.when), BOOL, scope, locals);
  if (file.set)
    action.clauses.push({ each: [], when: constant(true), assignments: assignments(['set'], file.set, locals) });
  for (const [at, clause] of (file.do ?? []).entries()) {
    const each = Object.entries(clause.for).map(([local, type]) => ({
      name: local,
      domain: readDomain(snippet(['do', at, 'for', local], type), scope.sets),
    }));
    const visible = [...locals, ...each];
    const when = checkExpression(snippet(['do', at, 'if'], clause.if), BOOL, scope, visible);
    action.clauses.push({ each, when, assignments: assignments(['do', at, 'set'], clause.set, visible) });
  }
  return action;
}
