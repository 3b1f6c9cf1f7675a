// The two sides of a diff as people and agents may read them. git compares these, so its line numbers stay true.
import { remember } from '../../core/memo.ts';
import { replaceSecrets } from '../../core/secrets.ts';
import type { FileEntry, Manifest } from './manifest.ts';
import { hasSecretName, scan } from './secrets.ts';
import type { Store } from './store.ts';

/** A larger file is only named, as a binary one is. */
const MAX_FILE_BYTES = 4 * 2 ** 20;
const MAX_TOTAL_BYTES = 64 * 2 ** 20;
/** git calls a file binary where it has a NUL among these. */
const SNIFFED_BYTES = 8000;

export async function readable(store: Store, sides: Manifest[]): Promise<Manifest[]> {
  const shown = sides.map((side) => new Map(side));
  const files = shown.flatMap((side) => [...side].map(([path, entry]) => ({ side, path, entry })));
  const replace = (
    { side, path, entry }: { side: Map<string, FileEntry>; path: string; entry: FileEntry },
    text: string,
  ): void => void side.set(path, { mode: entry.mode, blob: store.put(Buffer.from(text, 'latin1')) });

  let total = 0;
  const texts = files
    .toSorted((a, b) => a.entry.blob.size - b.entry.blob.size)
    .flatMap((file) => {
      const { size, hash } = file.entry.blob;
      total += size;
      const content = size <= MAX_FILE_BYTES && total <= MAX_TOTAL_BYTES ? store.read(file.entry.blob) : undefined;
      if (content && !content.subarray(0, SNIFFED_BYTES).includes(0))
        return [{ ...file, text: content.toString('latin1') }];
      replace(file, `\0${hash}`);
      return [];
    });

  // Equal secrets get equal numbers, so a line shows as changed exactly where it was.
  const numbers = new Map<string, number>();
  const label = (secret: string): string => `[secret ${remember(numbers, secret, () => numbers.size + 1)}]`;
  const found = await scan(texts);
  for (const [at, file] of texts.entries()) {
    const { path, text } = file;
    const secrets = hasSecretName(path) ? [{ start: 0, end: text.length, kind: 'a secret' }] : (found[at] ?? []);
    if (secrets.length > 0) replace(file, replaceSecrets(text, secrets, label));
  }
  return shown;
}
