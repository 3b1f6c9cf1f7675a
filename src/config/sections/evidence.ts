import * as z from 'zod';
import { projectPath } from './path.ts';
import { publicKey } from './public-key.ts';
import { environment } from './runtime.ts';

const listedKey = z.union([
  publicKey,
  z.strictObject({
    key: publicKey,
    name: z.string().optional().describe('Whose key it is.'),
    retired: z.boolean().default(false).describe('Its receipts are stale: they neither count nor fail.'),
  }),
]);

const CONTROLS = 'exactly one of `without: [PATH]`, `at: REV` and `env: {NAME: VALUE}`';

const control = z
  .strictObject({
    without: z.array(projectPath).min(1, 'should name a path.').optional().describe('Files or folders to take away.'),
    at: z.string().min(1).optional().describe('A git revision to run in place of this version.'),
    env: environment
      .refine((env) => Object.keys(env).length > 0, 'should set a variable.')
      .optional()
      .describe('Variables that turn the thing under test off.'),
  })
  .refine((arm) => Object.keys(arm).length === 1, `should have ${CONTROLS}.`);

const gauge = z.strictObject({
  text: z.string().optional().describe('What the gauge shows.'),
  probes: z.array(projectPath).min(1, 'should name a probe file or a glob.').describe('Probe files, or globs.'),
  target: z.int().min(1, 'should be at least 1.').describe('How many distinct probes must count.'),
  control: control.describe('The arm on which each probe must break.'),
  optional: z.boolean().default(false).describe('Whether a verdict may pass with this gauge unmeasured.'),
});

export type Gauge = z.output<typeof gauge>;

export const evidenceSection = {
  gauges: z.record(z.string().min(1), gauge).default({}).describe('What must be measured, by name.'),
  evidence: projectPath
    .refine((path) => path !== '.', 'should be a folder of its own.')
    .default('evidence')
    .describe('The folder of signed measurements.'),
  keys: z
    .union([z.array(listedKey), z.record(z.string(), listedKey)])
    .default([])
    .describe("Public keys whose receipts count. With none listed, only this user's own key is trusted."),
};
