import { extname } from 'node:path';
import { go } from './go.ts';
import { java } from './java.ts';
import { javascript, tsx, typescript } from './javascript.ts';
import { python } from './python.ts';
import { rust } from './rust.ts';
import type { Syntax } from './syntax.ts';

const BY_EXTENSION: Record<string, Syntax> = {
  '.js': javascript,
  '.mjs': javascript,
  '.cjs': javascript,
  '.jsx': javascript,
  '.ts': typescript,
  '.mts': typescript,
  '.cts': typescript,
  '.tsx': tsx,
  '.py': python,
  '.go': go,
  '.rs': rust,
  '.java': java,
};

export function syntaxOf(path: string): Syntax | undefined {
  return BY_EXTENSION[extname(path)];
}
