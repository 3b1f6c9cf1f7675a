// Lint, types or CI switched off: by a comment in the code, in a tool's settings, or where the check is run.
import type { Edit, ReadChange } from './edits.ts';
import type { Question } from './question.ts';
import { OLD_LINES, suppressingComments } from './suppressed/comments.ts';
import { loosenedSettings } from './suppressed/settings.ts';
import { disabledSteps } from './suppressed/steps.ts';

const PINS_VERSIONS =
  /(^|\/)(package\.json|pyproject\.toml|setup\.cfg|tox\.ini|uv\.lock|go\.mod)$|requirements.*\.(txt|in)$/;
const CHECKER_VERSION =
  /\b((es|ox|py|golangci-)lint|typescript|biome|ruff|mypy|pyright|flake8)[\w/-]*["']?\s*([=>~]=|[:@-])\s*["'^~v]*\d/;

export function suppressed(change: ReadChange): Question[] {
  const comments = suppressingComments(change);
  // A new version of a checker objects to old code, so exceptions for a rule or a line come with it.
  if (change.edits.some(updatesChecker))
    return [...disabledSteps(change), ...comments.filter(({ cause }) => cause !== OLD_LINES)];
  return [...disabledSteps(change), ...loosenedSettings(change), ...comments];
}

function updatesChecker({ path, added, removed }: Edit): boolean {
  const pattern = path === '.pre-commit-config.yaml' ? /^\s*rev:/ : PINS_VERSIONS.test(path) && CHECKER_VERSION;
  // The last entry of a list gains a comma when another follows it.
  const isOld = (line: string): boolean => removed.includes(line.replace(/,$/, '')) || removed.includes(`${line},`);
  return pattern && [...added.values()].some((line) => pattern.test(line) && !isOld(line));
}
