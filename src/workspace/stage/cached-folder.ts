import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { removeTree } from '../../core/files.ts';
import { withScratch } from '../../sandbox/scratch.ts';
import { touch } from '../versions/shelves.ts';

/** A folder of the cache that appears whole or not at all. Of several processes that make it at once, the first wins. */
export async function cachedFolder(
  dir: string,
  fill: (scratch: string) => Promise<void>,
  isSound = (): boolean => true,
): Promise<string> {
  if (touch(dir)) {
    if (isSound()) return dir;
    removeTree(dir);
  }
  await withScratch(async (scratch) => {
    await fill(scratch);
    fs.chmodSync(scratch, 0o755);
    fs.mkdirSync(dirname(dir), { recursive: true, mode: 0o700 });
    try {
      fs.renameSync(scratch, dir);
    } catch (error) {
      if (!fs.existsSync(dir)) throw error;
    }
  });
  return dir;
}
