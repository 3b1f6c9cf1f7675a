// Lint, types or CI switched off: by a comment in the code, in a tool's settings, or where the check is run.
import type { ReadChange } from './edits.ts';
import type { Question } from './question.ts';
import { suppressingComments } from './suppressed/comments.ts';
import { loosenedSettings } from './suppressed/settings.ts';
import { disabledSteps } from './suppressed/steps.ts';

export function suppressed(change: ReadChange): Question[] {
  return [...disabledSteps(change), ...loosenedSettings(change), ...suppressingComments(change)];
}
