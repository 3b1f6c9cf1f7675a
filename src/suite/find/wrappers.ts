// Programs that only start another program: for its coverage, its environment, or to find it.
import { posix } from 'node:path';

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
