import * as z from 'zod';
import { projectPath } from './path.ts';

export const kernelSection = {
  kernel: projectPath.optional().describe('The kernel in force.'),
  tournaments: z.array(projectPath).default([]).describe('Tournaments that the gate plays when the kernel changes.'),
  reports: projectPath.default('reports').describe('The folder of tournament reports.'),
  ratifications: projectPath.default('ratifications').describe('The folder of signed votes.'),
};
