// Small random kernels that use the whole language. Most never name an actor, so that symmetry has work to do.
import fc from 'fast-check';

export function dice(seed: number) {
  const draws = fc.infiniteStream(fc.noBias(fc.nat(1_000_000)));
  const stream = fc.sample(draws, { seed, numRuns: 1 })[0]!;
  const below = (limit: number): number => stream.next().value % limit;
  return {
    below,
    chance: (percent: number) => below(100) < percent,
    pick: <T>(choices: T[]) => choices[below(choices.length)]!,
    some: <T>(least: number, most: number, make: (at: number) => T) =>
      Array.from({ length: least + below(most - least + 1) }, (_, at) => make(at)),
  };
}

const VARIABLES = {
  n: { type: '0..3', init: 1 },
  signed: { type: '-2..1', init: -1 },
  flag: { type: 'bool', init: false },
  hue: { type: 'Hue', init: 'red' },
  chair: { type: 'Member', init: 'bo' },
  deputy: { type: 'Member', init: 'cy' },
  mark: { per: ['Member'], type: 'bool', init: false },
  purse: { per: ['Member'], type: '0..2', init: { ada: 0, bo: 2, cy: 0 } },
  wears: { per: ['Member'], type: 'Hue', init: 'blue' },
  busy: { per: ['Clerk'], type: 'bool', init: false },
  slot: { per: ['0..1'], type: '0..1', init: 0 },
  grid: { per: ['Hue', 'Member'], type: 'bool', init: false },
  proxy: { per: ['Member'], type: 'Member', init: 'ada' },
  serves: { per: ['Clerk'], type: 'Member', init: 'ada' },
} as Record<string, { per?: string[]; type: string; init: unknown }>;

/** Goals about these take several moves to reach. */
const TOTALS = {
  n: 'n',
  mark: 'Member.count(m, mark[m])',
  purse: 'Member.sum(m, purse[m])',
  busy: 'Clerk.count(c, busy[c])',
  wears: 'Member.count(m, wears[m] == red)',
  proxy: 'Member.count(m, proxy[proxy[m]] == m)',
} as Record<string, string>;

/** Never read or set: they only push the other cells across the words of a packed state. */
const PADDING = [
  {},
  {},
  { pad: { type: '0..500000000', init: 7 } },
  { pad: { per: ['Member'], type: '0..1000000000', init: 5 } },
  { pad: { per: ['0..9'], type: '0..100000000', init: 3 } },
];

const SETS = {
  Member: ['ada', 'bo', 'cy'],
  Clerk: ['pat', 'sam'],
  Hue: ['red', 'blue'],
  Paint: ['blue', 'grey', 'red'],
};

type Locals = Record<string, string>;

