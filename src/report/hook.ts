// What the hook tells the user, in one line each.
import type { ReviewFinding } from '../core/review.ts';
import { listed, oneLine } from '../core/text.ts';

export const unreviewedText = (why: string): string => `proofhouse has not judged this work. ${oneLine(why, 400)}`;

export function gaveUpText(blocks: number, titles: string[]): string {
  const defects = listed(
    titles.map((title) => oneLine(title)),
    3,
  );
  return `proofhouse gave up after sending the agent back ${blocks} times. This is still wrong: ${defects}. Run \`proofhouse review\` to see it.`;
}

export function questionsText(questions: Pick<ReviewFinding, 'title' | 'file' | 'line'>[]): string | undefined {
  const lines = questions.map(
    ({ title, file, line }) => oneLine(title) + (file ? ` (${file}${line ? `:${line}` : ''})` : ''),
  );
  return lines.length > 0 ? `proofhouse asks you to look at this: ${listed(lines, 3)}` : undefined;
}
