// Loads TypeScript on any Node, for the search and for the probes that it writes.
import { readFileSync } from 'node:fs';
import { createJiti } from 'jiti/static';

/** Imports a file through the compiler. `rewrite` sees each file's JavaScript before it runs. */
export async function importTypeScript(
  file: string,
  rewrite = (code: string, _file: string): string => code,
): Promise<unknown> {
  const options = { fsCache: false, jsx: true, tsconfigPaths: true };
  const compiler = createJiti(file, options);
  const loader = createJiti(file, {
    ...options,
    transform: (source) => ({ code: rewrite(compiler.transform(source), source.filename ?? '') }),
  });
  return await loader.evalModule(readFileSync(file, 'utf8'), { filename: file, async: true, forceTranspile: true });
}
