import type { Sources } from '../../suite/suite.ts';
import type { Call, Shape } from './call.ts';

/** How users reach a module's package. */
export interface Package {
  /** The modules that they import, the main one first. */
  entries: string[];
  /** `deep` is a module that can be imported though it is no entry, and `internal` one that must not be. */
  access: 'public' | 'deep' | 'internal';
  /** It has a manifest, so that others may depend on what its first entry exports. */
  isPublished?: boolean;
  /** What its default export may be called in its documents. */
  name?: string;
}

/** All that compared calls need to know of one language. Commands run at the project's root, in a box. */
export interface Language {
  name: 'javascript' | 'python';
  /** The files that hold its code. */
  source: RegExp;
  packageOf(module: string, sources: Sources): Package;
  /** The module that a file of source is. */
  moduleOf(path: string, sources: Sources): string;
  /** Variables that its programs need, as shell text. */
  env(sources: Sources): string[];
  /** Reads `{ modules, examples }` on standard input, and prints `Exports`. */
  exportsCommand: string;
  /** A law, `call(shape's index, whether to watch for the clock, ...values)`, which returns an `Observation` as JSON. */
  law(shapes: Shape[]): { file: string; text: string };
  /** What makes one call in a fresh process, and prints its facts. */
  probe(call: Call): { files: Record<string, string>; command: string };
  /** As a user would write it. */
  show(call: Call): string;
}
