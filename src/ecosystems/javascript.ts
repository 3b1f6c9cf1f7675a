import { join } from 'node:path';
import * as z from 'zod';
import { readDocument } from '../config/document.ts';
import { userHome } from '../core/environment.ts';
import { findProgram } from '../sandbox/programs.ts';
import type { Ecosystem, Folder, Language } from './language.ts';

const NPM_FLAGS = '--ignore-scripts --no-audit --no-fund';

/** `unasked` leaves install scripts out: nobody asked for that command, and it has the network. */
const MANAGERS = [
  {
    name: 'npm',
    locks: ['package-lock.json', 'npm-shrinkwrap.json'],
    unasked: `npm ci ${NPM_FLAGS} || npm install ${NPM_FLAGS}`,
  },
  { name: 'pnpm', locks: ['pnpm-lock.yaml'], unasked: 'pnpm install --frozen-lockfile --ignore-scripts' },
  { name: 'yarn', locks: ['yarn.lock'], unasked: 'yarn install --frozen-lockfile --ignore-scripts' },
  { name: 'bun', locks: ['bun.lock', 'bun.lockb'], unasked: 'bun install --frozen-lockfile --ignore-scripts' },
] as const;

const names = z.record(z.string(), z.unknown()).catch({});
const manifestSchema = z.object({
  packageManager: z.string().catch(''),
  scripts: names,
  dependencies: names,
  devDependencies: names,
  workspaces: z.unknown().optional(),
});

export const node: Language = {
  sources: /./,
  version: 'node --version',
  lockfiles: /(^|\/)(package(-lock)?\.json|npm-shrinkwrap\.json|yarn\.lock|pnpm-lock\.yaml|bun\.lockb?)$/,
  caches: { manifest: 'yarn.lock', folders: () => [join(userHome(), '.yarn/berry/cache')] },
  detect,
};

function detect(folder: Folder): Ecosystem | undefined {
  if (!folder.has('package.json')) return undefined;
  const manifest = readDocument(join(folder.root, 'package.json'), manifestSchema, 'package.json');
  const { packageManager, scripts, dependencies, devDependencies, workspaces } = manifest;
  const [npm, pnpm, yarn, bun] = MANAGERS;
  const { name, locks } =
    [pnpm, yarn, bun, npm].find((one) => packageManager.startsWith(`${one.name}@`)) ??
    [pnpm, yarn, bun, npm].find((one) => one.locks.some(folder.has)) ??
    (folder.has('pnpm-workspace.yaml') ? pnpm : npm);
  const frozen =
    name === 'npm'
      ? 'npm ci'
      : `${name} install ${name === 'yarn' && isModernYarn(folder) ? '--immutable' : '--frozen-lockfile'}`;
  const installs = Object.keys({ ...dependencies, ...devDependencies }).length > 0 || workspaces !== undefined;
  const hasTests = typeof scripts.test === 'string' && !scripts.test.includes('no test specified');
  const setup = locks.some(folder.keeps) ? frozen : installs ? `${name} install` : undefined;
  // npm runs the scripts of a project whose own manager is not installed. Bun is the runtime too, so nothing stands in for it.
  const runner = name === 'bun' || findProgram(name) ? name : 'npm';
  return {
    name,
    programs: name === 'bun' ? ['bun'] : ['node', runner],
    setup: setup?.replace(name, () => programFor(name, folder)),
    build: scripts.build ? `${runner} run build` : undefined,
    check: name === 'bun' ? bunCheck(folder, hasTests) : hasTests ? `${runner} test` : undefined,
  };
}

/** `bun test` is Bun's own runner, and not the script of that name. */
function bunCheck({ paths }: Folder, hasScript: boolean): string | undefined {
  if (hasScript) return 'bun run test';
  return paths().some((path) => /[._](test|spec)\.[jt]sx?$/.test(path)) ? 'bun test' : undefined;
}

const isModernYarn = ({ has, text }: Folder): boolean =>
  has('.yarnrc.yml') ||
  /^__metadata:/m.test(text('yarn.lock')) ||
  /"packageManager":\s*"yarn@[2-9]/.test(text('package.json'));

/** The npm package of the manager, at the release that the project is made for. Each pnpm reads few formats of lockfile. */
export function managerPackage(name: 'pnpm' | 'yarn' | 'bun', folder: Folder): string {
  const { text } = folder;
  const declared = new RegExp(`"packageManager":\\s*"${name}@(\\d+\\.\\d+\\.\\d+)`).exec(text('package.json'))?.[1];
  if (name === 'bun') return `bun@${declared ?? 1}`;
  if (name === 'yarn') return isModernYarn(folder) ? `@yarnpkg/cli-dist@${declared ?? 4}` : 'yarn@1';
  const format = /^lockfileVersion: '?(\d)/.exec(text('pnpm-lock.yaml'))?.[1] ?? '';
  return `pnpm@${declared ?? { 5: '7', 6: '8' }[format] ?? '10'}`;
}

/** Many people run pnpm and Yarn through npx or corepack, and have neither on PATH. */
function programFor(name: (typeof MANAGERS)[number]['name'], folder: Folder): string {
  return name === 'npm' || name === 'bun' || findProgram(name)
    ? name
    : `npx --yes --package ${managerPackage(name, folder)} ${name}`;
}

/** What fills a folder's node_modules where the config has no `setup`. */
export function nodeInstall(folder: Folder): string {
  const manager = MANAGERS.find(({ locks }) => locks.some(folder.has));
  if (!manager) return `npm install ${NPM_FLAGS}`;
  const { name, unasked } = manager;
  const command = name === 'yarn' && isModernYarn(folder) ? 'yarn install --mode=skip-build' : unasked;
  return command.replace(name, () => programFor(name, folder));
}