export function randomKernel(seed: number) {
  const { below, chance, pick, some } = dice(seed);
  const names = [...new Set([...some(1, 3, () => pick(Object.keys(VARIABLES))), pick(['mark', 'purse', 'busy'])])];
  const [namesActors, mayFault] = [chance(20), chance(15)];
  let inTournament = false;
  let prefix = () => '';

  const read = (name: string, locals: Locals, depth: number) =>
    name + (VARIABLES[name]!.per ?? []).map((set) => `[${value(set, locals, depth - 1)}]`).join('');
  const canIndex = (name: string, locals: Locals) => (VARIABLES[name]!.per ?? []).every((set) => hasValue(set, locals));
  const hasValue = (set: string, locals: Locals) =>
    !['Member', 'Clerk'].includes(set) ||
    namesActors ||
    Object.values(locals).includes(set) ||
    names.some((name) => !VARIABLES[name]!.per && VARIABLES[name]!.type === set);
  const kindOf = (type: string) => (type.includes('..') ? 'int' : type);

  function leaf(kind: string, locals: Locals, depth: number): string {
    const reads = names.filter(
      (name) =>
        kindOf(VARIABLES[name]!.type) === kind && (depth >= 0 || !VARIABLES[name]!.per) && canIndex(name, locals),
    );
    const bound = Object.keys(locals).filter((name) => kindOf(locals[name]!) === kind);
    const literals = { int: ['0', '1', '2', '(-1)', 'limit'], bool: ['true', 'false'], Hue: SETS.Hue }[kind];
    const plain = literals ?? (namesActors ? SETS[kind as 'Member'] : []);
    if (reads.length > 0 && (chance(70) || bound.length + plain.length === 0))
      return prefix() + read(pick(reads), locals, depth);
    return pick(bound.length > 0 && (chance(70) || plain.length === 0) ? bound : plain);
  }

  function quantified(method: string, kind: string, locals: Locals, depth: number) {
    const set = pick(['Member', 'Member', 'Clerk', 'Hue', ...(inTournament ? ['Coalition'] : [])]);
    const inner = { ...locals, [`q${depth}`]: set === 'Coalition' ? 'Anyone' : set };
    const body = any(kind, inner, depth - 1);
    return `${set}.${method}(q${depth}, ${body})`;
  }

  function any(kind: string, locals: Locals, depth: number): string {
    if (depth <= 0) return leaf(kind, locals, depth);
    const [int, bool] = ['int', 'bool'].map((of) => () => any(of, locals, depth - 1)) as [() => string, () => string];
    const same = () => any(kind, locals, depth - 1);
    const shapes = [() => leaf(kind, locals, depth), same, () => `(${bool()} ? ${same()} : ${same()})`];
    if (kind === 'int')
      shapes.push(
        () => `(${int()} ${pick(['+', '-', '*'])} ${int()})`,
        () => `(${int()} ${pick(['/', '%'])} ${mayFault ? int() : pick(['2', '(-2)', '3'])})`,
        () => `${pick(['min', 'max', 'gap'])}(${int()}, ${int()})`,
        () => quantified('count', 'bool', locals, depth),
        () => quantified('sum', 'int', locals, depth),
      );
    const set = pick(['Hue', 'Member', 'Clerk'].filter((one) => hasValue(one, locals)));
    const member = () => any(set, locals, depth - 1);
    if (kind === 'bool')
      shapes.push(
        () => `(${int()} ${pick(['<', '<=', '>', '>=', '==', '!='])} ${int()})`,
        () => `(${int()} ${pick(['<', '>', '=='])} ${int()})`,
        () => `(${bool()} ${pick(['&&', '||', '==', '!='])} ${bool()})`,
        () => `!(${bool()})`,
        () => `(${member()} ${pick(['==', '!='])} ${member()})`,
        () => `(${member()} in ${inTournament && set === 'Member' ? 'Coalition' : set === 'Hue' ? 'Paint' : set})`,
        () => quantified(pick(['all', 'exists']), 'bool', locals, depth),
      );
    return pick(shapes)();
  }

  function value(type: string, locals: Locals, depth: number) {
    const [least, most] = type.split('..');
    const written = any(kindOf(type), locals, depth);
    return most === undefined || (mayFault && chance(30)) ? written : `max(${least}, min(${most}, ${written}))`;
  }

  /** Values that step or flip keep the state moving, where random ones would soon settle. */
  function assignment(name: string, locals: Locals) {
    const [cell, { type }] = [read(name, locals, 1), VARIABLES[name]!];
    const [least, most] = type.split('..');
    const stepped = most ? `${cell} == ${most} ? ${least} : ${cell} + 1` : type === 'bool' && `!${cell}`;
    return [cell, (chance(65) && stepped) || value(type, locals, 2)];
  }

  function clause(outer: Locals) {
    const each = chance(30) ? { each: pick(['Member', 'Member', 'Clerk', 'Hue']) } : {};
    const locals = { ...outer, ...each } as Locals;
    const settable = names.filter((name) => canIndex(name, locals) && hasValue(VARIABLES[name]!.type, locals));
    const set = settable.length > 0 ? some(1, 2, () => assignment(pick(settable), locals)) : [];
    return { for: each, if: chance(35) ? any('bool', locals, 2) : true, set: Object.fromEntries(set) };
  }

  const actions = some(2, 4, (at) => {
    const by = pick(['Member', 'Member', 'Member', 'Clerk', undefined]);
    const args = chance(50) ? { arg: pick(['Member', 'Hue', 'bool', '0..2']) } : {};
    const locals = { ...args, ...(by && { actor: by }) } as Locals;
    const when = chance(30) ? any('bool', locals, 2) : true;
    return { name: `act${at}`, locals, written: { by, args, when, do: some(1, 2, () => clause(locals)) } };
  });
  const articles = some(0, 2, (at) => {
    const { name, locals } = pick(actions);
    return [`1.${at}`, { text: 'An article.', on: [name], require: any('bool', locals, 2) }];
  });
  const kernel = {
    kernel: 'random',
    version: '1',
    params: { limit: 1 + below(2) },
    sets: SETS,
    state: { ...pick(PADDING), ...Object.fromEntries(names.map((name) => [name, VARIABLES[name]])) },
    define: { 'gap(a, b)': 'a > b ? a - b : b - a' },
    actions: Object.fromEntries(actions.map(({ name, written }) => [name, written])),
    articles: Object.fromEntries(articles),
  };

  inTournament = true;
  const acted = actions.filter(({ written }) => written.by);
  const actors = [...new Set(acted.flatMap(({ written }) => SETS[written.by as 'Member']))];
  const others = (acted.length > 0 ? some(0, 3, () => pick(acted)) : []).map(({ name, locals }) => ({
    move: name,
    when: chance(50) ? any('bool', locals, 2) : true,
    before: chance(25) ? actions.map((action) => action.name) : some(0, 2, () => pick(actions).name),
  }));
  // Honest players who all wait for each other can stall the game.
  if (chance(20))
    others.push(...acted.map(({ name }) => ({ move: name, when: true, before: actions.map((one) => one.name) })));
  const total = ['0', ...names.flatMap((name) => TOTALS[name] ?? [])].join(' + ');
  const objectives = some(5, 5, (at) => [
    `goal${at}`,
    `${any('bool', {}, at < 2 ? 3 : 0)} && ${at < 2 ? any('int', {}, 2) : total} + seen == ${at + below(3)}`,
  ]);
  prefix = () => (chance(50) ? 'next.' : '');
  const watched = pick(actions);
  const after = { [watched.name]: `${any('bool', watched.locals, 2)} ? min(seen + 1, 2) : 0` };
  const tournament = {
    coalition: chance(50) ? actors.filter(() => chance(40)) : undefined,
    others,
    watch: { seen: { type: '0..2', init: 0, after } },
    objectives: { ...Object.fromEntries(objectives), never: false },
    budget: { states: 400 },
  };
  return { kernel, tournament };
}
