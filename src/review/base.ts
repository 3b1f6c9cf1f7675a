// Where a change starts, and what it says that it does.
import type { Project } from '../config/project.ts';
import { MachineError, UsageError } from '../core/errors.ts';
import { listed, oneLine } from '../core/text.ts';
import { findBase } from '../gate/base.ts';
import { gitLine, gitLines } from '../git/git.ts';
import { requireRepository } from '../workspace/versions/listing.ts';

const SHOWN_SUBJECTS = 20;

export interface ChangeBase {
  ref: string;
  /** Where the change left `ref`. */
  commit: string;
  /** The commit of `ref` itself, whose policy counts. */
  tip: string;
}

export function baseOfChange(project: Project, given: string | undefined): ChangeBase {
  if (given === '') throw new UsageError('usage', '--base is empty.', 'Name a branch or a commit, or leave it out.');
  requireRepository(project.root);
  const base = findBase(project, given);
  if (!base)
    throw new UsageError(
      'no-revision',
      'This repository has no commit to compare with.',
      'Commit the state before the change.',
    );
  const tip = base.files.commit;
  // Of several merge bases any will do: each is a state that both sides have been through.
  const commit = base.fork()?.commit ?? gitLine(project.root, ['merge-base', tip, 'HEAD']);
  if (commit) return { ref: base.ref, commit, tip };
  throw new MachineError(
    'missing-base',
    `HEAD and ${oneLine(base.ref)} have no commit in common in this clone.`,
    'Run "git fetch --unshallow", or name another base with --base.',
  );
}

/** The subjects of the change's commits, oldest first. */
export function workOf({ root }: Project, base: ChangeBase): string {
  const subjects = gitLines(root, [
    'log',
    '--no-merges',
    '--reverse',
    '--no-show-signature',
    '--format=%s',
    `${base.commit}..HEAD`,
    '--',
  ]);
  return subjects.length > 0
    ? listed(subjects, SHOWN_SUBJECTS)
    : 'The uncommitted change. Nobody has said what it is meant to do.';
}
