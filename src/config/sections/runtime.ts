import * as z from 'zod';
import { projectPath } from './path.ts';

const MAX_TIMEOUT_SECONDS = 3600;

const shellText = z.string().refine((text) => !text.includes('\0'), 'may not hold a NUL character.');

export const shellCommand = shellText.refine((text) => text.trim() !== '', 'should be a command.');

export const environment = z.record(
  z.string().regex(/^[A-Za-z_]\w*$/, 'should be the name of a variable: letters, digits and _.'),
  z.union([shellText, z.number(), z.boolean()]),
);

export const port = z.int().min(1).max(65535);

export const timeout = z.number().positive().max(MAX_TIMEOUT_SECONDS).describe('In seconds.');

/** What every step that starts a command may say. */
export const commandFields = {
  cwd: projectPath.optional().describe('Relative to the root of the copy.'),
  env: environment.optional(),
  timeout: timeout.optional(),
};

const readiness = {
  port: port.optional().describe('Ready once this port on localhost takes connections.'),
  output: z.string().min(1).optional().describe('Ready once it has printed this text.'),
};

const serveFields = {
  serve: shellCommand,
  ...readiness,
  ready: z.strictObject(readiness).optional(),
  ...commandFields,
};

/** A step that starts a server, with more fields. */
export function serveSchema<More extends z.ZodRawShape>(
  more: More,
): z.ZodObject<typeof serveFields & More, z.core.$strict> {
  return z.strictObject({ ...serveFields, ...more }).refine((given) => {
    const { ready, ...step } = given as z.output<z.ZodObject<typeof serveFields>>;
    return (step.port ?? step.output ?? ready?.port ?? ready?.output) !== undefined;
  }, 'needs a `port` or an `output` to wait for.');
}

const preset = z.enum(['postgres', 'redis']);
export type Preset = z.output<typeof preset>;

export const service = z.union([
  preset,
  serveSchema({ checks: z.boolean().optional().describe('Also start it for checks, stop checks and tests.') }),
]);
export type Service = z.output<typeof service>;

export const runsWithChecks = (one: Service): boolean => typeof one === 'string' || one.checks === true;

export const runtimeSection = {
  setup: shellCommand.optional().describe('Installs dependencies. It has the network.'),
  build: shellCommand.optional().describe('Builds a version, with no network.'),
  checks: z.array(shellCommand).default([]).describe('Commands that a repair must keep passing.'),
  env: environment.default({}).describe('Extra environment for probes.'),
  share: z.array(projectPath).default([]).describe('More ignored folders, or single ignored files, to lend to probes.'),
  services: z
    .record(
      z.string().refine((name) => name !== 'network', 'is reserved: it asks for authority full.'),
      service,
    )
    .default({})
    .describe('postgres, redis or a serve step. A probe starts one with `needs`.'),
};

export function variablesOf(env: z.output<typeof environment> = {}): Record<string, string> {
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, String(value)]));
}
