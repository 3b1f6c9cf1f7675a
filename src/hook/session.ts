// What the hook remembers of one agent's session, between the processes that serve it.
import * as z from 'zod';
import { digestOf } from '../core/digest.ts';
import { readIfPresent } from '../core/files.ts';
import { jsonObject } from '../core/json.ts';
import { shelf, writeCached } from '../workspace/versions/shelves.ts';

const schema = z.object({
  /** What the work is compared with: the tree as the session found it, or as it last passed. */
  base: z.string(),
  /** HEAD then. Its policy counts. */
  commit: z.string(),
  branch: z.string().optional(),
  /** The last tree that was reviewed, and why the agent was sent back, if it was. */
  seen: z.object({ version: z.string(), reason: z.string().optional(), titles: z.array(z.string()) }).optional(),
  /** How many stops in a row were refused. */
  blocks: z.number(),
  /** The last message, which the user need not read twice. */
  told: z.string().optional(),
});

export type HookSession = z.output<typeof schema>;

const fileOf = (root: string, id: string): string => shelf('notes', `hook-${digestOf([root, id])}`);

export function readSession(root: string, id: string): HookSession | undefined {
  return schema.safeParse(jsonObject(readIfPresent(fileOf(root, id)))).data;
}

export function writeSession(root: string, id: string, session: HookSession): void {
  writeCached(fileOf(root, id), JSON.stringify(session));
}
