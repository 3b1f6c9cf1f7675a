// The table of ecosystems: how to detect, install, test and mount each. Nothing of the project's is run.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { userHome } from '../core/environment.ts';
import { readIfPresent } from '../core/files.ts';
import { gitEntries } from '../git/git.ts';
import { buildTool, maven } from './build-tools.ts';
import { node } from './javascript.ts';
import type { Ecosystem, Folder, Language } from './language.ts';
import { python } from './python.ts';

export type { Ecosystem };

const inHome = (path: string): string => join(userHome(), path);

const go: Language = {
  sources: /\.go$/,
  version: 'go version',
  caches: {
    manifest: 'go.mod',
    folders: ({ GOMODCACHE, GOPATH, GOCACHE }) => [
      GOMODCACHE || join(GOPATH || inHome('go'), 'pkg/mod'),
      GOCACHE || inHome('.cache/go-build'),
    ],
    fetch: {
      declares: /^require\b/m,
      isNeeded: "GOPROXY=off go list -deps -test ./... 2>&1 | grep -qE 'GOPROXY=off|toolchain not available'",
      command: 'go mod download',
    },
  },
  detect({ has }) {
    if (!has('go.mod')) return undefined;
    const setup = has('go.sum') && !has('vendor') ? 'go mod download' : undefined;
    // The tests are compiled but not run, so that a probe's `go test` does not spend its time on that.
    const build = 'go build ./... && (go test -exec=true ./... || true)';
    return { name: 'go', programs: ['go'], setup, build, check: 'go test ./...' };
  },
};

const rust: Language = {
  sources: /\.rs$/,
  version: 'rustc --version',
  caches: {
    manifest: 'Cargo.toml',
    folders: ({ CARGO_HOME }) => ['registry', 'git'].map((name) => join(CARGO_HOME || inHome('.cargo'), name)),
    fetch: {
      declares: /dependencies|^\[workspace/m,
      isNeeded: 'cargo tree --offline --workspace 2>&1 >/dev/null | grep -q offline',
      command: 'cargo fetch',
    },
  },
  detect({ has, keeps }) {
    if (!has('Cargo.toml')) return undefined;
    const setup = keeps('Cargo.lock') ? 'cargo fetch --locked' : 'cargo fetch';
    return { name: 'cargo', programs: ['cargo'], setup, build: 'cargo build --offline', check: 'cargo test --offline' };
  },
};

/** By the name of the runtime, as a record's `toolchain` has it. */
export const LANGUAGES: Record<string, Language> = {
  node,
  python,
  go,
  rust,
  java: {
    sources: /\.(java|kt)$/,
    version: 'java -version 2>&1',
    caches: { manifest: 'pom.xml', folders: () => [inHome('.m2/repository')] },
    detect: maven,
  },
  ruby: { sources: /\.rb$/, version: 'ruby --version' },
  php: { sources: /\.php$/, version: 'php --version' },
};

export function folderAt(root: string, isIgnored: (name: string) => boolean): Folder {
  let paths: string[] | undefined;
  const has = (name: string): boolean => existsSync(join(root, name));
  return {
    root,
    has,
    keeps: (name) => has(name) && !isIgnored(name),
    text: (name) => readIfPresent(join(root, name))?.toString() ?? '',
    paths: () => (paths ??= gitEntries(root, ['ls-files', '-z', '--cached', '--others', '--exclude-standard'])),
  };
}

export function detectEcosystems(root: string, isIgnored = (_name: string): boolean => false): Ecosystem[] {
  const folder = folderAt(root, isIgnored);
  return withBuildTool(
    folder,
    Object.values(LANGUAGES).flatMap(({ detect }) => detect?.(folder) ?? []),
  );
}

export function withBuildTool(folder: Folder, found: Ecosystem[]): Ecosystem[] {
  const tool = found.some(({ check }) => check) ? undefined : buildTool(folder);
  return tool ? [...found, tool] : found;
}
