import { projectPath } from './path.ts';

export const evidenceSection = {
  evidence: projectPath.default('evidence').describe('The folder of signed measurements.'),
};
