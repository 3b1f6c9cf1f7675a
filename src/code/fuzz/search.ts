import type { Project } from '../../config/project.ts';
import type { Json } from '../../core/digest.ts';
import { MachineError } from '../../core/errors.ts';
import type { SearchOptions } from '../../core/target.ts';
import type { Gap, Version } from '../../core/words.ts';

/** The root-relative files that the config's rules name: laws and example files. */
export function ruleFiles(_project: Project): string[] {
  return [];
}

export function searchCode(
  _project: Project,
  _version: Version,
  _options: SearchOptions,
): Promise<{ attacks: Json[]; gaps: Gap[] }> {
  throw new MachineError('not-built', 'The built-in attacker is not built yet.');
}
