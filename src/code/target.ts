import type { Project } from '../config/project.ts';
import { MachineError } from '../core/errors.ts';
import type { RecordFormat, Target } from '../core/target.ts';

export function codeFormat(): RecordFormat | undefined {
  return undefined;
}

export function codeTarget(_project: Project): Target {
  throw new MachineError('not-built', 'The code target is not built yet.');
}
