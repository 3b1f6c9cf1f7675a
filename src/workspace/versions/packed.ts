// A version as a record carries it: a patch on a commit that every clone has, or can fetch.
import * as z from 'zod';
import { environment, service } from '../../config/sections/runtime.ts';

/** The settings that decide which files of the base are proofhouse's own. They may be moved after a record is made. */
export const LAYOUT = ['exploits', 'changelog', 'reports', 'evidence', 'ratifications'] as const;

export const packedSchema = z.strictObject({
  digest: z.string().regex(/^[0-9a-f]{64}$/),
  base: z
    .string()
    .regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/)
    .nullable()
    .describe('The commit that the patch applies to, or null for the empty tree.'),
  patch: z
    .string()
    .regex(/^[0-9a-f]{64}\.patch$/)
    .optional()
    .describe('A file in the versions folder.'),
  untracked: z.array(z.string()).optional().describe('Files of the version that git did not track.'),
  expanded: z.array(z.string()).optional().describe('Submodules and LFS files of the base whose content is needed.'),
  build: z
    .string()
    .nullable()
    .optional()
    .describe("The config's `build` when the record was made, or null for none. Unless given, it is today's."),
  env: environment
    .optional()
    .describe("The config's `env` then. Unless given, it is that of the version's own config."),
  services: z.record(z.string(), service).optional().describe("The config's `services` then, likewise."),
  layout: z
    .partialRecord(z.enum(LAYOUT), z.string())
    .optional()
    .describe('Where the config kept files, if not by default.'),
});
export type Packed = z.output<typeof packedSchema>;
