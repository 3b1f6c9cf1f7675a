// The tests and fixtures that a probe reaches, as far as its text tells. Nothing is run to find out.
import { posix } from 'node:path';
import picomatch from 'picomatch';
import * as z from 'zod';
import { jsonObject } from '../core/json.ts';
import { isWithin } from '../core/paths.ts';
import { foldersOf, type Manifest } from '../workspace/versions/manifest.ts';
import type { Store } from '../workspace/versions/store.ts';
import type { Probe } from './schema.ts';
import { actionsOf } from './steps/kinds.ts';
import type { TestFiles } from './test-files.ts';

/** Commands that find tests by themselves, below their folder, unless they are given some. */
const RUNNER =
  /(^|[\s/])(node\b.* --test|(go|cargo|deno|bun|mvnw?|gradlew?|mix)\b.* test|pytest|unittest|vitest|jest|mocha|ava|tap|rspec|phpunit|bats)(\s|$)/;
const SCRIPT = /(?:^|\s)(?:npm|pnpm|yarn|bun) +(?:-\S+ +)*(?:run(?:-script)? +(?:-\S+ +)*)?([\w:.-]+)(.*)/;
const FOLDER_FLAG = /(?:^|\s)(?:-C|--prefix|--cwd|--dir|--root|--workspace)[ =]+(\S+)/;
const MAX_SCRIPT_DEPTH = 4;
const scriptsSchema = z.object({ scripts: z.record(z.string(), z.string()) });

const wordsOf = (text: string): string[] => text.match(/(?:\{[^\s{}]*,[^\s{}]*\}|[^\s"'`;&|<>()=,:])+/g) ?? [];
const below = (dir: string, path: string): string => posix.join(dir, path).replace(/^\.?\/?$|\/$/, '');

/** Files that are named come first, then those of folders and globs, then what all of them import. */
export function reachedBy(probe: Probe, store: Store, manifest: Manifest, tests: TestFiles, laws: string[]): string[] {
  const paths = [...manifest.keys()];
  const folders = foldersOf(paths);
  const named: string[] = [];
  const found: string[] = [];

  /** Whether the word stands for any test. */
  const follow = (dir: string, word: string, byRunner: boolean): boolean => {
    const path = below(dir, word.replace(/(^|\/)\.\.\.$/, '$1'));
    const file = folders.has(path) ? undefined : tests.resolve(dir, word);
    if (file !== undefined) return (tests.mayBe(file) || laws.includes(file)) && named.push(file) > 0;
    const { base, isGlob } = folders.has(path) ? { base: path, isGlob: false } : picomatch.scan(path);
    // `git add .` and `ls *` are not about the tests.
    if (!(isGlob || folders.has(path)) || (base === '' && !byRunner && !tests.mayBe(path))) return false;
    const isMatch = isGlob
      ? picomatch([path, `${path}/**`])
      : (inner: string): boolean => base === '' || isWithin(inner, base);
    const asksForTests = tests.mayBe(isGlob ? path : `${path}/`);
    const isTest = (inner: string): boolean =>
      tests.surelyIs(inner) ||
      laws.includes(inner) ||
      (asksForTests && tests.mayBe(inner)) ||
      (byRunner && /(^|\/|-)test\.[cm]?[jt]s$|(^|\/)tests\.py$/.test(inner));
    const inside = paths.filter((inner) => isMatch(inner) && isTest(inner));
    for (const inner of inside) found.push(inner);
    return inside.length > 0;
  };

  const scriptOf = (dir: string, name: string): string | undefined => {
    const entry = manifest.get(below(dir, 'package.json'));
    const scripts = scriptsSchema.safeParse(jsonObject(entry && store.read(entry.blob))).data?.scripts ?? {};
    return Object.hasOwn(scripts, name) ? scripts[name] : undefined;
  };

  const walk = (script: string, start: string, depth: number): void => {
    let dir = start;
    const outer: string[] = [];
    const plain = script.replace(/\\\n/g, ' ').replace(/\$(PWD|\{PWD\}|\(pwd\))/g, '.');
    for (const part of plain.replace(/["']/g, ' ').split(/([;&|\n()])/)) {
      if (part === '(') outer.push(dir);
      if (part === ')') dir = outer.pop() ?? dir;
      const moved = /(?:^|\s)(?:cd|pushd) +(?:-- +)?(\S+)/.exec(part)?.[1];
      if (moved !== undefined) {
        dir = moved === '-' ? start : below(dir, moved);
        continue;
      }
      const flagged = below(dir, FOLDER_FLAG.exec(part)?.[1] ?? '');
      const [here, command] = folders.has(flagged) ? [flagged, part.replace(FOLDER_FLAG, '')] : [dir, part];
      const [, name = '', rest = ''] = SCRIPT.exec(command) ?? [];
      const body = name && depth < MAX_SCRIPT_DEPTH && scriptOf(here, name === 't' ? 'test' : name);
      if (body) {
        walk(`${body} ${rest}`, here, depth + 1);
        continue;
      }
      const byRunner = RUNNER.test(command);
      // Here `test` is a verb, and not the folder.
      const words = wordsOf(
        command.replace(/(^|\b(?:go|cargo|deno|bun|make|mvn|gradle|npm|pnpm|yarn|if|!) )\s*test(?=\s|$)/, '$1'),
      );
      // The file after such a flag is loaded beside the tests, which are still to be found.
      const isLoaded = (at: number): boolean => /^(-r|-c|--(require|import|config|loader))$/.test(words[at - 1] ?? '');
      const given = words.filter((word, at) => follow(here, word, byRunner) && !isLoaded(at));
      if (byRunner && given.length === 0) follow(here, '.', true);
    }
  };

  for (const { kind, line, cwd = '' } of actionsOf(probe.steps)) if (kind !== 'http') walk(line, below('', cwd), 0);
  for (const [name, content] of Object.entries(probe.files ?? {})) {
    if (typeof content !== 'string') continue;
    if (name.endsWith('.sh') || /^#!.*sh\b/.test(content)) walk(content, '', 0);
    // In a program, a bare `test` is a function's name.
    for (const word of wordsOf(content).filter((text) => /\w/.test(text) && /[./]/.test(text) && !text.includes('*')))
      follow('', word.replace(/^(\.\.?\/)+/, ''), false);
  }
  const reached = new Set([...named, ...found]);
  for (const path of reached) for (const next of tests.importsOf(path)) if (tests.surelyIs(next)) reached.add(next);
  return [...reached];
}
