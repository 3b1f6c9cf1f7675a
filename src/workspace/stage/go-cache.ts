// Go keeps what it compiles outside the project. Unless a build's part of that is kept, every probe compiles it again.
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../../core/files.ts';
import { isWithin } from '../../core/paths.ts';
import { shellWord } from '../../core/text.ts';
import type { Box, Layered } from '../../sandbox/box.ts';
import type { Output, BoxSession } from '../../sandbox/session.ts';

/** In the built tree, where neither Go nor git looks. It is that version's alone, so no build can poison another's. */
const KEPT = '.git/go-build';
const COPY_MS = 600_000;

/** Where Go's cache is in this box, if it would be thrown away. */
function cacheOf({ env, root }: Box): string | undefined {
  const at = env.GOCACHE || join(env.XDG_CACHE_HOME || join(env.HOME ?? '/', '.cache'), 'go-build');
  return at.startsWith('/') && !isWithin(at, root) ? at : undefined;
}

/** Runs a build, and keeps what it added to the cache. A copy that fails costs only time. */
export async function keepingGoCache(box: Box, session: BoxSession, build: () => Promise<Output>): Promise<Output> {
  const at = cacheOf(box);
  if (at === undefined) return build();
  await session.run({ command: 'touch /tmp/.build-began' }, COPY_MS);
  const output = await build();
  const kept = shellWord(join(session.root, KEPT));
  const command = `cd ${shellWord(at)} && mkdir ${kept} && { find . -type f -newer /tmp/.build-began | tar -cf - -T - | tar -xf - -C ${kept} || rm -rf ${kept}; }`;
  if (output.exit === 0) await session.run({ command }, COPY_MS);
  return output;
}

/** What the box is lent, with the cache of the build in `dir` on top of the user's. */
export function withGoCache(box: Box, dir: string): Layered[] {
  const [at, kept] = [cacheOf(box), join(dir, KEPT)];
  // A link that the build left there would lend any folder of the machine.
  if (at === undefined || !statOf(kept)?.isDirectory() || realpathSync(kept) !== join(realpathSync(dir), KEPT))
    return box.lent;
  const below = box.lent.find((folder) => folder.at === at);
  return [...box.lent.filter((folder) => folder !== below), { at, layers: [...(below?.layers ?? []), kept] }];
}
