// The tests and fixtures that a probe reaches, as far as its text tells. Nothing is run to find out.
import { posix } from 'node:path';
import picomatch from 'picomatch';
import { isWithin } from '../core/paths.ts';
import { foldersOf, type Manifest, parentOf, type FileEntry } from '../workspace/versions/manifest.ts';
import type { Store } from '../workspace/versions/store.ts';
import { scriptFollower, type ScriptFollower } from './reach-scripts.ts';
import type { Probe } from './schema.ts';
import { partsOf } from './shell-words.ts';
import { actionsOf } from './steps/kinds.ts';
import type { TestFiles } from './test-files.ts';

/** Commands that find tests by themselves, below their folder, unless they are given some. */
const RUNNER =
  /(^|[\s/])(node\b.* --test|(go|cargo|deno|bun|mvnw?|gradlew?|mix)\b.* test|pytest|unittest|vitest|jest|mocha|ava|tap|rspec|phpunit|bats)(\s|$)/;
const SCRIPT = /(?:^|\s)(?:npm|pnpm|yarn|bun) +(?:-\S+ +)*(?:run(?:-script)? +(?:-\S+ +)*)?([\w:.-]+)(.*)/;
const FOLDER_FLAG = /^(-C|--(prefix|cwd|dir|directory|root|workspace))$/;
const BEFORE_VERB = /^(|go|cargo|deno|bun|make|mvn|gradle|npm|pnpm|yarn|if|!)$/;
const MAX_NESTING = 12;
const MAX_SCRIPT_BYTES = 2 ** 16;
const OWN_FOLDER = /\$\(dirname [^)]*\)|\$\{0%\/\*\}/g;
const LISTS_FILES = /\b(readdir|opendir|glob|listdir|scandir|iterdir|discover|os\.walk|Dir\[)/i;

export interface Reach {
  files: string[];
  /** The package scripts and make targets through which tests are run. */
  scripts: ScriptFollower['kept'];
}

const isShellScript = (name: string, text: string): boolean => name.endsWith('.sh') || /^#!.*sh\b/.test(text);
const wordsOf = (text: string): string[] => text.match(/(?:\{[^\s{}]*,[^\s{}]*\}|[^\s"'`;&|<>()=,:])+/g) ?? [];
const below = (dir: string, path: string): string => posix.join(dir, path).replace(/^\.?\/?$|\/$/, '');

/** Files that are named come first, then those of folders and globs, then what all of them import. */
export function reachedBy(probe: Probe, store: Store, manifest: Manifest, tests: TestFiles, laws: string[]): Reach {
  const paths = [...manifest.keys()];
  const folders = foldersOf(paths);
  const named: string[] = [];
  const found: string[] = [];

  /** Whether the word stands for any test. */
  const follow = (dir: string, word: string, byRunner: boolean): boolean => {
    const path = below(dir, word.replace(/(^|\/)\.\.\.$/, '$1'));
    const file = folders.has(path) ? undefined : tests.resolve(dir, word);
    if (file !== undefined) {
      const isNamed = (tests.mayBe(file) || laws.includes(file)) && named.push(file) > 0;
      return followInto(file, dir) || isNamed;
    }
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

  const opened = new Map<string, boolean>();
  /** Whether the file runs tests, as a shell script does by naming them, and a test runner by listing its folder. */
  const followInto = (file: string, dir: string): boolean => {
    const { blob } = manifest.get(file) as FileEntry;
    if (opened.has(file) || blob.size > MAX_SCRIPT_BYTES || nesting >= MAX_NESTING) return opened.get(file) ?? false;
    opened.set(file, false);
    const [text, own] = [store.read(blob).toString(), parentOf(file)];
    // A script may start by changing to its own folder.
    const runs = isShellScript(file, text)
      ? [...new Set([dir, own])].map((from) => walk(text.replace(OWN_FOLDER, '.'), from))
      : [tests.mayBe(file) && LISTS_FILES.test(text) && follow(own, '.', true)];
    opened.set(file, runs.includes(true));
    return runs.includes(true);
  };

  const scripts = scriptFollower({
    open(dir, name) {
      const entry = manifest.get(below(dir, name));
      return entry && { path: below(dir, name), content: store.read(entry.blob) };
    },
    walk: (script, dir) => walk(script, dir),
    mayBeTest: (word) => tests.mayBe(word),
  });

  /** Whether the command runs tests. */
  const command = (given: string[], dir: string): boolean => {
    const flag = given.findIndex((word) => FOLDER_FLAG.test(word));
    const flagged = below(dir, given[flag + 1] ?? '');
    const [here, all] = flag >= 0 && folders.has(flagged) ? [flagged, given.toSpliced(flag, 2)] : [dir, given];
    // Such as the text after `sh -c`.
    const inner = all.filter((word) => /[\s;&|`]/.test(word) && !manifest.has(below(here, word)));
    const args = all.filter((word) => !inner.includes(word));
    const isInnerTest =
      nesting < MAX_NESTING && inner.filter((word) => walk(word.replaceAll('`', ';'), here)).length > 0;
    const maker = args.findIndex((word) => /(^|\/)g?make$/.test(word));
    const isMadeTest = maker >= 0 && scripts.make(here, args.slice(maker + 1));
    const [, name = '', rest = ''] = SCRIPT.exec(args.join(' ')) ?? [];
    const byScript = name === '' ? undefined : scripts.packageScript(here, name === 't' ? 'test' : name, rest);
    if (byScript !== undefined) return byScript;
    const byRunner = RUNNER.test(args.join(' '));
    // Here `test` is a verb, and not the folder.
    const words = args
      .filter((word, at) => word !== 'test' || !BEFORE_VERB.test(args[at - 1] ?? ''))
      .flatMap((word) => (word.includes(' ') ? word : wordsOf(word)));
    // The file after such a flag is loaded beside the tests, which are still to be found.
    const isLoaded = (at: number): boolean => /^(-r|-c|--(require|import|config|loader))$/.test(words[at - 1] ?? '');
    const reached = words.filter((word, at) => follow(here, word, byRunner) && !isLoaded(at));
    if (byRunner && reached.length === 0) follow(here, '.', true);
    return byRunner || reached.length > 0 || isInnerTest || isMadeTest;
  };

  let nesting = 0;
  const walk = (script: string, start: string): boolean => {
    let [dir, runsTests] = [start, false];
    const outer: string[] = [];
    nesting++;
    for (const part of partsOf(script)) {
      if (part === '(') outer.push(dir);
      else if (part === ')') dir = outer.pop() ?? dir;
      else {
        const words = part.flatMap((word) => /^(--[\w-]+)=(.+)/s.exec(word)?.slice(1) ?? word);
        const cd = words.findIndex((word) => word === 'cd' || word === 'pushd');
        const moved = cd < 0 ? undefined : words.slice(cd + 1).find((word) => word !== '--');
        if (moved !== undefined) dir = moved === '-' ? start : below(dir, moved);
        else if (command(words, dir)) runsTests = true;
      }
    }
    nesting--;
    return runsTests;
  };

  for (const { kind, line, cwd = '' } of actionsOf(probe.steps))
    if (kind === 'run' || kind === 'serve') walk(line, below('', cwd));
  for (const [name, content] of Object.entries(probe.files ?? {})) {
    if (typeof content !== 'string') continue;
    if (isShellScript(name, content)) walk(content, '');
    // In a program, a bare `test` is a function's name.
    for (const word of wordsOf(content).filter((text) => /\w/.test(text) && /[./]/.test(text) && !text.includes('*')))
      follow('', word.replace(/^(\.\.?\/)+/, ''), false);
  }
  const reached = new Set([...named, ...found]);
  for (const path of reached) for (const next of tests.importsOf(path)) if (tests.surelyIs(next)) reached.add(next);
  return { files: [...reached], scripts: scripts.kept };
}
