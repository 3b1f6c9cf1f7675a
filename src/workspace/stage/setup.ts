// `setup` runs on a copy, with the network as this machine has it but none of its secrets. Only dependency folders are kept.
import * as fs from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { CONFIG_FILE } from '../../config/config.ts';
import { digestOf } from '../../core/digest.ts';
import { environment, userHome } from '../../core/environment.ts';
import { MachineError } from '../../core/errors.ts';
import { entriesOf, readIfPresent, statOf, storedJson } from '../../core/files.ts';
import { isWithin } from '../../core/paths.ts';
import type { Version } from '../../core/types.ts';
import { writeFiles } from '../../sandbox/box.ts';
import { SECRET_SETTING } from '../../sandbox/bubblewrap.ts';
import { mayLend } from '../../sandbox/lent-tools.ts';
import { noteOrigin } from '../../sandbox/plain-box.ts';
import { sandbox } from '../../sandbox/sandbox.ts';
import { withScratch } from '../../sandbox/scratch.ts';
import { withSession } from '../../sandbox/session.ts';
import { remember } from '../../core/memo.ts';
import { causeOf } from '../../sandbox/describe-output.ts';
import { shelf } from '../versions/store.ts';
import type { Workspace } from '../workspace.ts';
import { bareBox, OFFLINE } from './bare-box.ts';
import { cachedFolder } from './cached-folder.ts';
import { installedIn, packageCaches, type Installed } from './installed.ts';
import type { Lockfiles } from './lockfiles.ts';
import { toolchainOf } from './toolchain.ts';
import { checkOut } from './tree.ts';

export const PREPARE_MS = 30 * 60_000;
const PAGES_READ = 10;

const CERTIFICATES =
  /^(SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(CURL|REQUESTS)_CA_BUNDLE|PIP_CERT|(GIT_SSL|CARGO_HTTP)_CAINFO)$/;
const ROUTES =
  /^((https?|no|all)_proxy|npm_config_registry|COREPACK_NPM_REGISTRY|YARN_NPM_REGISTRY_SERVER|UV_(DEFAULT_INDEX|PYTHON_INSTALL_MIRROR)|(PIP|UV)_((EXTRA_)?INDEX_URL|FIND_LINKS|NO_INDEX)|GO(PROXY|PRIVATE|SUMDB))$/i;

const MOVES_CACHE = /^(GO(PATH|MODCACHE|CACHE)|CARGO_HOME)$/;
/** With no network, npm and pnpm would otherwise wait for over a minute before they say so. */
const IMPATIENT = {
  npm_config_fetch_retry_mintimeout: '500',
  npm_config_fetch_retry_maxtimeout: '2000',
  pnpm_config_fetch_retry_mintimeout: '500',
  pnpm_config_fetch_retry_maxtimeout: '2000',
  PIP_RETRIES: '2',
  UV_HTTP_RETRIES: '1',
  CARGO_NET_RETRY: '1',
};

export interface SetUp {
  folders: Installed[];
  /** Package caches that it filled, by where they belong. */
  caches: Map<string, string>;
}

/** Versions with the same lockfiles share one install, unless it is made for one `alone`. */
export async function runSetup(
  workspace: Workspace,
  version: Version,
  command: string,
  lockfiles: Lockfiles,
  sharing: 'shared' | 'alone' = 'shared',
): Promise<SetUp> {
  const { config, root } = workspace;
  const manifest = workspace.store.load(version);
  // A package installed from a path may be a copy of the version's own files.
  const local = [...manifest].filter(([path]) => /\.(tgz|whl)$/.test(path)).map(([, { blob }]) => blob.hash);
  const key = digestOf([
    root,
    command,
    config.env,
    config.share,
    lockfiles,
    sharing === 'alone' ? version : local,
    sandbox().name,
    await toolchainOf(workspace),
  ]);
  return remember(workspace.setups, key, async () => {
    const dir = await cachedFolder(shelf('dependencies', key), (kept) => install(workspace, version, command, kept));
    const { folders, caches } = JSON.parse(fs.readFileSync(join(dir, 'index.json'), 'utf8')) as {
      folders: Installed[];
      caches: [string, string][];
    };
    return {
      folders: folders.map((folder) => ({ ...folder, from: join(dir, folder.from) })),
      caches: new Map(caches.map(([at, from]) => [at, join(dir, from)])),
    };
  });
}

