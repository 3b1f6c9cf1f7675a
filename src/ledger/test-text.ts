// The text of a generated test. `ledger verify` compares tests with it, so a changed text is a new edition.
import { readFileSync } from 'node:fs';
import { GENERATED_MARK } from '../config/own-files.ts';
import type { Runner } from '../config/sections/ledger.ts';
import { packageFile } from '../core/home.ts';
import { remember } from '../core/memo.ts';
import { oneLine } from '../core/text.ts';
import type { ExploitRecord } from './record.ts';

export interface TestPlace {
  /** From the test's folder to the project's root. */
  root: string;
  /** From the root to the ledger's folder. */
  exploits: string;
  goPackage: string;
}

/** The folders of templates/tests, the one that is written first. A test of any of them is intact. */
export const EDITIONS = [2, 1] as const;
const templates = new Map<string, string>();
/** With the comment's mark, a line fits the 79 columns that stock linters allow. */
const COMMENT_LINE = /\S.{0,72}(?= |$)|\S{1,73}/gu;

export function testName(id: string, runner: Runner): string {
  const digits = id.slice('EXP-'.length);
  if (runner === 'pytest') return `test_exp_${digits}.py`;
  if (runner === 'go') return `exp_${digits}_test.go`;
  // Jest collects .mjs only since version 30, and then only behind a flag.
  return `exp-${digits}.test.${runner === 'jest' ? 'js' : 'mjs'}`;
}

export function testText(
  record: ExploitRecord,
  runner: Runner,
  place: TestPlace,
  edition: number = EDITIONS[0],
): string {
  const comment = runner === 'pytest' ? '#' : '//';
  const wrapped = (text: string): string[] => commentText(text).match(COMMENT_LINE) ?? [];
  // Users' text starts on line 4, since Python reads an encoding from the first two. No line starts with it, since
  // tools obey comments that start with their own words.
  const about = [`Found: ${record.title}`, `Rule ${record.rule.id}: ${record.rule.text}`]
    .flatMap(wrapped)
    .map((line) => `| ${line}`);
  const header = [
    `${GENERATED_MARK} for ${record.id}. Do not edit:`,
    '"proofhouse generate-tests" writes it again.',
    '',
    ...about,
  ].map((line) => `${comment} ${line}`.trimEnd());
  const fields: Record<string, string> = {
    digits: record.id.slice('EXP-'.length),
    file: JSON.stringify(`${place.exploits}/${record.id}.json`),
    root: JSON.stringify(place.root),
    package: place.goPackage,
  };
  const name = `templates/tests/${edition}/${runner}.txt`;
  const template = remember(templates, name, () => readFileSync(packageFile(name), 'utf8'));
  return `${header.join('\n')}\n${template.replace(/\{\{(\w+)\}\}/g, (_, field: string) => fields[field] ?? '')}`;
}

/** Runners obey some marks even inside a comment, such as Vitest's `@` pragmas and source map links. */
function commentText(text: string): string {
  return oneLine(text, 400).replace(/@(?=vitest|jest|module)|(?<=\/[/*])[@#]/g, (mark) =>
    mark === '@' ? '(at)' : '(hash)',
  );
}
