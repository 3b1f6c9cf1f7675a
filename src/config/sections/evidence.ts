import * as z from 'zod';
import { projectPath } from './path.ts';
import { publicKey } from './public-key.ts';

const listedKey = z.union([
  publicKey,
  z.strictObject({
    key: publicKey,
    name: z.string().optional().describe('Whose key it is.'),
    retired: z.boolean().default(false).describe('Its receipts are stale: they neither count nor fail.'),
  }),
]);

export const evidenceSection = {
  evidence: projectPath.default('evidence').describe('The folder of signed measurements.'),
  keys: z
    .union([z.array(listedKey), z.record(z.string(), listedKey)])
    .default([])
    .describe("Public keys whose receipts count. With none listed, only this user's own key is trusted."),
};
