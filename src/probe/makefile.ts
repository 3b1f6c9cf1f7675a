// The rules and variables of a Makefile, as far as its text tells. Includes, pattern rules and conditions are not evaluated.

interface Definition {
  kind: 'rule' | 'variable';
  /** A rule's targets, or a variable's name. */
  names: string[];
  /** A rule's prerequisites, or a variable's value. */
  value: string;
  /** Each line starts with a tab and ends with a newline. */
  recipe: string;
  text: string;
  at: number;
}

const REST = String.raw`(?:\\\r?\n|[^\n])*`;
const DEFINITION = new RegExp(
  String.raw`^(?:(?:export +|override +)?([\w.-]+)[ \t]*[:?+]{0,2}=(${REST})|([^\s#:=][^\n#:=]*)::?(?![:=])(${REST})((?:\n(?:(?:#.*|\r)?\n)*\t${REST})*))`,
  'gm',
);

export function definitionsIn(makefile: string): Definition[] {
  return [...makefile.matchAll(DEFINITION)].flatMap((match): Definition[] => {
    const [text, name, value = '', targets = '', head = '', body = ''] = match;
    const place = { text, at: match.index };
    if (name !== undefined) return [{ kind: 'variable', names: [name], value: plain(value), recipe: '', ...place }];
    const [, needs = '', inline] = /^([^;#]*)(?:;(.*))?/s.exec(head) ?? [];
    // A variable of one target.
    if (needs.includes('=')) return [];
    const recipe = `${inline === undefined ? '' : `\t${inline.trim()}\n`}${body && `${body.slice(1)}\n`}`;
    return [{ kind: 'rule', names: wordsIn(targets), value: plain(needs), recipe, ...place }];
  });
}

const plain = (text: string): string =>
  text
    .replace(/\\\r?\n/g, ' ')
    .replace(/#.*/s, '')
    .trim();
export const wordsIn = (text: string): string[] => text.match(/(?:\$\([^)]*\)|\S)+/g) ?? [];

export const named = (all: Definition[], kind: Definition['kind'], name: string): Definition[] =>
  all.filter((one) => one.kind === kind && one.names.includes(name));

/** How a record keeps a rule: with only the prerequisites that run tests. */
export function ruleText(target: string, needs: string[], recipe: string): string {
  return `${[`${target}:`, ...needs].join(' ')}\n${recipe}`;
}

/** A kept rule gets its recipe and its prerequisites back, beside any new ones. A kept variable gets its value back. */
export function putBackInMakefile(content: Buffer, kept: Record<string, string>): Buffer {
  let text = content.toString('latin1');
  for (const keptText of Object.values(kept).map((one) => Buffer.from(one).toString('latin1'))) {
    const [old] = definitionsIn(keptText);
    const name = old?.names[0];
    if (!old || name === undefined) continue;
    const now = named(definitionsIn(text), old.kind, name);
    const needs = now.flatMap(({ value }) => wordsIn(value));
    const lost = wordsIn(old.value).filter((word) => !needs.includes(word));
    const isIntact =
      old.kind === 'variable'
        ? now.at(-1)?.value === old.value
        : now.length > 0 && lost.length === 0 && [recipeOf(now), ''].includes(old.recipe);
    if (isIntact) continue;
    const last = now.findLast(({ recipe }) => recipe !== '') ?? now.at(-1);
    const others = last?.names.filter((other) => other !== name) ?? [];
    const restored =
      old.kind === 'variable' || !last
        ? keptText
        : ruleText(name, [...wordsIn(last.value), ...lost], old.recipe || last.recipe) +
          (others.length > 0 ? ruleText(others.join(' '), wordsIn(last.value), last.recipe) : '');
    text = last ? text.slice(0, last.at) + restored + text.slice(last.at + last.text.length) : `${text}\n${restored}\n`;
  }
  return Buffer.from(text, 'latin1');
}

/** Of several recipes for one target, make runs the last. */
export function recipeOf(rules: Definition[]): string {
  return rules.findLast(({ recipe }) => recipe !== '')?.recipe ?? '';
}
