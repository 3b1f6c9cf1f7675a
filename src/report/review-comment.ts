// A review as the one comment of a pull request. Its first line remembers the findings, for the next push.
import * as z from 'zod';
import { parseJson } from '../core/json.ts';
import { count, markdownText, oneLine } from '../core/text.ts';
import type { ReviewReport } from '../loop/review-result.ts';
import { reviewMarkdown } from './review-markdown.ts';

export const COMMENT_MARK = '<!-- proofhouse:review ';

/** A comment holds 65,536 characters. */
const MAX_CHARACTERS = 65_000;
const MAX_REMEMBERED = 40;

const rememberedSchema = z.array(z.object({ id: z.string(), title: z.string(), isRepaired: z.boolean() })).catch([]);
type Remembered = z.output<typeof rememberedSchema>[number];

function rememberedIn(comment: string): Remembered[] {
  const data = /^\S*/.exec(comment.slice(COMMENT_MARK.length))?.[0] ?? '';
  return rememberedSchema.parse(parseJson(Buffer.from(data, 'base64').toString()));
}

/** A finding that is absent has been repaired only if the check that found it ran again. */
function wasChecked(id: string, { verdict, gaps, findings, examined }: ReviewReport): boolean {
  if (verdict === 'inconclusive' || gaps.some(({ blocking }) => blocking)) return false;
  if (/^(hard-coded|suppressed|swallowed-error|unused-code|exploit-open)-/.test(id)) return true;
  if (/^(new-crash|changed-behaviour)-/.test(id)) return examined.calls.compared > 0;
  if (id.startsWith('untested-change-'))
    return examined.mutants?.untried === 0 && !findings.some(({ places }) => places);
  // Failing tests are grouped under one of them, so another may stand for it now.
  const isStillRed = findings.some(({ kind, level }) => level !== 'note' && /^(broken|silenced)-test$/.test(kind));
  return examined.tests.change > 0 && !isStillRed && !id.startsWith('attack-');
}

/** `undefined` where there is nothing to say, and never was. `linkTo` gives the address of a file's line. */
export function reviewComment(
  report: ReviewReport,
  earlier: string | undefined,
  linkTo: (file: string, line?: number) => string,
): string | undefined {
  const open = report.findings.filter(({ level }) => level !== 'note');
  if (earlier === undefined && open.length === 0 && report.verdict === 'pass') return undefined;
  const gone = rememberedIn(earlier ?? '')
    .filter(({ id }) => !report.findings.some((finding) => finding.id === id))
    .map((one) => ({ ...one, isRepaired: one.isRepaired || wasChecked(one.id, report) }));
  const remembered = [...open.map(({ id, title }) => ({ id, title: oneLine(title, 120), isRepaired: false })), ...gone];
  const data = Buffer.from(JSON.stringify(remembered.slice(0, MAX_REMEMBERED))).toString('base64');
  const history = gone
    .slice(0, MAX_REMEMBERED)
    .map(({ title, isRepaired }) =>
      isRepaired ? `- **Repaired:** ~~${markdownText(title)}~~` : `- Not checked again: ${markdownText(title)}`,
    );
  const past =
    history.length > 0 ? `${count(gone.length, 'finding')} of earlier pushes:\n\n${history.join('\n')}\n` : '';
  for (let limit = open.length; ; limit >>= 1) {
    const text = `${COMMENT_MARK}${data} -->\n${reviewMarkdown({ ...report, findings: open }, { limit, linkTo })}${past}`;
    if (text.length <= MAX_CHARACTERS || limit === 0) return text;
  }
}
