// The questions that only the diff shows. Nothing here runs the project's code.
import type { FindingKind, ReviewFinding } from '../../core/review.ts';
import { count, grouped, oneLine } from '../../core/text.ts';
import { findingId } from '../finding-id.ts';
import { editsOf, type ReadChange, readChange, type TextChange } from './edits.ts';
import { hardCoded } from './hard-coded.ts';
import { excerpt, type Question } from './question.ts';
import { suppressed } from './suppressed.ts';
import { swallowedErrors } from './swallowed-error.ts';
import { syntaxOf } from './syntax/languages.ts';
import { withParser } from './syntax/parser.ts';
import { unusedCode } from './unused-code.ts';

const RULES: [FindingKind, (change: ReadChange) => Question[]][] = [
  ['hard-coded', hardCoded],
  ['suppressed', suppressed],
  ['swallowed-error', swallowedErrors],
  ['unused-code', unusedCode],
];
/** The last finding of a kind stands for all the rest. */
const MAX_OF_A_KIND = 3;

export async function diffQuestions(given: TextChange): Promise<ReviewFinding[]> {
  const edits = await editsOf(given);
  const syntaxes = edits.flatMap(({ path, added }) =>
    added.size > 0 && !given.isTest(path) ? (syntaxOf(path) ?? []) : [],
  );
  return withParser(syntaxes, (parse) => {
    const change = readChange(given, edits, parse);
    const findings = RULES.flatMap(([kind, rule]) => byCause(rule(change)).map((group) => findingOf(kind, group)));
    if (change.unread.size === 0) return findings;
    const title = `The change is large, so ${count(change.unread.size, 'file')} went unread for hard-coded values, swallowed errors and unused code`;
    return [...findings, { id: findingId('hard-coded', 'unread'), kind: 'hard-coded', level: 'note', title }];
  });
}

function byCause(questions: Question[]): Question[][] {
  const causes = new Map<string, Question[]>();
  for (const question of questions) {
    const cause = question.cause ?? `${question.file}\n${question.subject}`;
    if (!causes.get(cause)?.push(question)) causes.set(cause, [question]);
  }
  const groups = [...causes.values()];
  const rest = groups.splice(MAX_OF_A_KIND - 1).flat();
  return rest.length > 0 ? [...groups, rest] : groups;
}

/** The id covers every place, so that dismissing a finding does not quiet a place that a later push adds. */
function findingOf(kind: FindingKind, group: Question[]): ReviewFinding {
  const [{ title, file, line, before, after, advice }, ...others] = group as [Question, ...Question[]];
  return {
    id: findingId(kind, ...group.map((question) => `${question.file}\n${question.subject}`).toSorted()),
    kind,
    level: 'question',
    title: oneLine(title, 160) + (others.length > 0 ? ` (and ${grouped(others.length)} more)` : ''),
    file,
    line,
    ...(before && { before: excerpt(before) }),
    ...(after && { after: excerpt(after) }),
    ...(advice && { advice }),
  };
}