function install(workspace: Workspace, version: Version, command: string, kept: string): Promise<void> {
  const manifest = workspace.store.load(version);
  return withScratch(async (scratch) => {
    const [copy, home] = [join(scratch, 'copy'), join(scratch, 'home')];
    workspace.progress.note(`Installing the dependencies of version ${version.slice(0, 12)}: ${command}`);
    await checkOut(workspace.store, manifest, copy);
    writeFiles(home, registrySettings());
    const bare = bareBox(workspace);
    const network = networkAccess();
    // Only the home folder is kept, so the caches are filled at their usual places there.
    const inherited = Object.entries(bare.env).filter(
      ([name]) => (!MOVES_CACHE.test(name) && !(name in OFFLINE)) || name in workspace.config.env,
    );
    const box = {
      ...bare,
      tree: { keep: copy },
      home,
      network: true,
      env: { ...IMPATIENT, ...yarnRegistry(network.env), ...network.env, ...Object.fromEntries(inherited) },
      readOnly: [
        ...bare.readOnly,
        ...network.files,
        ...localIndexes(network.env).filter((path) => mayLend(path, workspace.root)),
      ],
    };
    const output = await withSession(box, {}, workspace.signal, (session) => session.run({ command }, PREPARE_MS));
    if (output.exit !== 0) {
      const hint =
        workspace.config.setup && workspace.policy.read(CONFIG_FILE)
          ? 'Fix `setup` in proofhouse.yaml.'
          : `Version ${version.slice(0, 12)} needs dependencies that your tree does not have installed. Let that command reach its registry, or name the right one as \`setup\` in proofhouse.yaml.`;
      throw new MachineError('setup-failed', `setup failed: ${command}\n${causeOf(output)}`, hint);
    }
    let count = 0;
    const keep = (from: string): string => {
      fs.renameSync(from, join(kept, String(++count)));
      return String(count);
    };
    // What a link leads to is the machine's, and stays where it is.
    const isOwn = (path: string): boolean => statOf(path) !== undefined && fs.realpathSync(path) === path;
    const folders = installedIn(workspace, copy, manifest)
      .filter(({ path }) => isOwn(join(copy, path)))
      .toSorted((a, b) => b.path.length - a.path.length)
      .map((folder) => {
        if (sandbox().name !== 'bubblewrap') noteOrigin(folder.from, copy);
        return { ...folder, from: keep(folder.from) };
      });
    const usual = packageCaches(manifest, {});
    const caches = packageCaches(manifest).flatMap((at, index) => {
      const filled = join(home, relative(userHome(), usual[index] ?? at));
      return isOwn(filled) ? [[at, keep(filled)]] : [];
    });
    fs.writeFileSync(join(kept, 'index.json'), storedJson({ format: 1, folders, caches }));
  });
}

/** Proxies, mirrors and certificates. A URL that holds a password is left out. */
function networkAccess(): { env: Record<string, string>; files: string[] } {
  const env: Record<string, string> = {};
  const files: string[] = [];
  for (const [name, value = ''] of Object.entries(environment())) {
    if (CERTIFICATES.test(name))
      files.push(...value.split(':').filter((path) => isAbsolute(path) && !isWithin(path, '/etc/ssl/certs')));
    if (CERTIFICATES.test(name) || (ROUTES.test(name) && !SECRET_SETTING.test(value))) env[name] = value;
  }
  const named = Object.values(registrySettings()).flatMap((text) => [
    ...text.matchAll(/^\s*(?:cafile|cert)\s*=\s*(\/.+)$/gm),
  ]);
  files.push(...named.map((match) => match[1] as string).filter((path) => !isWithin(path, '/etc/ssl/certs')));
  return { env, files };
}

/** Yarn 2 and later read none of npm's settings. */
function yarnRegistry(env: Record<string, string>): Record<string, string> {
  const set = [...(registrySettings()['.npmrc'] ?? '').matchAll(/^\s*registry\s*=\s*(\S+)/gm)].at(-1)?.[1];
  const registry = env.npm_config_registry ?? env.NPM_CONFIG_REGISTRY ?? set;
  if (!registry || !URL.canParse(registry)) return {};
  return { YARN_NPM_REGISTRY_SERVER: registry, YARN_UNSAFE_HTTP_WHITELIST: new URL(registry).hostname };
}

/** The folders of this machine that pip and uv are told to install from. */
function localIndexes(env: Record<string, string>): string[] {
  const settings = Object.values(registrySettings()).join('\n');
  // A value goes on over indented lines.
  const set = settings.matchAll(/^(?:(?:extra[-_])?index[-_]url|find[-_]links)[ \t]*[=:](.*(?:\n[ \t]+.*)*)/gm);
  const given = Object.entries(env).filter(([name]) => /^(PIP|UV)_/.test(name));
  return [...set, ...given]
    .flatMap(([, value = '']) => value.split(/[\s,]+/))
    .flatMap((place) =>
      /^file:\/\/\/([^%]|%(?!2f)[0-7][\da-f])*$/i.test(place)
        ? [fileURLToPath(place)]
        : isAbsolute(place)
          ? [place]
          : [],
    )
    .flatMap((path) => [resolve(path), ...filesBeside(path)]);
}

/** An index's pages link to a folder such as ../../packages. They all link alike, so a few are enough to read. */
function filesBeside(index: string): string[] {
  return entriesOf(index)
    .filter((entry) => entry.isDirectory())
    .slice(0, PAGES_READ)
    .flatMap(({ name }) => {
      const page = readIfPresent(join(index, name, 'index.html'))?.toString() ?? '';
      const folder = /href=["']\.\.\/\.\.\/(\w[\w.-]*)\//.exec(page)?.[1];
      return folder === undefined ? [] : [resolve(index, '..', folder)];
    });
}

/** The machine's and the user's settings for npm and pip, less each line that holds a secret. */
function registrySettings(): Record<string, string> {
  const publicLines = (files: (string | undefined)[]): string =>
    files
      .flatMap((file) => (file && statOf(file) ? (readIfPresent(file)?.toString().split('\n') ?? []) : []))
      .filter((line) => !SECRET_SETTING.test(line) && !/^\s*(prefix|cache(-dir)?)\s*=/.test(line))
      .join('\n');
  const global = environment().NPM_CONFIG_GLOBALCONFIG ?? join(dirname(dirname(process.execPath)), 'etc/npmrc');
  return {
    '.npmrc': publicLines([global, environment().NPM_CONFIG_USERCONFIG ?? join(userHome(), '.npmrc')]),
    '.pip/pip.conf': publicLines(['/etc/pip.conf']),
    '.config/pip/pip.conf': publicLines([join(userHome(), '.config/pip/pip.conf')]),
  };
}
