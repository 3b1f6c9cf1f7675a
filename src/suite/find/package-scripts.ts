// The scripts that a package manager or a task runner would run for a command.
import { posix } from 'node:path';
import picomatch from 'picomatch';
import { isMap, jsonObject } from '../../core/json.ts';
import { parentOf } from '../../workspace/versions/manifest.ts';
import type { Sources } from '../suite.ts';
import { unquoted } from './shell.ts';

export interface Script {
  name: string;
  cwd: string;
  text: string;
  /** The file that holds it. */
  source?: string;
  isIgnored?: boolean;
}

const EVERY_PACKAGE = /^(-r|--recursive|-ws|--workspaces|workspaces|foreach|run-many)$/;
const ONE_PACKAGE = /^(-w|--workspace|-F|--filter|workspace|--prefix|-C|--dir|--cwd|--scope)$/;
const NO_PACKAGE = /(^|\/)(node_modules|examples?|[\w-]*fixtures?_*|templates?|tests?|playgrounds?)\//;

export function manifestOf(sources: Sources, cwd: string): Record<string, unknown> {
  return jsonObject(Buffer.from(sources.text(posix.join(cwd, 'package.json'))));
}

export function scriptsOf(sources: Sources, cwd: string): Record<string, string> {
  const { scripts } = manifestOf(sources, cwd);
  return Object.fromEntries(
    Object.entries(isMap(scripts) ? scripts : {}).filter(
      (entry): entry is [string, string] => typeof entry[1] === 'string',
    ),
  );
}

/** The folders below this one that hold a package of the project's own. */
export function packagesBelow(sources: Sources, cwd: string): string[] {
  return sources.paths
    .filter((path) => path.endsWith('/package.json') && !NO_PACKAGE.test(path))
    .map(parentOf)
    .filter((dir) => cwd === '' || dir.startsWith(`${cwd}/`));
}

/** `undefined` where the command runs no script. */
export function packageScripts(words: string[], cwd: string, sources: Sources): Script[] | undefined {
  const [program = '', ...rest] = words;
  const named = (dir: string, name: string, args: string[] = []): Script[] => {
    const scripts = scriptsOf(sources, dir);
    const source = posix.join(dir, 'package.json');
    if (scripts[name] === undefined) return [];
    return [`pre${name}`, name, `post${name}`].flatMap((one) =>
      scripts[one] === undefined
        ? []
        : [{ name: one, cwd: dir, source, text: [scripts[one], ...(one === name ? args : [])].join(' ') }],
    );
  };
  const operands = rest.filter((word) => !word.startsWith('-')).map(unquoted);
  const matching = (pattern: string): Script[] =>
    Object.keys(scriptsOf(sources, cwd))
      .filter((name) => pattern !== '' && picomatch.isMatch(name.replaceAll(':', '/'), pattern.replaceAll(':', '/')))
      .flatMap((name) => named(cwd, name));
  if (/^(npm-run-all2?|run-[sp])$/.test(program)) return operands.flatMap((task) => matching(task.split(' ')[0] ?? ''));
  if (program === 'concurrently')
    return operands.flatMap((text) =>
      /^p?npm:/.test(text) ? matching(text.replace(/^\w+:/, '')) : [{ name: '', cwd, text }],
    );
  if (!/^(npm|pnpm|yarn|bun|turbo|lerna|nx)$/.test(program) && !(program === 'node' && rest[0] === '--run'))
    return undefined;

  const args = rest.flatMap((word) => (ONE_PACKAGE.test(word.split('=')[0] ?? '') ? word.split('=') : [word]));
  const filters = args.filter((_, index) => ONE_PACKAGE.test(args[index - 1] ?? '')).map(unquoted);
  const at = args.findIndex(
    (word, index) =>
      !/^-|^(run|run-script|workspaces?|foreach|run-many)$/.test(word) && !ONE_PACKAGE.test(args[index - 1] ?? ''),
  );
  const name = unquoted(args[at] ?? '').replace(/^t$/, 'test');
  const isEvery = /^(turbo|lerna|nx)$/.test(program) || args.some((word) => EVERY_PACKAGE.test(word));
  if (isEvery || filters.length > 0) {
    const isWanted = (dir: string): boolean =>
      filters.length === 0 ||
      picomatch.isMatch(
        dir,
        filters.map((filter) => posix.join(cwd, filter)),
      ) ||
      picomatch.isMatch(String(manifestOf(sources, dir).name), filters);
    return packagesBelow(sources, cwd)
      .filter(isWanted)
      .flatMap((dir) => named(dir, name));
  }
  if (program === 'bun' && args[0] === 'test') return undefined;
  const after = args.slice(at + 1);
  const passed = after.includes('--') ? after.slice(after.indexOf('--') + 1) : program === 'npm' ? [] : after;
  const scripts = named(cwd, name, passed);
  // pnpm and Yarn also run an installed program by its name.
  const isProgram = /^(pnpm|yarn)$/.test(program) && at >= 0 && !/^(test|i|install|add|dlx|audit|pack)$/.test(name);
  return scripts.length > 0 ? scripts : isProgram ? [{ name: '', cwd, text: args.slice(at).join(' ') }] : undefined;
}
