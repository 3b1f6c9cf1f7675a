import { join } from 'node:path';
import * as z from 'zod';
import { readDocument } from '../config/document.ts';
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
  detect,
};

function detect(folder: Folder): Ecosystem | undefined {
  if (!folder.has('package.json')) return undefined;
  const manifest = readDocument(join(folder.root, 'package.json'), manifestSchema, 'package.json');
  const { packageManager, scripts, dependencies, devDependencies, workspaces } = manifest;
  const [npm, pnpm, yarn] = MANAGERS;
  const { name, locks } =
    [pnpm, yarn, npm].find((one) => packageManager.startsWith(`${one.name}@`)) ??
    [pnpm, yarn, npm].find((one) => one.locks.some(folder.has)) ??
    (folder.has('pnpm-workspace.yaml') ? pnpm : npm);
  const isModernYarn = name === 'yarn' && (folder.has('.yarnrc.yml') || /^yarn@[2-9]/.test(packageManager));
  const frozen = name === 'npm' ? 'npm ci' : `${name} install ${isModernYarn ? '--immutable' : '--frozen-lockfile'}`;
  const installs = Object.keys({ ...dependencies, ...devDependencies }).length > 0 || workspaces !== undefined;
  const hasTests = typeof scripts.test === 'string' && !scripts.test.includes('no test specified');
  return {
    name,
    programs: ['node', name],
    setup: locks.some(folder.keeps) ? frozen : installs ? `${name} install` : undefined,
    build: scripts.build ? `${name} run build` : undefined,
    check: hasTests ? `${name} test` : undefined,
  };
}

/** What fills a folder's node_modules where the config has no `setup`. */
export function nodeInstall({ has, text }: Folder): string {
  const manager = MANAGERS.find(({ locks }) => locks.some(has));
  if (!manager) return `npm install ${NPM_FLAGS}`;
  const { name, unasked } = manager;
  const command = name === 'yarn' && has('.yarnrc.yml') ? 'yarn install --mode=skip-build' : unasked;
  if (name === 'npm' || name === 'bun' || findProgram(name)) return command;
  // Many people run these through npx or corepack, and have none on PATH. Each pnpm reads few formats of lockfile.
  const declared = /"packageManager":\s*"pnpm@(\d+\.\d+\.\d+)/.exec(text('package.json'))?.[1];
  const format = /^lockfileVersion: '?(\d)/.exec(text('pnpm-lock.yaml'))?.[1] ?? '';
  const release = name === 'yarn' ? '1' : (declared ?? { 5: '7', 6: '8' }[format] ?? '10');
  return command.replace(name, `npx --yes ${name}@${release}`);
}
