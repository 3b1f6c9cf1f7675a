import { remember } from '../core/memo.ts';
import type { Manifest } from '../workspace/versions/manifest.ts';
import type { Store } from '../workspace/versions/store.ts';
import type { Sources } from './suite.ts';

const MAX_TEXT_BYTES = 4 * 2 ** 20;

export function sourcesOf(store: Store, manifest: Manifest): Sources {
  const texts = new Map<string, string>();
  return {
    paths: [...manifest.keys()].toSorted(),
    has: (path) => manifest.has(path),
    text: (path) =>
      remember(texts, path, () => {
        const blob = manifest.get(path)?.blob;
        return blob && blob.size <= MAX_TEXT_BYTES ? store.read(blob).toString() : '';
      }),
  };
}
