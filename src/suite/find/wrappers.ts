// Programs that only start another program: for its coverage, its environment, or to find it.
import { posix } from 'node:path';
import { parseJson } from '../../core/json.ts';
import { shellWord } from '../../core/text.ts';
import type { Sources } from '../suite.ts';
import { manifestOf } from './package-scripts.ts';
import { valueAt } from './value-at.ts';

const ASSIGNMENT = /^[A-Za-z_]\w*=/;
const LAUNCHER =
  /^((npx|pnpx|bunx)( (-y|--yes|--no|--no-install))*|(npm|pnpm|yarn) exec( --)?|(uv|poetry|pdm|pipenv) run( --[\w-]+)*|cross-env(-shell)?|env|exec|time|dotenv( -\w \S+)* --) /;
const COVERAGE = /^(c8|nyc|istanbul)$/;
const COVERAGE_VALUE =
  /^(-[rnxoei]|--(reporter|include|exclude|extension|require|lines|branches|functions|statements|src|config|nycrc-path|reports?-dir|temp-dir(ectory)?|report))$/;

/** The command itself, and the variables that it is given. */
export function unwrap(words: string[], env: string[] = []): { words: string[]; env: string[] } {
  const [first = '', ...rest] = words;
  if (ASSIGNMENT.test(first)) return unwrap(rest, [...env, first]);
  const program = first.replace(/^(\.\/)?node_modules\/\.bin\//, '');
  const launcher = LAUNCHER.exec([program, ...rest].join(' '))?.[1];
  if (launcher) return unwrap(words.slice(launcher.split(' ').length), env);
  if (!COVERAGE.test(posix.basename(program))) return { words: program ? [program, ...rest] : [], env };
  const start = rest.findIndex(
    (word, index) => !/^'?-|^(cover|test)$/.test(word) && !COVERAGE_VALUE.test(rest[index - 1] ?? ''),
  );
  const inner = start < 0 || /^(report|check-coverage|merge)$/.test(rest[start] ?? '') ? [] : rest.slice(start);
  if (program === 'istanbul')
    return unwrap(
      inner.filter((word) => word !== '--'),
      env,
    );
  return unwrap(/\.[cm]?js$/.test(inner[0] ?? '') ? ['node', ...inner] : inner, env);
}

/** nyc may be what loads the compiler that the tests need. The result is a variable that loads it without nyc. */
export function nycPreloads(words: string[], cwd: string, sources: Sources): string[] {
  const at = words.findIndex((word) => posix.basename(word) === 'nyc');
  if (at < 0) return [];
  const flags = words.slice(at, words.length - unwrap(words).words.length).flatMap((word) => word.split('='));
  const files = ['.nycrc', '.nycrc.json'].map((name) => parseJson(sources.text(posix.join(cwd, name))));
  const modules = [
    ...flags.filter((_, index) => /^(-i|--require)$/.test(flags[index - 1] ?? '')),
    ...[manifestOf(sources, cwd).nyc, ...files].flatMap((settings) => valueAt(settings, 'require') ?? []),
  ];
  const options = modules.flatMap((name) => (typeof name === 'string' ? `-r ${name}` : [])).join(' ');
  return options === '' ? [] : [`NODE_OPTIONS=${shellWord(options)}`];
}
