import Module, { register } from 'node:module';
import { pathToFileURL } from 'node:url';
import { instrument } from './instrument.ts';
import type { WorkerSetup } from './protocol.ts';
import { REWRITE } from './sites.ts';

export type Law = (...args: unknown[]) => unknown;

type Exports = Record<string, unknown> & { default?: Record<string, unknown> };
type Compile = (source: string, file: string, ...rest: unknown[]) => unknown;

/** Imports a module as templates/call-law.mjs does: with Node, or through the compiler where it needs TypeScript. */
export async function importModule(file: string, rewrite?: (code: string, file: string) => string): Promise<Exports> {
  if (!/\.[cm]?tsx?$/.test(file)) {
    try {
      return (await import(pathToFileURL(file).href)) as Exports;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ERR_UNKNOWN_FILE_EXTENSION') throw error;
    }
  }
  const loader = new URL('typescript-loader.js', import.meta.url).href;
  const { importTypeScript } = (await import(loader)) as typeof import('./typescript-loader.entry.ts');
  return (await importTypeScript(file, rewrite)) as Exports;
}

/** Loads the law with sensors in it and in all that it imports, dependencies included. */
export async function loadLaw(setup: WorkerSetup): Promise<Law> {
  register(new URL('coverage-hooks.js', import.meta.url), { data: setup });
  // The hooks do not see what `require` loads.
  const commonJs = Module.prototype as unknown as { _compile: Compile };
  const compile = commonJs._compile;
  commonJs._compile = function (source, file, ...rest) {
    return compile.call(this, instrument(source, file, setup), file, ...rest);
  };
  const rewrite = (code: string, file: string): string => instrument(code, file, setup);
  // For a law that loads TypeScript by itself, as that of compared calls does.
  Object.defineProperty(globalThis, REWRITE, { value: rewrite });
  const exports = await importModule(setup.file, rewrite);
  const law = exports[setup.name] ?? exports.default?.[setup.name];
  if (typeof law !== 'function') throw new Error(`It exports no function named ${setup.name}.`);
  return law as Law;
}
