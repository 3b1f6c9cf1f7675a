// Loads TypeScript on any Node, for the search and for the probes that it writes.
import { readFileSync } from 'node:fs';
import { createJiti } from 'jiti/static';

type Rewrite = (code: string, file: string) => string;

function loaderFor(file: string, rewrite: Rewrite = (code) => code): ReturnType<typeof createJiti> {
  const options = { fsCache: false, jsx: true, tsconfigPaths: true };
  const compiler = createJiti(file, options);
  return createJiti(file, {
    ...options,
    transform: (source) => ({ code: rewrite(compiler.transform(source), source.filename ?? '') }),
  });
}

/** Imports a file through the compiler. `rewrite` sees each file's JavaScript before it runs. */
export async function importTypeScript(file: string, rewrite?: Rewrite): Promise<unknown> {
  return await loaderFor(file, rewrite).evalModule(readFileSync(file, 'utf8'), {
    filename: file,
    async: true,
    forceTranspile: true,
  });
}

/** The same for a path that may lack its ending. Modules that were loaded before are shared. */
export function importPath(path: string, rewrite?: Rewrite): Promise<unknown> {
  return loaderFor(path, rewrite).import(path);
}
