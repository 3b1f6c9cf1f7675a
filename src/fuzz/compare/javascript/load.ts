// Loads a module of the project, in whatever form its tests can.
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { REWRITE } from '../../worker/sites.ts';

type Namespace = Record<string, unknown>;
type Loader = typeof import('../../worker/typescript-loader.entry.ts');

async function compiled(module: string): Promise<Namespace> {
  const loader = (await import(pathToFileURL(`${process.env.PROOFHOUSE_TOOLS}/typescript-loader.js`).href)) as Loader;
  return (await loader.importPath(module, Reflect.get(globalThis, REWRITE) as undefined)) as Namespace;
}

async function imported(module: string): Promise<Namespace> {
  // A file may have been turned from JavaScript into TypeScript, or back.
  const name = existsSync(module) ? resolve(module) : resolve(module).replace(/\.[cm]?[jt]sx?$/, '');
  try {
    const file = createRequire(resolve('package.json')).resolve(name);
    if (!/\.([cm]?tsx?|jsx)$/.test(file)) return (await import(pathToFileURL(file).href)) as Namespace;
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    if (
      !(error instanceof SyntaxError) &&
      !/MODULE_NOT_FOUND|^ERR_(UNKNOWN_FILE|UNSUPPORTED_DIR|IMPORT_|REQUIRE_ESM)/.test(code)
    )
      throw error;
  }
  return compiled(name);
}

/** Gives `module.exports` for CommonJS, so that both kinds of module have their functions in the same places. */
export async function load(module: string): Promise<Namespace> {
  const namespace = await imported(module);
  const inner = namespace.default as Namespace;
  const isWrapper = (key: string): boolean => /^(default|__esModule|module\.exports)$/.test(key) || key in inner;
  return Object(inner) === inner && Object.keys(namespace).every(isWrapper) ? inner : namespace;
}
