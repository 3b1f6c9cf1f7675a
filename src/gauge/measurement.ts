// A measurement as its receipt holds it.
import * as z from 'zod';
import { repositorySchema } from '../evidence/repository.ts';
import { readingSchema } from './score.ts';

export const measurementSchema = z.object({
  run: z.string(),
  repository: repositorySchema,
  gauge: z.string(),
  /** The digest of the gauge's definition, its probes and the settings that they ran under. */
  policy: z.string(),
  /** The version that the control ran on, and the commit where it is `at` one. */
  control: z.strictObject({ version: z.string().optional(), commit: z.string().optional() }),
  probes: z.array(readingSchema),
});

export type Measurement = z.output<typeof measurementSchema>;
