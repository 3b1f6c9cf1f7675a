import * as z from 'zod';
import { projectPath } from './path.ts';
import { publicKey } from './public-key.ts';

/** It is also the name of the vote's file. */
const voter = z
  .string()
  .regex(/^[\p{L}\p{N}_][\p{L}\p{N}_.@ -]{0,59}$/u, 'should be made of letters, digits and _ . @ -.');

const ratification = z
  .strictObject({
    voters: z.record(voter, publicKey).describe("Each voter's public key."),
    threshold: z.int().positive().describe('How many of them must vote for a changed kernel.'),
  })
  .refine(({ voters, threshold }) => threshold <= Object.keys(voters).length, {
    path: ['threshold'],
    error: 'is more than the number of voters, so no kernel could be ratified.',
  });

export const kernelSection = {
  kernel: projectPath.optional().describe('The kernel in force.'),
  tournaments: z.array(projectPath).default([]).describe('Tournaments that the gate plays when the kernel changes.'),
  ratification: ratification.optional().describe('Makes the gate ask for votes on any change of kernel.'),
  reports: projectPath.default('reports').describe('The folder of tournament reports.'),
  ratifications: projectPath.default('ratifications').describe('The folder of signed votes.'),
};
