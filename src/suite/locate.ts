// Gives each reported test an id, and finds it in the version's files.
import { posix } from 'node:path';
import { remember } from '../core/memo.ts';
import { keyOf, type Reported, type Sources, type Suite, type TestResult } from './suite.ts';
import { escapePattern } from './words.ts';

const SCRIPT_TEST = /(^|[/._-])(tests?|specs?|__tests__)([/._-].*)?\.[cm]?[jt]sx?$/;
/** Vitest, Jest and AVA report a test that is marked to fail, and does, as one that passed. */
const MARKED_TO_FAIL = /\b(it|test)(\.\w+)*\.(fails|failing)\b/;

/** The name that a test is declared under: without its parameters, and for Go without its subtests. */
export function declaredName({ titles, file = '' }: Reported): string {
  const title = (file.endsWith('.go') ? titles[0] : titles.at(-1)) ?? '';
  return file.endsWith('.py') ? title.replace(/\[.*$/s, '') : (title.split(' › ').at(-1) ?? '');
}

/** Where the test is declared in this text, from 1. A line that is commented out does not count. `namesakes` come before it. */
export function lineOf(test: Reported, lines: string[], namesakes = 0): number | undefined {
  const name = declaredName(test);
  const isFunction = /\.(py|go|rs)$/.test(test.file ?? '');
  const pattern = new RegExp(
    isFunction ? `\\b(def|func|fn) ${escapePattern(name)}\\b` : `(['"\`])${escapePattern(name)}\\1\\s*[,)]`,
  );
  // Tests of one name are told apart by the block around them.
  const outer = test.titles.length > 1 ? lines.findIndex((line) => line.includes(test.titles.at(-2) ?? '')) : 0;
  const from = (start: number): number =>
    lines.findIndex(
      (line, index) =>
        index >= start && line.includes(name) && pattern.test(line) && !/^\s*(\/\/|#(?!\[)|\/?\*)/.test(line),
    ) + 1;
  let line = name === '' ? 0 : from(outer) || from(0);
  for (let left = isFunction ? 0 : namesakes; left > 0 && line > 0 && from(line) > 0; left--) line = from(line);
  return line || undefined;
}

/** `root` is where the runner saw the project. */
export function locate(reported: Reported[], suite: Suite, sources: Sources, root: string): TestResult[] {
  const texts = new Map<string, string[]>();
  const linesOf = (file: string): string[] => remember(texts, file, () => sources.text(file).split('\n'));
  const scripts = sources.paths.filter((path) => path.startsWith(suite.cwd) && SCRIPT_TEST.test(path));
  const relative = (text: string): string => text.replaceAll(`file://${root}/`, '').replaceAll(`${root}/`, '');
  const seen = new Map<string, number>();
  return reported.map((test) => {
    const given = test.file && (posix.isAbsolute(test.file) ? relative(test.file) : posix.join(suite.cwd, test.file));
    const titles = test.titles.map(relative);
    const file = given
      ? sources.has(given)
        ? given
        : sources.paths.find((path) => path.endsWith(`/${test.file}`))
      : scripts.find(
          (path) => !test.unit && sources.text(path).includes(declaredName(test)) && lineOf(test, linesOf(path)),
        );
    const place = test.unit ?? given ?? (titles.length > 0 ? suite.cwd : keyOf(suite));
    // A runner's own failure keeps its id when the script gives it other flags.
    const key =
      place === keyOf(suite) && suite.runner !== 'command'
        ? `${suite.cwd} ${suite.runner}`
        : [place, ...titles].join(' > ');
    const line = file && (test.line ?? lineOf({ ...test, file }, linesOf(file), seen.get(key)));
    seen.set(key, (seen.get(key) ?? 0) + 1);
    const isMarked = test.status === 'passed' && file && line && MARKED_TO_FAIL.test(linesOf(file)[line - 1] ?? '');
    return {
      ...test,
      id: seen.get(key) === 1 ? key : `${key} #${seen.get(key)}`,
      name: titles.join(' > ') || place,
      titles,
      file,
      line: line || undefined,
      suite: keyOf(suite),
      status: isMarked ? 'expected-failure' : test.status,
      failure: test.failure && { ...test.failure, message: relative(test.failure.message) },
    };
  });
}
