// What kinds of project a folder holds, and their usual commands. Nothing of the project's is run.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { readIfPresent } from '../core/files.ts';
import { readDocument } from '../config/document.ts';

export interface Ecosystem {
  name: 'npm' | 'pnpm' | 'yarn' | 'python' | 'go' | 'cargo';
  /** What its commands need on PATH, the runtime first. */
  programs: string[];
  setup?: string;
  build?: string;
  check?: string;
}

interface Folder {
  root: string;
  has(name: string): boolean;
  /** Whether a clone will have it too. */
  keeps(name: string): boolean;
  text(name: string): string;
}

export function detectEcosystems(root: string, isIgnored = (_name: string): boolean => false): Ecosystem[] {
  const folder: Folder = {
    root,
    has: (name) => existsSync(join(root, name)),
    keeps: (name) => folder.has(name) && !isIgnored(name),
    text: (name) => readIfPresent(join(root, name))?.toString() ?? '',
  };
  return [javascript, python, go, cargo].flatMap((detect) => detect(folder) ?? []);
}

const names = z.record(z.string(), z.unknown()).catch({});
const manifestSchema = z.object({
  packageManager: z.string().catch(''),
  scripts: names,
  dependencies: names,
  devDependencies: names,
  workspaces: z.unknown().optional(),
});

const LOCKFILES = [
  ['pnpm-lock.yaml', 'pnpm'],
  ['yarn.lock', 'yarn'],
  ['package-lock.json', 'npm'],
  ['npm-shrinkwrap.json', 'npm'],
] as const;

function javascript(folder: Folder): Ecosystem | undefined {
  if (!folder.has('package.json')) return undefined;
  const manifest = readDocument(join(folder.root, 'package.json'), manifestSchema, 'package.json');
  const locked = LOCKFILES.filter(([file]) => folder.has(file)).map(([, manager]) => manager);
  const declared = LOCKFILES.find(([, manager]) => manifest.packageManager.startsWith(`${manager}@`))?.[1];
  const name = declared ?? locked[0] ?? (folder.has('pnpm-workspace.yaml') ? 'pnpm' : 'npm');
  const modernYarn = folder.has('.yarnrc.yml') || /^yarn@[2-9]/.test(manifest.packageManager);
  const frozen = {
    npm: 'npm ci',
    pnpm: 'pnpm install --frozen-lockfile',
    yarn: `yarn install ${modernYarn ? '--immutable' : '--frozen-lockfile'}`,
  }[name];
  const { scripts, dependencies, devDependencies, workspaces } = manifest;
  const installs = Object.keys({ ...dependencies, ...devDependencies }).length > 0 || workspaces !== undefined;
  const isLocked = LOCKFILES.some(([file, manager]) => manager === name && folder.keeps(file));
  const hasTests = typeof scripts.test === 'string' && !scripts.test.includes('no test specified');
  return {
    name,
    programs: ['node', name],
    setup: isLocked ? frozen : installs ? `${name} install` : undefined,
    build: scripts.build ? `${name} run build` : undefined,
    check: hasTests ? `${name} test` : undefined,
  };
}

const PYTHON_FILES = ['pyproject.toml', 'setup.py', 'setup.cfg', 'requirements.txt'];
const REQUIREMENTS = ['requirements.txt', 'requirements-dev.txt'];

function python(folder: Folder): Ecosystem | undefined {
  if (!PYTHON_FILES.some((file) => folder.has(file))) return undefined;
  const usesPytest =
    ['pytest.ini', 'conftest.py', 'tests/conftest.py'].some((file) => folder.has(file)) ||
    [...PYTHON_FILES, ...REQUIREMENTS, 'tox.ini'].some((file) => folder.text(file).includes('pytest'));
  const tests = ['tests', 'test'].find((dir) => folder.has(dir));
  const check = usesPytest ? 'python3 -m pytest' : tests && `python3 -m unittest discover -s ${tests}`;
  const kind = (tools: string[], setup?: string): Ecosystem => ({
    name: 'python',
    programs: ['python3', ...tools],
    setup,
    check,
  });
  if (folder.has('uv.lock')) return kind(['uv'], folder.keeps('uv.lock') ? 'uv sync --frozen' : 'uv sync');
  if (folder.has('poetry.lock')) return kind(['poetry'], 'POETRY_VIRTUALENVS_IN_PROJECT=true poetry install');
  const isPackage = folder.has('setup.py') || /^\[(project|build-system)\]/m.test(folder.text('pyproject.toml'));
  const wanted = [
    ...REQUIREMENTS.filter((file) => folder.has(file)).map((file) => `-r ${file}`),
    ...(isPackage ? ['-e .'] : []),
    ...(usesPytest ? ['pytest'] : []),
  ];
  return kind([], wanted.length > 0 ? `python3 -m venv .venv && .venv/bin/pip install ${wanted.join(' ')}` : undefined);
}

function go(folder: Folder): Ecosystem | undefined {
  if (!folder.has('go.mod')) return undefined;
  const setup = folder.has('go.sum') && !folder.has('vendor') ? 'go mod download' : undefined;
  // The tests are compiled but not run, so that a probe's `go test` does not spend its time on that.
  const build = 'go build ./... && (go test -exec=true ./... || true)';
  return { name: 'go', programs: ['go'], setup, build, check: 'go test ./...' };
}

function cargo(folder: Folder): Ecosystem | undefined {
  if (!folder.has('Cargo.toml')) return undefined;
  const setup = folder.keeps('Cargo.lock') ? 'cargo fetch --locked' : 'cargo fetch';
  return { name: 'cargo', programs: ['cargo'], setup, build: 'cargo build --offline', check: 'cargo test --offline' };
}
