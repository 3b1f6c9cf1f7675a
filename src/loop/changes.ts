import { clip } from '../core/text.ts';
import type { Version } from '../core/types.ts';
import type { Session } from './session.ts';
import type { Change, State } from './state.ts';

/** Enough to review. The whole diff of a refused try is kept beside its files. */
const MAX_DIFF_SHOWN = 60_000;

const TEST =
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|testdata)\/|(^|\/)(test_[^/]*|([^/]*[._-])?(test|spec)s?\.\w+|(check|verify)[^/]*\.sh)$/;
const RUNNER_SETTINGS =
  /(^|\/)(GNUmakefile|[Mm]akefile|[Jj]ustfile|conftest\.py|noxfile\.py|pytest\.ini|tox\.ini|\.npmrc|\.mocharc[.\w]*|(vitest|jest|playwright|karma|ava)\.[.\w]+)$|^\.(github\/workflows|ci)\/|^\.gitlab-ci\.yml$/;
/** These hold much else, so they are listed only where the change is near a word about tests. */
const MANIFEST = /(^|\/)(package\.json|pyproject\.toml|setup\.cfg|Cargo\.toml|vite\.config\.\w+)$/;

export async function changeBetween({ target, runFiles }: Session, from: Version, version: Version): Promise<Change> {
  const diff = await target.diff(from, version);
  const paths = diff.paths.filter((path) => !runFiles.has(path));
  const partOf = partsOf(diff.text);
  const deleted = paths.filter((path) => /^(deleted file mode|\+\+\+ \/dev\/null)/m.test(partOf(path)));
  return { version, paths, testEdits: testEdits(paths, diff.text), deleted, diff: clip(diff.text, MAX_DIFF_SHOWN) };
}

/** The files of the try under way that someone has changed since. One that is as it was before the try is half put back. */
export async function editedSinceTry({ target }: Session, { attempt, turn }: State): Promise<string[]> {
  if (attempt?.undoTo === undefined) return [];
  const now = await target.snapshot();
  const differing = async (from: Version, to: Version): Promise<string[]> => (await target.diff(from, to)).paths;
  const changed = await differing(attempt.undoTo, now);
  // Nobody saw how an open turn left the files.
  if (turn.open || !attempt.change) return changed;
  const [tried, since] = [
    await differing(attempt.undoTo, attempt.change.version),
    await differing(attempt.change.version, now),
  ];
  return changed.filter((path) => tried.includes(path) && since.includes(path));
}

export function diffWithout(diff: string, paths: string[]): string {
  const left = new Set(paths.map(partsOf(diff)));
  return left.size === 0
    ? diff
    : split(diff)
        .filter((part) => !left.has(part))
        .join('');
}

const split = (diff: string): string[] => diff.split(/^(?=diff --git )/m);

function partsOf(diff: string): (path: string) => string {
  const parts = split(diff);
  const byPath = new Map(parts.map((part) => [/^diff --git "?a\/(.*?)"? "?b\/\1"?$/m.exec(part)?.[1], part]));
  return (path) => byPath.get(path) ?? '';
}

/** A repair can make checks pass by changing the checks. That may be right, so it is listed and not refused. */
export function testEdits(paths: string[], diff: string): string[] {
  const partOf = partsOf(diff);
  return paths.filter((path) => {
    const part = partOf(path);
    if (MANIFEST.test(path)) return /^[-+].*(test|jest|mocha|addopts|exclude)/im.test(part);
    return RUNNER_SETTINGS.test(path) || (TEST.test(path) && !/^(new file mode|--- \/dev\/null)/m.test(part));
  });
}
