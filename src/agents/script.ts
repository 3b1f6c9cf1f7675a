// The file of the project that an agent's command runs, which a builder could otherwise rewrite.
import { relative, resolve } from 'node:path';
import { isWithin } from '../core/paths.ts';

const INTERPRETER = /(^|\/)(node|tsx|bun|deno|(ba|da|z)?sh|python[\d.]*|ruby|perl|php)$/;

/** Root-relative. In a list or a pipeline nothing tells the agent from the program under test, so those have none. */
export function scriptOf(command: string, root: string): string | undefined {
  if (/[;|\n]|(?<![<>])&/.test(command)) return undefined;
  const words = (command.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(/["']/g, ''));
  const [program = '', ...rest] = words.slice(words.findIndex((word) => !/^(\w+=|exec$|env$)/.test(word)));
  const script = INTERPRETER.test(program)
    ? rest.find((word) => !word.startsWith('-') && /\.\w+$|\//.test(word))
    : program.includes('/') && program;
  return script && isWithin(resolve(root, script), root) ? relative(root, resolve(root, script)) : undefined;
}
