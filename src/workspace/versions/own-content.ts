import { withoutSection } from '../../config/changelog-section.ts';
import type { Config } from '../../config/config.ts';
import { isOwnFile, unlessNone } from '../../config/own-files.ts';
import type { FileEntry } from './manifest.ts';
import type { Store } from './store.ts';

/** What a file adds to a version: nothing if proofhouse wrote it, and a changelog without its marked section. */
export function withoutOwnContent(config: Config, store: Store, path: string, entry: FileEntry): FileEntry | undefined {
  if (isOwnFile(config, path, () => store.read(entry.blob))) return undefined;
  if (path !== unlessNone(config.changelog) || entry.mode === '120000') return entry;
  const rest = withoutSection(store.read(entry.blob));
  return rest && { mode: entry.mode, blob: store.put(rest) };
}
