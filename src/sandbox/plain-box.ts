// A box without mounts: a real copy at a path of its own, under macOS's sandbox or under none.
import * as fs from 'node:fs';
import { join, relative } from 'node:path';
import { userHome } from '../core/environment.ts';
import { entriesOf, readIfPresent, statOf } from '../core/files.ts';
import { isWithin } from '../core/paths.ts';
import { flatten, movedPaths, type Box, type Built, type Layered } from './box.ts';
import type { Sandbox } from './sandbox.ts';

/** Names the path at which a virtual environment was made, once that is not the project's. */
const ORIGIN_FILE = '.proofhouse-origin';

export async function plainBox(box: Box, sandbox: Sandbox, scratch: string, pipes: string): Promise<Built> {
  const root = 'keep' in box.tree ? box.tree.keep : join(scratch, 'copy');
  const ownHome = box.home ?? join(scratch, 'home');
  fs.mkdirSync(ownHome, { recursive: true });
  const copyLent = async (lent: Layered[], to: string): Promise<void> => {
    for (const { at, layers } of lent) {
      await flatten(layers, join(to, at));
      moveEnvironment(join(to, at), box.root, to);
    }
  };
  if ('layers' in box.tree) await flatten(box.tree.layers, root);
  const inProject = box.lent.filter(({ at }) => isWithin(at, box.root));
  await copyLent(
    inProject.map((one) => ({ ...one, at: relative(box.root, one.at) })),
    root,
  );
  const base = join(scratch, 'base');
  if (box.base) await copyLent([{ at: '', layers: box.base.layers }, ...box.base.lent], base);

  // Packages are too many to copy. Go's build cache is left out, since it would have to be written.
  const caches = box.lent
    .filter((one) => !inProject.includes(one) && one.at !== box.env.GOCACHE && !one.at.endsWith('/go-build'))
    .map(({ at, layers }) => ({ at, from: layers[0] as string }));
  // Version managers look for their toolchains in the home folder.
  for (const { at, from } of [...box.readOnly.map((path) => ({ at: path, from: path })), ...caches]) {
    const link = ownHome + at.slice(userHome().length);
    if (!isWithin(at, userHome()) || statOf(link)) continue;
    fs.mkdirSync(join(link, '..'), { recursive: true });
    fs.symlinkSync(from, link);
  }
  const named = Object.entries(box.env).map(
    ([name, value]) => [name, caches.find(({ at }) => at === value)?.from ?? value] as const,
  );
  // The path of a Unix socket holds 104 bytes on macOS, and programs make theirs here.
  const tmp = fs.realpathSync(fs.mkdtempSync('/tmp/proofhouse-'));
  const env = {
    ...Object.fromEntries(named),
    ...movedPaths(box.env, box.root, root),
    HOME: ownHome,
    TMPDIR: tmp,
    PROOFHOUSE_TOOLS: box.tools,
  };
  const own = [root, base, ownHome, tmp, pipes, ...box.writable];
  const argv =
    sandbox.name === 'seatbelt'
      ? await (await import('./seatbelt.ts')).seatbeltArgv(box, sandbox, { own, lent: caches.map(({ from }) => from) })
      : [];
  return { launch: { argv, cwd: root, env }, root, pipes, base, tmp, namespace: false };
}

/** Notes where a virtual environment was made, for `moveEnvironment`. */
export function noteOrigin(folder: string, root: string): void {
  if (statOf(join(folder, 'pyvenv.cfg'))) fs.writeFileSync(join(folder, ORIGIN_FILE), root);
}

/** A virtual environment names its project by absolute path. Left alone, its copy would import the user's tree. */
function moveEnvironment(folder: string, root: string, to: string): void {
  if (!statOf(join(folder, 'pyvenv.cfg'))) return;
  const from = Buffer.from(readIfPresent(join(folder, ORIGIN_FILE)) ?? root).toString('latin1');
  const sites = entriesOf(join(folder, 'lib')).map(({ name }) => join(folder, 'lib', name, 'site-packages'));
  for (const dir of [join(folder, 'bin'), ...sites]) {
    for (const { name } of entriesOf(dir).filter((entry) => entry.isFile())) {
      const text = fs.readFileSync(join(dir, name), 'latin1');
      if (!text.includes(from) || text.includes('\0')) continue;
      fs.writeFileSync(join(dir, name), text.split(from).join(Buffer.from(to).toString('latin1')), 'latin1');
    }
  }
}

/** Ends processes that left the box's group. They are known by its temporary folder, which Linux shows in /proc. */
export function endStrays(tmp: string): void {
  for (const { name } of entriesOf('/proc').filter((entry) => /^\d+$/.test(entry.name))) {
    try {
      if (fs.readFileSync(`/proc/${name}/environ`).includes(`TMPDIR=${tmp}\0`)) process.kill(Number(name), 'SIGKILL');
    } catch {
      // It has ended, or is another user's.
    }
  }
}
