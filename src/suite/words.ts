// A runner's arguments, as shell words.
import { posix } from 'node:path';
import { shellWord } from '../core/text.ts';
import { isWhole, type Selection, type Suite, type TestResult } from './suite.ts';

/** Beyond this, a selection would not fit on a command line, and everything is run. */
const MAX_SELECTION = 20_000;
const TAKES_NO_VALUE =
  /^(-[vqxs]+|-r\w+|--(test|run|typecheck|verbose|quiet|runInBand|recursive|no-[\w-]+|experimental-[\w-]+|doctest-modules))$/;

/** Splits a command after the first word that is one of these programs, if only launchers such as `node` precede it. */
export function splitAt({ program, args }: Suite, name: RegExp): Pick<Suite, 'program' | 'args'> | undefined {
  const words = [...program, ...args];
  const index = words.findIndex((word) => name.test(posix.basename(word).replace(/\.[cm]?js$/, '')));
  const isLaunched = index === 0 || /^(node|tsx|ts-node|babel-node)$/.test(posix.basename(words[0] ?? ''));
  if (index < 0 || !isLaunched || /^(-r|--require|--import|--test)$/.test(words[index - 1] ?? '')) return undefined;
  return { program: words.slice(0, index + 1), args: words.slice(index + 1) };
}

/** Drops flags by name. Those that `valued` matches take the next word with them, unless it is a flag. */
export function without(args: string[], plain: RegExp, valued = /^$/): string[] {
  const nameOf = (word: string): string => word.replace(/^'|=.*/gs, '');
  return args.filter((word, index) => {
    const isValue = !word.startsWith('-') && index > 0 && valued.test(args[index - 1] ?? '');
    return !isValue && !plain.test(nameOf(word)) && !valued.test(nameOf(word));
  });
}

/** The flags and their values, without the files to run. A word in doubt stays, which only runs more tests. */
export function flagsOf(args: string[]): string[] {
  return args.filter((word, index) => {
    const before = args[index - 1] ?? '';
    return /^'?-/.test(word) || (/^-[\w.-]+$/.test(before) && !TAKES_NO_VALUE.test(before));
  });
}

export function fileIn(suite: Suite, test: TestResult): string | undefined {
  return test.file && posix.relative(`/${suite.cwd}`, `/${test.file}`);
}

/** One word for each of the tests, or `undefined` where one has none or they are too many. */
export function wordsFor(tests: TestResult[], word: (test: TestResult) => string | undefined): string[] | undefined {
  const words = [...new Set(tests.map(word))];
  const known = words.filter((one) => one !== undefined);
  return known.length < words.length || known.join(' ').length > MAX_SELECTION ? undefined : known.map(shellWord);
}

export function escapePattern(text: string): string {
  return text
    .replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
    .replaceAll('\n', '\\n')
    .replaceAll('\r', '\\r');
}

/** A flag with a pattern for the titles that end a test's full name, or nothing where tests are not selected by name. */
export function byTitle(flag: string, { tests, by }: Selection): string[] {
  const titles = [...new Set(tests.map((test) => escapePattern(test.titles.at(-1) ?? '')))].join('|');
  if (by === 'file' || tests.some(isWhole) || titles.length > MAX_SELECTION) return [];
  return [flag, shellWord(`(${titles})$`)];
}
