import * as z from 'zod';

/** YAML reads `--max-turns, 5` and `DEBUG: 1` as numbers. */
const word = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const minutes = z.number().positive().optional();

const agent = z.strictObject({
  use: z
    .string()
    .optional()
    .describe('claude, codex, gemini, opencode, acp:COMMAND, cmd:COMMAND, handoff or builtin. Default: its own name.'),
  model: z.string().min(1).optional().describe("Default: the one in the agent's own settings."),
  args: z.array(word).default([]).describe('More arguments for its program.'),
  env: z.record(z.string(), word).default({}).describe('Environment on top of yours.'),
  turn_minutes: minutes.describe('The longest that one turn may take. Default: 60.'),
  idle_minutes: minutes.describe('The longest that it may stay silent. Default: 15, and no limit for cmd:.'),
});

export const agentsSection = {
  agents: z.record(z.string(), agent).default({}).describe('Named agents, and settings for the known ones.'),
};
