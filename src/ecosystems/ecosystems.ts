// The table of ecosystems: how to detect, install, test and mount each. Nothing of the project's is run.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { environment, userHome } from '../core/environment.ts';
import { readIfPresent } from '../core/files.ts';
import { node } from './javascript.ts';
import type { Ecosystem, Folder, Language } from './language.ts';
import { python } from './python.ts';

export type { Ecosystem };

const named = (variable: string, usual: string): string => environment()[variable] || usual;
const inHome = (path: string): string => join(userHome(), path);

const go: Language = {
  sources: /\.go$/,
  version: 'go version',
  caches: {
    manifest: 'go.mod',
    folders: () => [
      named('GOMODCACHE', join(named('GOPATH', inHome('go')), 'pkg/mod')),
      named('GOCACHE', inHome('.cache/go-build')),
    ],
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
    folders: () => ['registry', 'git'].map((name) => join(named('CARGO_HOME', inHome('.cargo')), name)),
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
  },
  ruby: { sources: /\.rb$/, version: 'ruby --version' },
  php: { sources: /\.php$/, version: 'php --version' },
};

export function detectEcosystems(root: string, isIgnored = (_name: string): boolean => false): Ecosystem[] {
  const folder: Folder = {
    root,
    has: (name) => existsSync(join(root, name)),
    keeps: (name) => folder.has(name) && !isIgnored(name),
    text: (name) => readIfPresent(join(root, name))?.toString() ?? '',
  };
  return Object.values(LANGUAGES).flatMap(({ detect }) => detect?.(folder) ?? []);
}
