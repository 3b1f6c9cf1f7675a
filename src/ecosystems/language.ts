// One row of the table of ecosystems.

export interface Ecosystem {
  name: 'npm' | 'pnpm' | 'yarn' | 'python' | 'go' | 'cargo';
  /** What its commands need on PATH, the runtime first. */
  programs: string[];
  setup?: string;
  build?: string;
  check?: string;
}

export interface Folder {
  root: string;
  has(name: string): boolean;
  /** Whether a clone will have it too. */
  keeps(name: string): boolean;
  text(name: string): string;
}

export interface Language {
  /** The files that show that a project uses it, and how to ask its version. */
  sources: RegExp;
  version: string;
  /** The files that name dependencies. */
  lockfiles?: RegExp;
  /** Folders outside the project that hold packages by exact version, and so suit every version with this manifest. */
  caches?: { manifest: string; folders(): string[] };
  detect?(folder: Folder): Ecosystem | undefined;
}
