import { type Edit, isComment, isGenerated, type ReadChange, squeezed } from '../edits.ts';
import type { Question } from '../question.ts';

/** Each has the directive in its first group. Without an `enable` below, these reach the end of the file. */
const FOR_FILE = [
  /^\s*\/\*\s*((?:es|ox)lint-disable|tslint:disable)(?![\w-])/,
  /^\s*\/\*\s*(eslint) [\w@/-]+:\s*(?:0|["']?off)/,
  /^\s*\/[/*]\s*(@ts-nocheck|biome-ignore-all|deno-lint-ignore-file|lint:file-ignore)\b/,
  /^#\s*((?:flake8|ruff): ?noqa|mypy: (?:ignore-errors|disable-error-code)|pylint: (?:skip-file|disable)|type: ignore)\b/,
  /^#\s*(pyright:) .*=\s*(?:false|none)/,
  /^(#!\[allow)\(/,
];
const FOR_NEXT_LINE =
  /^\s*(?:\{?\/[/*]|#)\s*((?:es|ox)lint-disable-next-line|@ts-ignore|@ts-expect-error|biome-ignore|deno-lint-ignore|lint:ignore|nolint|pylint: disable(?:-next)?|shellcheck disable)\b|^\s*(#\[allow|@SuppressWarnings)\(/;
const FOR_OWN_LINE =
  /(?:\/[/*]|#)\s*((?:es|ox)lint-disable-line|noqa|nosec|nolint|NOLINT|NOSONAR|(?:type|pyright|ty): ?ignore|pylint: disable|rubocop:disable)\b/;
const ENABLES = /\b((es|ox)lint-enable|tslint:enable|pylint: enable)\b/;
const ANY = /lint|noqa|nosec|@ts-|ignore|mypy:|pyright:|allow\(|SuppressWarnings|NOSONAR|disable/i;
const CODE = /\.([cm]?[jt]sx?|vue|svelte|pyi?|go|rs|java|kt|rb|sh|[ch](pp)?|cc)$/;
/** Each takes a pass over its file. */
const MAX_IN_FILE = 50;

export const OLD_LINES = 'old lines';

export function suppressingComments(change: ReadChange): Question[] {
  const edits = change.edits.filter(({ path }) => CODE.test(path));
  const removed = edits.flatMap((edit) => edit.removed.filter((line) => ANY.test(line)));
  const moved = new Set(removed.map(squeezed));
  return edits.flatMap((edit) => {
    const added = [...edit.added].filter(
      ([, text]) => ANY.test(text) && isDirective(text) && !moved.has(squeezed(text)),
    );
    // As many removed as added: they were reworded, or one tool took another's place.
    if (added.length <= edit.removed.filter(isDirective).length || isGenerated(change, edit)) return [];
    const lines = (change.after(edit.path) ?? '').split('\n');
    // Tests break rules and pass wrong types on purpose.
    const isTest = change.isTest(edit.path);
    if (isTest && edit.isNew) return [];
    return added.slice(0, MAX_IN_FILE).flatMap(([line, text]) => {
      const question = forFile(edit, lines, line) ?? (isTest ? undefined : forOldLine(edit, lines, line));
      return question && !isInString(lines, line) ? { file: edit.path, line, after: text, ...question } : [];
    });
  });
}

type Seen = Omit<Question, 'file' | 'line'>;

function isDirective(text: string): boolean {
  return [...FOR_FILE, FOR_NEXT_LINE, FOR_OWN_LINE].some((pattern) => pattern.test(text));
}

/** Whether the line is inside a string of several lines, as a test's sample of code is. */
function isInString(lines: string[], line: number): boolean {
  const above = lines.slice(0, line - 1).filter((text) => !isComment(text));
  const unquoted = above.join('\n').replace(/\\.|'[^'\n]*`[^'\n]*'|"[^"\n]*`[^"\n]*"/g, '');
  return ['`', '"""'].some((quote) => unquoted.split(quote).length % 2 === 0);
}

function forFile(edit: Edit, lines: string[], line: number): Seen | undefined {
  const text = lines[line - 1]?.trimEnd() ?? '';
  const isAbovePackage = /^\/\/\s*nolint/.test(text) && lines[line]?.startsWith('package ');
  const match = isAbovePackage ? /(nolint)/.exec(text) : FOR_FILE.map((one) => one.exec(text)).find(Boolean);
  if (!match) return undefined;
  const end = lines.findIndex((other, at) => at >= line && ENABLES.test(other));
  const coversOld = lines
    .slice(line, end < 0 ? undefined : end)
    .some((other, at) => /\w/.test(other) && !edit.added.has(line + at + 1));
  // New code may opt out of a rule that it names, but not out of all of them.
  const isBlanket = end < 0 && !/\w/.test(text.slice(match.index + match[0].length).split(' -- ')[0] ?? '');
  if (!coversOld && !isBlanket) return undefined;
  const reach = end < 0 ? 'the whole file' : 'lines that did not change';
  return { subject: squeezed(text), cause: 'whole files', title: `${text.trim()} switches checks off for ${reach}` };
}

function forOldLine(edit: Edit, lines: string[], line: number): Seen | undefined {
  const text = lines[line - 1] ?? '';
  const above = FOR_NEXT_LINE.exec(text);
  const beside = above ? null : FOR_OWN_LINE.exec(text);
  const code = beside ? text.slice(0, beside.index) : (lines[line] ?? '');
  const directive = above?.[1] ?? above?.[2] ?? beside?.[1];
  if (!directive || !/\w/.test(code) || isComment(code) || hasOpenQuote(beside ? code : '')) return undefined;
  const isOld = beside ? edit.removed.some((old) => squeezed(old) === squeezed(code)) : !edit.added.has(line + 1);
  if (!isOld) return undefined;
  return {
    subject: squeezed(code),
    cause: OLD_LINES,
    title: `${directive.replace('#[', '')} switches a check off for a line that did not change`,
    before: code,
    after: beside ? text : `${text.trim()}\n${code.trim()}`,
  };
}

function hasOpenQuote(code: string): boolean {
  return /["'`]/.test(code.replace(/\\./g, '').replace(/(["'`]).*?\1/g, ''));
}
