import * as z from 'zod';

const agent = z.strictObject({
  use: z.string().optional(),
  model: z.string().optional(),
  args: z.array(z.string()).default([]),
  env: z.record(z.string(), z.string()).default({}),
});

export const agentsSection = {
  agents: z.record(z.string(), agent).default({}).describe('Named agents, and settings for the known ones.'),
};
