import type { Target } from '../core/target.ts';
import { clip } from '../core/text.ts';
import type { Version } from '../core/words.ts';
import type { Change } from './state.ts';

/** Enough to review. The whole diff of a refused try is kept beside its files. */
const MAX_DIFF_SHOWN = 60_000;

const TEST =
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|testdata)\/|(^|\/)(test_[^/]*|[^/]*[._-](test|spec)s?\.\w+)$/;
const RUNNER_SETTINGS =
  /(^|\/)(GNUmakefile|[Mm]akefile|[Jj]ustfile|conftest\.py|noxfile\.py|pytest\.ini|tox\.ini|\.npmrc|\.mocharc[.\w]*|(vitest|jest|playwright|karma|ava)\.[.\w]+)$|^\.(github\/workflows|ci)\/|^\.gitlab-ci\.yml$/;
/** These hold much else, so they are listed only where the change is near a word about tests. */
const MANIFEST = /(^|\/)(package\.json|pyproject\.toml|setup\.cfg|Cargo\.toml|vite\.config\.\w+)$/;

export async function changeBetween(target: Target, from: Version, version: Version): Promise<Change> {
  const { text, paths } = await target.diff(from, version);
  return { version, paths, testEdits: testEdits(paths, text), diff: clip(text, MAX_DIFF_SHOWN) };
}

/** A repair can make checks pass by changing the checks. That may be right, so it is listed and not refused. */
export function testEdits(paths: string[], diff: string): string[] {
  const parts = diff.split(/^(?=diff --git )/m);
  return paths.filter((path) => {
    const part = parts.find((text) => text.slice(0, text.indexOf('\n')).includes(`a/${path}`)) ?? '';
    if (MANIFEST.test(path)) return /^[-+].*(test|jest|mocha|addopts|exclude)/im.test(part);
    return RUNNER_SETTINGS.test(path) || (TEST.test(path) && !/^(new file mode|--- \/dev\/null)/m.test(part));
  });
}
