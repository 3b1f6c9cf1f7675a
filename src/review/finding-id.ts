import { digestOf } from '../core/digest.ts';
import type { FindingKind } from '../core/review.ts';

/** `subject` names what the finding is about, in words that outlive an edit elsewhere: a file, a test, a function. */
export function findingId(kind: FindingKind, ...subject: string[]): string {
  return `${kind}-${digestOf(subject).slice(0, 8)}`;
}
