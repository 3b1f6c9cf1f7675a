// A box without mounts: a real copy at a path of its own, under macOS's sandbox or under none.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { userHome } from '../core/environment.ts';
import { entriesOf, readIfPresent, statOf } from '../core/files.ts';
import { home } from '../core/home.ts';
import { isWithin } from '../core/paths.ts';
import { flatten, type Box, type Built } from './box.ts';
import type { Sandbox } from './sandbox.ts';

/** Names the path at which a virtual environment was made, once that is not the project's. */
const ORIGIN_FILE = '.proofhouse-origin';

export async function plainBox(box: Box, sandbox: Sandbox, scratch: string, pipes: string): Promise<Built> {
  const root = 'keep' in box.tree ? box.tree.keep : join(scratch, 'copy');
  const ownHome = box.home ?? join(scratch, 'home');
  const tmp = join(scratch, 'tmp');
  for (const dir of [ownHome, tmp]) fs.mkdirSync(dir, { recursive: true });
  if ('layers' in box.tree) await flatten(box.tree.layers, root);
  const env: Record<string, string> = { ...box.env, HOME: ownHome, TMPDIR: tmp, PROOFHOUSE_TOOLS: box.tools };
  for (const { at, layers } of box.lent.filter((folder) => isWithin(folder.at, box.root))) {
    const copy = root + at.slice(box.root.length);
    await flatten(layers, copy);
    moveEnvironment(copy, box.root, root);
  }
  // Version managers look for their toolchains in the home folder.
  for (const path of box.readOnly.filter((lent) => isWithin(lent, userHome()))) {
    const link = ownHome + path.slice(userHome().length);
    if (statOf(link)) continue;
    fs.mkdirSync(join(link, '..'), { recursive: true });
    fs.symlinkSync(path, link);
  }
  for (const name of ['PATH', 'PYTHONPATH'].filter((listing) => env[listing] !== undefined)) {
    env[name] = (env[name] as string)
      .split(':')
      .map((dir) => (isWithin(dir, box.root) ? root + dir.slice(box.root.length) : dir))
      .join(':');
  }
  const argv: string[] = [];
  // The runtime can only allow domains by name, so a box that may use the whole network runs outside it.
  if (sandbox.name === 'seatbelt' && !box.network) {
    const own = [root, ownHome, tmp, pipes, ...box.writable];
    const settings = {
      network: { allowedDomains: [], deniedDomains: [], allowLocalBinding: true },
      filesystem: {
        denyRead: [userHome(), box.root, ...Object.values(home())],
        allowRead: [...own, ...box.readOnly, box.tools],
        allowWrite: own,
        denyWrite: [],
      },
    };
    fs.writeFileSync(join(scratch, 'settings.json'), JSON.stringify(settings));
    argv.push(process.execPath, sandbox.program, '--settings', join(scratch, 'settings.json'));
  }
  return { launch: { argv, cwd: root, env }, root, pipes, namespace: false };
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
