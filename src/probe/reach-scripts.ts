// Follows package scripts and make targets, and notes those that run tests.
import { remember } from '../core/memo.ts';
import { definitionsIn, named, recipeOf, ruleText, wordsIn } from './makefile.ts';
import type { Probe } from './schema.ts';
import { packageScripts } from './scripts.ts';

const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];
const TEST_SCRIPT = /^(test|check)s?([:-][\w:-]+)?$/;
/** Such a script may itself be what is wrong, even if it names a test. */
const PRODUCT_SCRIPT = /^(pre|post)?(build|compile|bundle|start|serve|dev|install|pack|dist|release|clean)\b/;
const MAX_DEPTH = 6;

/** What following a script needs from the rest of the search. Folders are root-relative. */
export interface Surroundings {
  /** The root-relative path and the content of a file. */
  open(dir: string, name: string): { path: string; content: Buffer } | undefined;
  /** Follows shell text, and says whether it runs tests. */
  walk(script: string, dir: string): boolean;
  mayBeTest(word: string): boolean;
}

export interface ScriptFollower {
  kept: NonNullable<Probe['frozenScripts']>;
  /** Each says whether it runs tests. `undefined`: the package has no such script. */
  packageScript(dir: string, name: string, rest: string): boolean | undefined;
  make(dir: string, args: string[]): boolean;
}

export function scriptFollower(around: Surroundings): ScriptFollower {
  const kept: ScriptFollower['kept'] = {};
  const keep = (path: string, name: string, text: string): void => void (kept[path] = { ...kept[path], [name]: text });
  const seen = new Map<string, boolean>();
  let depth = 0;
  /** Scripts may call one another in a circle. */
  const once = (key: string[], follow: () => boolean): boolean =>
    depth < MAX_DEPTH &&
    remember(seen, key.join('\0'), () => {
      seen.set(key.join('\0'), false);
      depth++;
      const runsTests = follow();
      depth--;
      return runsTests;
    });
  const runsTests = (name: string, commands: string[], dir: string): boolean =>
    (commands.filter((command) => around.walk(command, dir)).length > 0 && !PRODUCT_SCRIPT.test(name)) ||
    TEST_SCRIPT.test(name);

  return {
    kept,
    packageScript(dir, name, rest) {
      const file = around.open(dir, 'package.json');
      const all = packageScripts(file?.content);
      if (!file || !all.has(name)) return undefined;
      const follow = (one: string, more = ''): boolean =>
        once([file.path, one, more], () => {
          const body = all.get(one);
          if (body === undefined) return false;
          // A fixture that the probe hands to a script does not make that script a test.
          const isTest = runsTests(one, more && TEST_SCRIPT.test(one) ? [] : [body], dir);
          if (isTest) keep(file.path, one, body);
          return (more !== '' && around.walk(`${body} ${more}`, dir)) || isTest;
        });
      return [follow(`pre${name}`), follow(name, rest.trim()), follow(`post${name}`)].includes(true);
    },
    make(dir, args) {
      const flag = args.findIndex((word) => /^(-f|--(make)?file)$/.test(word));
      const names = flag < 0 ? MAKEFILES : args.slice(flag + 1, flag + 2);
      const file = names.map((name) => around.open(dir, name)).find(Boolean);
      if (!file) return false;
      const all = definitionsIn(file.content.toString());
      const keepVariable = (name: string): void => {
        const [only, second] = named(all, 'variable', name);
        if (only && !second) keep(file.path, `$(${name})`, only.text);
      };
      const values = new Map([['MAKE', 'make']]);
      const valueOf = (name: string): string =>
        remember(values, name, () => {
          values.set(name, '');
          const given = named(all, 'variable', name).map(({ value }) => expand(value));
          const words = given.join(' ').split(/[\s(),]+/);
          // A list that also holds the project's sources has to change with them.
          const isSource = (word: string): boolean => !around.mayBeTest(word) && around.open(dir, word) !== undefined;
          if (words.some((word) => around.mayBeTest(word)) && !words.some(isSource)) keepVariable(name);
          return given.join(' ').slice(0, 2 ** 16);
        });
      const expand = (text: string): string =>
        text.replace(/\$\$|\$[({]([\w.-]+)[)}]/g, (_, name?: string) => (name === undefined ? '$' : valueOf(name)));
      const follow = (target: string): boolean =>
        once([file.path, target], () => {
          const rules = named(all, 'rule', target);
          if (rules.length === 0) {
            around.walk(target, dir);
            return false;
          }
          const needs = rules
            .flatMap(({ value }) => wordsIn(value))
            .filter((word) => wordsIn(expand(word)).filter(follow).length > 0);
          const recipe = recipeOf(rules);
          const lines = expand(recipe.replace(/\\\r?\n/g, ' ')).split('\n');
          const commands = lines.map((line) => line.replace(/^[\s@+-]*/, ''));
          const isTest = runsTests(target, commands, dir);
          if (isTest || needs.length > 0) keep(file.path, target, ruleText(target, needs, isTest ? recipe : ''));
          return isTest || needs.length > 0;
        });
      const goals = args.filter((word) => named(all, 'rule', word).length > 0);
      const first = all.find(({ kind, names: [name = ''] }) => kind === 'rule' && !/^\.|%/.test(name));
      return (goals.length > 0 ? goals : (first?.names.slice(0, 1) ?? [])).filter(follow).length > 0;
    },
  };
}
