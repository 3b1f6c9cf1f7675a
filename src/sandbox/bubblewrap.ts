// A box under bubblewrap. It mounts a list of what is allowed: binding / would leave the host's sockets open.
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { userHome } from '../core/environment.ts';
import { entriesOf, readIfPresent, statOf } from '../core/files.ts';
import { home } from '../core/home.ts';
import { isWithin } from '../core/paths.ts';
import { flatten, type Box, type Built, type Layered } from './box.ts';
import { outermost, SYSTEM_FOLDERS } from './lent-tools.ts';
import { ISOLATION } from './sandbox.ts';

const PIPES = '/run/proofhouse/pipes';
const TOOLS = '/run/proofhouse/tools';
const BASE = '/run/proofhouse/base';
const NOBODY = '65534';
const ETC =
  /^(alternatives|ld\.so\.cache|passwd|group|hosts|nsswitch\.conf|os-release|services|protocols|mime\.types|fonts|chromium(\.d)?|maven|php|R|java.*|crypto-policies)$/;
const ETC_NESTED = ['ssl/certs', 'ssl/openssl.cnf', 'pki/tls/certs', 'pki/ca-trust', 'ca-certificates/extracted'];
const SECRET_FILE = /^(\.env(\..+)?|\.npmrc|\.netrc|\.pypirc|credentials(\.\w+)?)$/;
/** A line of a package manager's settings that holds a token or a password. */
export const SECRET_SETTING = /_auth|token|password|secret|^\s*key\s*=|:\/\/[^/\s]*@/im;

interface Mount {
  at: string;
  args: string[];
}

const bind = (flag: string, at: string, from = at): Mount => ({ at, args: [flag, from, at] });
const empty = (at: string): Mount => ({ at, args: ['--tmpfs', at] });

let system: Mount[] | undefined;
const masks = new Map<string, Mount[]>();

export async function bubblewrapBox(
  box: Box,
  { program, overlays }: { program: string; overlays: boolean },
  folders: { scratch: () => string; pipes: string },
): Promise<Built> {
  const throwaway = async ({ at, layers }: Layered, index: number): Promise<Mount> => {
    if (overlays) return { at, args: [...layers.flatMap((layer) => ['--overlay-src', layer]), '--tmp-overlay', at] };
    const copy = join(folders.scratch(), `copy-${index}`);
    await flatten(layers, copy);
    return bind('--bind', at, copy);
  };
  const readOnly = outermost(box.readOnly);
  const layered = [
    ...('keep' in box.tree ? [] : [{ at: box.root, layers: box.tree.layers }]),
    ...box.lent,
    ...(box.base ? [{ at: '', layers: box.base.layers }, ...box.base.lent] : []).map((one) => ({
      ...one,
      at: join(BASE, one.at),
    })),
  ];
  const mounts = [
    ...(system ??= systemMounts()),
    ...(box.network ? [bind('--ro-bind-try', '/etc/resolv.conf')] : []),
    bind('--ro-bind', PIPES, folders.pipes),
    bind('--ro-bind-try', TOOLS, box.tools),
    ...(userHome() === '/' ? [] : [box.home ? bind('--bind', userHome(), box.home) : empty(userHome())]),
    ...('keep' in box.tree ? [bind('--bind', box.root, box.tree.keep)] : []),
    ...(await Promise.all(layered.map(throwaway))),
    ...readOnly.map((path) => bind('--ro-bind-try', path)),
    ...box.writable.map((path) => bind('--bind', path)),
    ...hiddenHome(
      [...SYSTEM_FOLDERS, ...readOnly, ...box.writable].map((at) => ({ at, layers: [at] })),
      box.lent,
    ),
    ...[dirname(dirname(process.execPath)), ...readOnly].flatMap(maskedSecrets),
  ];
  // A folder is mounted before what lies below it.
  const ordered = mounts.toSorted((a, b) => a.at.split('/').length - b.at.split('/').length);
  const argv = [program, ...ISOLATION, ...(box.network ? ['--share-net'] : []), '--hostname', 'localhost'];
  if (box.isUnprivileged && process.getuid?.() === 0) argv.push('--unshare-user', '--uid', NOBODY, '--gid', NOBODY);
  argv.push(...ordered.flatMap((mount) => mount.args), '--chdir', box.root);
  // The variables are set inside, so that one such as LD_PRELOAD never reaches bubblewrap itself.
  argv.push(
    ...Object.entries({ ...box.env, PROOFHOUSE_TOOLS: TOOLS }).flatMap(([name, value]) => ['--setenv', name, value]),
  );
  return { launch: { argv, env: {} }, root: box.root, pipes: PIPES, base: BASE, namespace: true };
}

function systemMounts(): Mount[] {
  const folders = SYSTEM_FOLDERS.flatMap((at): Mount[] => {
    const stat = fs.lstatSync(at, { throwIfNoEntry: false });
    if (stat?.isSymbolicLink()) return [bind('--symlink', at, fs.readlinkSync(at))];
    return stat ? [bind('--ro-bind', at)] : [];
  });
  const etc = [...entriesOf('/etc').flatMap(({ name }) => (ETC.test(name) ? [name] : [])), ...ETC_NESTED];
  return [
    ...folders,
    ...etc.flatMap((name) => (statOf(`/etc/${name}`) ? [bind('--ro-bind', `/etc/${name}`)] : [])),
    { at: '/proc', args: ['--proc', '/proc'] },
    { at: '/dev', args: ['--dev', '/dev'] },
    // The box's own root is a throwaway file system already.
    ...['/tmp', '/var/tmp'].map((at) => ({ at, args: ['--perms', '1777', '--dir', at] })),
  ];
}

/** Covers proofhouse's own folders wherever something that is lent holds them. */
function hiddenHome(...visible: Layered[][]): Mount[] {
  const own = Object.values(home()).flatMap((dir: string) => (statOf(dir) ? [dir, fs.realpathSync.native(dir)] : []));
  const shown = visible
    .flat()
    .flatMap(({ at, layers }) =>
      layers.flatMap((layer) => own.filter((dir) => isWithin(dir, layer)).map((dir) => at + dir.slice(layer.length))),
    );
  return outermost(shown).map(empty);
}

/** Covers the files of an installation that hold tokens. */
function maskedSecrets(prefix: string): Mount[] {
  let known = masks.get(prefix);
  if (!known) {
    const files = entriesOf(prefix).flatMap((entry) =>
      entry.isFile() && SECRET_FILE.test(entry.name) ? [entry.name] : [],
    );
    if (SECRET_SETTING.test(readIfPresent(join(prefix, 'etc/npmrc'))?.toString() ?? '')) files.push('etc/npmrc');
    known = files.map((file) => bind('--dev-bind', join(prefix, file), '/dev/null'));
    masks.set(prefix, known);
  }
  return known;
}
