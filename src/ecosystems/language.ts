// One row of the table of ecosystems.

export interface Ecosystem {
  name: 'npm' | 'pnpm' | 'yarn' | 'bun' | 'python' | 'go' | 'cargo' | 'maven' | 'cmake' | 'make';
  /** What its commands need on PATH, the runtime first. */
  programs: string[];
  setup?: string;
  build?: string;
  check?: string;
  /** What makes it import its own copy, and not a release that is installed. */
  env?: Record<string, string>;
  /** Generated files that git ignores, and without which it does not load. */
  share?: string[];
}

export interface Folder {
  root: string;
  has: (name: string) => boolean;
  /** Whether a clone will have it too. */
  keeps: (name: string) => boolean;
  text: (name: string) => string;
  /** Every file below it that git does not ignore. */
  paths: () => string[];
}

export interface Language {
  /** The files that show that a project uses it, and how to ask its version. */
  sources: RegExp;
  version: string;
  /** The files that name dependencies. */
  lockfiles?: RegExp;
  /** Folders outside the project that hold packages by exact version, and so suit every version with this manifest. */
  caches?: {
    manifest: string;
    folders(variables: Record<string, string | undefined>): string[];
    /** `isNeeded` runs with no network, for a manifest that `declares` packages, and succeeds if the caches lack one. */
    fetch?: { declares: RegExp; isNeeded: string; command: string };
  };
  detect?: (folder: Folder) => Ecosystem | undefined;
}

const SAMPLE =
  /(^|\/)(_*(tests?|testing|specs?|e2e|testdata|([\w-]+[-_])?fixtures?|mocks?)_*|examples?|samples?|demos?|docs?|bench(es|marks?)?|perf|templates?|playgrounds?|_?vendor|third[-_]party|node_modules|\.?venv)\//;

/** Whether a file lies among tests, examples or others' code, where a manifest names no package of the project's. */
export const isSample = (path: string): boolean => SAMPLE.test(path);
