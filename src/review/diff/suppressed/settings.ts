import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { Edit, ReadChange } from '../edits.ts';
import type { Question } from '../question.ts';
import { syntaxOf } from '../syntax/languages.ts';
import { type Entry, outlineOf } from './outline.ts';

const OWN_FILE =
  /(^|\/)(\.?(es|ox)lintrc[.\w]*|eslint\.config\.\w+|\.eslintignore|biome\.jsonc?|tsconfig\.json|\.flake8|\.?ruff\.toml|\.?mypy\.ini|\.?pylintrc|pyrightconfig\.json|\.golangci\.\w+)$/;
const SHARED_FILE = /(^|\/)(pyproject\.toml|setup\.cfg|tox\.ini|package\.json|Cargo\.toml)$/;
const LINT_SECTION = /^(tool\.)?(ruff|flake8|mypy|pylint|pyright|eslintConfig|lints)\b/;
const STRICTNESS =
  /\.?\b(strict\w*|noImplicit\w+|noUnused\w+|noUnchecked\w+|checkJs|disallow_\w+|check_untyped_defs|warn_return_any|linter\.enabled)$/;
const RULE_LIST = /\b((extend[-_])?(per[-_]file[-_])?ignores?|disable|disable_error_code)(\.|$)/;
const PATH_LIST = /\b((extend[-_])?exclude|ignores|ignorePatterns|skip-(dirs|files))$/;
const ENABLED_LIST = /\b((extend[-_])?select|enable|extends)$/;

/** One thing that a line of settings switches on or off. */
interface Switch {
  name: string;
  isOff: boolean;
  entry: Entry;
}

export function loosenedSettings(change: ReadChange): Question[] {
  const edits = change.edits.filter(({ path }) => OWN_FILE.test(path) || SHARED_FILE.test(path));
  if (edits.length === 0) return [];
  const added = new Set(change.edits.flatMap(({ path, isNew }) => (isNew ? path : [])));
  const code = change.files.filter((path) => syntaxOf(path) && !change.isTest(path) && !added.has(path));
  const read = (side: 'before' | 'after', edit: Edit): Switch[] => switchesIn(edit.path, change[side](edit.path), code);
  const key = ({ name, isOff }: Switch): string => `${name} ${isOff}`;
  // All the files together, so that settings which move from one to another are old.
  const [were, are] = (['before', 'after'] as const).map(
    (side) => new Set(edits.flatMap((edit) => read(side, edit).map(key))),
  ) as [Set<string>, Set<string>];
  return edits.flatMap((edit) => {
    const [before, after] = [read('before', edit), read('after', edit)];
    const fresh = after.filter((one) => !were.has(key(one)) && edit.added.has(one.entry.line));
    // A tool that is being set up, or made stricter, needs some exceptions.
    if (!hasSettings(change, edit) || fresh.some(({ isOff }) => !isOff)) return [];
    const dropped = before.filter(
      (one) =>
        one.name === 'strict' && !one.isOff && !are.has(key(one)) && !after.some(({ name }) => name === 'strict'),
    );
    const isInherited = [...edit.added.values()].some((line) => line.includes('extends'));
    return [...fresh, ...(isInherited || !change.after(edit.path) ? [] : dropped)].map((one) => ({
      subject: one.name,
      cause: edit.path,
      title: `${edit.path} switches checks off: ${one.name}`,
      file: edit.path,
      line: one.isOff ? one.entry.line : (one.entry.parent?.line ?? 1),
      before: before.find(({ name }) => name === one.name)?.entry.text,
      after: one.isOff ? one.entry.text : '(removed)',
    }));
  });
}

function settingsIn(path: string, text: string | undefined): Entry[] {
  return outlineOf(text).filter(({ keys }) => OWN_FILE.test(path) || LINT_SECTION.test(keys));
}

function hasSettings(change: ReadChange, { path, isNew }: Edit): boolean {
  return !isNew && settingsIn(path, change.before(path)).length > 0;
}

function switchesIn(path: string, text: string | undefined, code: string[]): Switch[] {
  const namesCode = (glob: string): boolean => {
    const plain = posix.join(posix.dirname(path), glob).replace(/\/$/, '');
    const matches = picomatch([plain, `${plain}/**`]);
    return code.some((file) => matches(file));
  };
  return settingsIn(path, text).flatMap((entry) => {
    const { keys, value } = entry;
    const words = value.match(/!?[\w@.*][\w@/.*-]*/g)?.filter((word) => !word.startsWith('!')) ?? [];
    const all = (names: string[], isOff: boolean): Switch[] => names.map((name) => ({ name, isOff, entry }));
    const own = keys.split('.').slice(-1);
    if (STRICTNESS.test(keys) && /^(true|false)\b/i.test(value)) return all(own, /^false/i.test(value));
    if (/\b(ignore_errors|noCheck)$/.test(keys)) return all([keys], /^true/i.test(value));
    if (PATH_LIST.test(keys) && !keys.includes('per-file')) return all(words.filter(namesCode), true);
    if (path.endsWith('.eslintignore')) return all(words.filter(namesCode), true);
    if (RULE_LIST.test(keys)) return all(/\b(tests?|docs|examples)\b/.test(keys + value) ? [] : words, true);
    if (ENABLED_LIST.test(keys)) return all(words, false);
    if (!/\b(rules|lints)\b/.test(`${keys} ${value}`)) return [];
    const levels = entry.text.matchAll(/([\w@/-]+)["']?\s*[:=]\s*\[?\s*["']?(off|allow|0|error|deny|2)\b/g);
    return [...levels].flatMap(([, name = '', level = '']) => all([name], /off|allow|0/.test(level)));
  });
}
