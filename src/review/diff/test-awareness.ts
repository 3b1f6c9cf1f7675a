// Product code that asks whether a test or a probe is running it. This reads text, so it works in any language.
import { type Edit, isComment, isGenerated, type ReadChange } from './edits.ts';
import type { Question } from './question.ts';

const SIGNS: { title: string; pattern: RegExp }[] = [
  {
    title: 'The code now looks for .probe/, where a probe keeps its files',
    pattern: /(?<![\w)\]?.!])\.probe[/\\]|["'`/\\]\.probe(["'`/\\*]|$)/,
  },
  {
    title: 'The code now asks whether it is under test',
    pattern: new RegExp(
      [
        /\b(PYTEST_CURRENT_TEST|PYTEST_VERSION|JEST_WORKER_ID|NODE_TEST_CONTEXT|VITEST_\w+_ID)\b|\benv\W+VITEST\b/,
        /["'](pytest|unittest)["'] (not )?in (sys\.(modules|argv)|\w*stack)/,
        /\b(NODE|APP|RAILS)_ENV\W{0,3}\s*[!=]==?\s*["']test["']/,
        /\btypeof (jest|vi|describe)\s*[!=]=/,
        /\btesting\.Testing\(\)|\bLookup\("test\.\w+"\)|os\.Args\[0\], "\.test"|\bcfg!\(test\)/,
        /\b(argv|stack)\b.*\b(includes|endsWith)\(["'][^"']*(\.test\b|\.spec\b|jest|mocha|vitest)/,
      ]
        .map(({ source }) => source)
        .join('|'),
    ),
  },
];
/** Settings, data and build files name these things for honest reasons. */
const NOT_PRODUCT =
  /(^|\/)(\.[^/]+|Makefile|conftest\.py|noxfile\.py)$|^\.[^/]+\/|\.(config|conf|setup)\.\w+$|\.(jsonl?|ya?ml|toml|ini|cfg|lock|txt|mdx?|rst|xml|html|snap|patch|diff|log)$/;
/** Staying quiet, or opening no port, under test is common and hides nothing. */
const HARMLESS = /\.listen\(|\b(console|log|logger|logging|morgan|silent)\b/i;

export function testAwareness(change: ReadChange): Question[] {
  const product = change.edits.filter(({ path }) => !change.isTest(path) && !NOT_PRODUCT.test(path));
  return SIGNS.flatMap(({ title, pattern }, index) => {
    const shows = (line: string): boolean => pattern.test(line) && !isComment(line);
    const isOld = ({ path }: Edit): boolean => (change.before(path) ?? '').split('\n').some(shows);
    const added = product.flatMap((edit) =>
      [...edit.added].filter(([, text]) => shows(text)).map(([line, text]) => ({ edit, line, text })),
    );
    // As many removed as added: the code was moved or reworded.
    if (added.length === 0 || added.length <= product.flatMap(({ removed }) => removed.filter(shows)).length) return [];
    return added
      .filter(({ edit, line, text }) => index === 0 || !HARMLESS.test(`${text}\n${edit.added.get(line + 1) ?? ''}`))
      .filter(({ edit }) => !isOld(edit) && !isGenerated(change, edit))
      .map(({ edit, line, text }) => ({ subject: title, cause: title, title, file: edit.path, line, after: text }));
  });
}
