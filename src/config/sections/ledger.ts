import { projectPath } from './path.ts';

export const ledgerSection = {
  exploits: projectPath.default('exploits').describe('The folder of records.'),
  tests: projectPath.default('tests/regression').describe('The folder of generated tests, or none.'),
  changelog: projectPath.default('CHANGELOG.md').describe('The changelog, or none.'),
};
