// The pages of the manual, and their shell blocks as one script.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { marked } from 'marked';
import { shellWord } from '../../src/core/text.ts';
import { CHECKOUT } from './repo.ts';

export const PAGES = ['README.md', ...readdirSync(join(CHECKOUT, 'docs')).map((name) => `docs/${name}`)].filter(
  (page) => page.endsWith('.md') && existsSync(join(CHECKOUT, page)),
);

export const pageText = (page: string) => readFileSync(join(CHECKOUT, page), 'utf8');

/** Every token, however deep in lists and tables. */
export function tokensOf(markdown: string) {
  const tokens: any[] = [];
  void marked.walkTokens(marked.lexer(markdown), (token) => void tokens.push(token));
  return tokens;
}

/** bash itself says where a command ends, so quotes and here-documents may span lines. */
function commandsOf(block: string) {
  const commands: string[] = [];
  let pending = '';
  for (const line of block.split('\n')) {
    if (pending === '' && /^\s*(#|$)/.test(line)) continue;
    pending += `${line}\n`;
    if (line.endsWith('\\') || spawnSync('bash', ['-n'], { input: pending }).stderr.length > 0) continue;
    commands.push(pending);
    pending = '';
  }
  if (pending !== '') throw new Error(`This command does not end:\n${pending}`);
  return commands;
}

/**
 * Stops at the first command that exits otherwise than the page says: 0, or N where it ends with `# exits N`.
 * `set -e` would let the first half of `a && b` fail unseen.
 */
export function scriptOf(markdown: string) {
  const blocks = tokensOf(markdown).filter(({ type, lang }) => type === 'code' && lang === 'sh');
  const steps = blocks
    .flatMap(({ text }) => commandsOf(text))
    .map((command) => {
      const first = command.slice(0, command.indexOf('\n'));
      const exit = (/# exits (\d+)\n$/.exec(command) ?? /# exits (\d+)$/.exec(first))?.[1] ?? '0';
      return `echo ${shellWord(`$ ${first}`)}\n${command}expect_exit $? ${exit}\n`;
    });
  const check = 'expect_exit() { [ "$1" = "$2" ] || { echo "It exited $1, and the page says $2."; exit 1; }; }';
  return { commands: steps.length, script: ['exec 2>&1', 'set -o pipefail', check, ...steps].join('\n') };
}
