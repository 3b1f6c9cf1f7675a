import type { Project } from '../config/project.ts';
import { MachineError } from '../core/errors.ts';
import type { RecordFormat, Subject, Target } from '../core/target.ts';

export interface KernelChoice {
  /** Absolute. Default: the tournaments' own, else the config's. */
  file?: string;
  /** Absolute. Default: the config's. */
  tournaments?: string[];
  /** A loop's folder, where the target keeps what must outlive the process. */
  stateDir?: string;
}

export function kernelFormat(): RecordFormat | undefined {
  return undefined;
}

export function kernelTarget(_project: Project, _choice: KernelChoice): Target {
  throw new MachineError('not-built', 'The kernel target is not built yet.');
}

/** The target of a record: the current file of the record's own kernel, unless `file` names another. */
export function kernelTargetOf(_project: Project, _subject: Subject, _file?: string): Target {
  throw new MachineError('not-built', 'The kernel target is not built yet.');
}

/** The root-relative files that judge kernels under this config: its tournaments and what they extend. */
export function kernelPolicyFiles(_project: Project): string[] {
  return [];
}
