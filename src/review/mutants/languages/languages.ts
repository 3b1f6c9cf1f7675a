import { syntaxOf } from '../../diff/syntax/languages.ts';
import { go } from './go.ts';
import { javascript, typescript } from './javascript.ts';
import type { Language } from './language.ts';
import { python } from './python.ts';

const BY_GRAMMAR: Record<string, Language | undefined> = { javascript, typescript, tsx: typescript, python, go };

export function languageOf(path: string): Language | undefined {
  return BY_GRAMMAR[syntaxOf(path)?.grammar ?? ''];
}
