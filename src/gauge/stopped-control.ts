// A control that stopped before an expectation was tested: by its own doing, or for a reason that shows nothing.
import type { Trial } from '../core/types.ts';

/** As shells and interpreters say it. */
const NOT_THERE = /not found|no such file|cannot find|can(?:no|')t open|could not open|unable to access/i;

/** Whether the command that was missing, or the server that could not start, is a file that the control took away. */
export function lacksRemovedProgram({ cause, observed }: Trial, removed: string[]): boolean {
  const { isServer, output } = lastStep(observed);
  if (cause !== 'no-file' && cause !== 'no-command' && !(cause === 'precondition' && isServer)) return false;
  // A message may give the path from the root of the disk, or from a step's `cwd`, or a bare name from PATH.
  const names = (line: string, path: string): boolean =>
    line.split(/[\s'"‘’:]+/).some((word) => isSameFile(word.replace(/^(\.\.?\/)+/, ''), path)) ||
    (path.includes(' ') && line.includes(path));
  return output.filter((line) => NOT_THERE.test(line)).some((line) => removed.some((path) => names(line, path)));
}

export function adviceOn({ cause, observed }: Trial): string | undefined {
  if (cause === 'no-file' || cause === 'no-command') {
    return 'The missing command is no file that the control took away. Narrow `control`, so that the command is still there.';
  }
  if (cause !== 'precondition') return undefined;
  return lastStep(observed).isServer
    ? 'Narrow `control`, so that the server starts and the request is what fails.'
    : 'A failed precondition shows nothing. If that step tests what the control takes away, give it an `expect`.';
}

function isSameFile(word: string, path: string): boolean {
  return `/${word}`.endsWith(`/${path}`) || path.endsWith(`/${word}`);
}

/** A run is told as each step's label, with what the step did indented below it. */
function lastStep(story: string): { isServer: boolean; output: string[] } {
  const lines = story.split('\n');
  const label = lines.findLastIndex((line) => /^(\$|serve|[A-Z]+) /.test(line));
  return { isServer: lines[label]?.startsWith('serve ') === true, output: lines.slice(label + 1) };
}
