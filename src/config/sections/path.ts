import { posix } from 'node:path';
import * as z from 'zod';

/** A path inside the repository, relative to its root, normalised. */
export const projectPath = z
  .string()
  .min(1)
  .overwrite((path) => posix.normalize(path.replaceAll('\\', '/')).replace(/(.)\/$/, '$1'))
  .refine((path) => !/^(\/|\.\.(\/|$)|\.git(\/|$))/.test(path), 'should be a relative path inside the repository.');
