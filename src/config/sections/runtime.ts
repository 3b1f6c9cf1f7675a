import * as z from 'zod';

export const runtimeSection = {
  setup: z.string().optional().describe('Installs dependencies. It has the network.'),
  build: z.string().optional().describe('Builds a version, with no network.'),
  checks: z.array(z.string()).default([]).describe('Commands that a repair must keep passing.'),
  env: z.record(z.string(), z.string()).default({}).describe('Extra environment for probes.'),
  share: z.array(z.string()).default([]).describe('More ignored dependency folders to lend to probes.'),
};
