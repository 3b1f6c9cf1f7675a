// Hands the body of each JavaScript test to the runtime, which can then run it again with a mutant on. Any runner will do.
import type { Node } from 'web-tree-sitter';
import type { Files } from '../../sandbox/session.ts';
import type { Sources } from '../../suite/suite.ts';
import { syntaxOf } from '../diff/syntax/languages.ts';
import { withParser } from '../diff/syntax/parser.ts';
import { childrenOf, fieldOf } from '../diff/syntax/syntax.ts';
import type { Lab } from './lab.ts';
import { languageOf } from './languages/languages.ts';
import { wrapped, type Wrap } from './rewrite.ts';

const MAX_PARSED = 1_000_000;
const DECLARES_TEST = /^(it|test|specify)(\.only|\.(each|for)[(`][^]*)?$/;
/** These tell the runner of a failure, or count their calls, and do not throw. */
const TALKS_TO_RUNNER = /Snapshot|\.(assertions|soft|poll)\(|\bthis\.(skip|retries)\(/;

/** `paths` are files of tests, the likeliest to reach the change first. */
export function replayableTests(paths: string[], sources: Sources, { runtime, deadline }: Lab): Promise<Files> {
  let size = 0;
  const scripts = paths.filter(
    (path) => syntaxOf(path)?.family === 'javascript' && (size += sources.text(path).length) <= MAX_PARSED,
  );
  return withParser(
    scripts.flatMap((path) => syntaxOf(path) ?? []),
    (parse) => {
      const files: Files = {};
      for (const path of scripts) {
        if (performance.now() > deadline) break;
        const [text, syntax, language] = [sources.text(path), syntaxOf(path), languageOf(path)];
        const root = syntax && !text.includes('\uFFFD') ? parse(syntax, text) : undefined;
        if (!root || !language) continue;
        const wraps = root
          .descendantsOfType('call_expression')
          .flatMap((call) => bodyOf(call) ?? [])
          .map(({ startIndex: start, endIndex: end }): Wrap => ({
            start,
            end,
            write: (body) => `proofhouse_().test(${JSON.stringify(path)}, ${body})`,
          }));
        if (wraps.length > 0)
          files[path] = wrapped({ path, text, language, headerAt: language.headerAt(root) }, wraps, runtime);
      }
      return files;
    },
  );
}

/** A test that takes a callback or a context from its runner is left as it is. */
function bodyOf(call: Node): Node | undefined {
  const callee = fieldOf(call, 'function')?.text ?? '';
  if (!DECLARES_TEST.test(callee)) return undefined;
  const body = childrenOf(fieldOf(call, 'arguments')).find(({ type }) => /^(arrow_function|function_exp)/.test(type));
  if (!body || TALKS_TO_RUNNER.test(body.text)) return undefined;
  const takesAny = fieldOf(body, 'parameter') !== undefined || childrenOf(fieldOf(body, 'parameters')).length > 0;
  return takesAny && (!callee.includes('(') || /\bdone\b/.test(body.text)) ? undefined : body;
}
