import * as z from 'zod';
import { projectPath } from './path.ts';

export const RUNNERS = ['node', 'vitest', 'jest', 'pytest', 'go'] as const;
export type Runner = (typeof RUNNERS)[number];

export const DEFAULT_CHANGELOG = 'CHANGELOG.md';

export const ledgerSection = {
  exploits: projectPath.default('exploits').describe('The folder of records.'),
  tests: projectPath.default('tests/regression').describe('The folder of generated tests, or none.'),
  runner: z.enum(RUNNERS).optional().describe('The runner of generated tests. Default: the one that the project uses.'),
  changelog: projectPath.default(DEFAULT_CHANGELOG).describe('The changelog, or none.'),
};
