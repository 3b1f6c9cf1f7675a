// A probe that imports the project from anywhere but its copy tests some other version, and could close a record falsely.
import { MachineError } from '../../../core/errors.ts';
import type { LentFolder } from '../../../core/target.ts';
import type { Box } from '../../../sandbox/box.ts';
import type { Manifest } from '../../versions/manifest.ts';
import type { Workspace } from '../../workspace.ts';
import type { Installed } from '../installed.ts';
import { nodeImports } from './node.ts';
import { pathImports } from './paths.ts';
import { pythonImports } from './python.ts';

/** A version as it is about to be run. */
export interface Mounted {
  workspace: Workspace;
  manifest: Manifest;
  box: Box;
  folders: Installed[];
  /** Root-relative: what an installer copied from this very version. */
  copies: string[];
}

/** Where an import of one of the project's own packages leads. Only a `foreign` one can give a false verdict. */
export type OwnImport = { name: string } & (
  | { status: 'own'; at: string }
  | { status: 'foreign'; at: string; fix: string; code?: 'not-editable' }
  | { status: 'missing'; fix: string }
);

export interface Imports {
  found: OwnImport[];
  /** The folders that Python must search first for the copy to win. */
  pythonPath: string[];
  /** The Python modules that are installed as well, and that a tree without them would still import. */
  shadowed: string[];
  /** Where a virtual environment holds those. No box has them, or a Python that ignores PYTHONPATH would import them. */
  hidden: string[];
  /** Releases of the project in node_modules that nothing of it imports. A probe might. */
  releases: LentFolder[];
}

/** An interpreter is asked only about what is suspect on disk, unless it is to be asked about `all`. */
export async function importsOf(mounted: Mounted, about: 'suspects' | 'all'): Promise<Imports> {
  const node = nodeImports(mounted, about);
  const python = await pythonImports(mounted, about);
  return { ...python, releases: node.releases, found: [...node.found, ...python.found, ...pathImports(mounted)] };
}

/** The imports of these kinds as an error, if there are any. */
export function importFault(found: OwnImport[], statuses: ('foreign' | 'missing')[]): MachineError | undefined {
  const astray = found.flatMap((one) => (one.status !== 'own' && statuses.includes(one.status) ? [one] : []));
  if (astray.length === 0) return undefined;
  const lines = astray.map(
    (one) => `${one.name} ${one.status === 'foreign' ? `comes from ${one.at}, not from` : 'is not found in'} the copy.`,
  );
  const code = astray.flatMap((one) => (one.status === 'foreign' ? (one.code ?? []) : []))[0] ?? 'foreign-import';
  return new MachineError(code, [...new Set(lines)].join('\n'), [...new Set(astray.map(({ fix }) => fix))].join('\n'));
}
