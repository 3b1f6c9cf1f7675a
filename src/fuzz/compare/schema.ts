// Calls and exports come out of the sandbox, where the project's own code could have written them.
import * as z from 'zod';
import type { Value } from '../input/value.ts';
import type { Call, Exports } from './call.ts';

const value: z.ZodType<Value> = z.lazy(() =>
  z.union([
    z.string(),
    z.number(),
    z.boolean(),
    z.null(),
    z.object({ kind: z.literal('atom'), source: z.string() }),
    z.object({ kind: z.enum(['array', 'set', 'object', 'bare', 'map', 'tuple', 'frozenset']), items: z.array(value) }),
  ]),
);

const step = z.object({
  from: z.union([z.string(), z.int().min(0)]),
  path: z.array(z.string()),
  args: z.array(z.object({ step: z.int().min(0).optional(), name: z.string().optional() })),
  isNew: z.boolean().optional(),
  isAwaited: z.boolean().optional(),
});

export const callSchema: z.ZodType<Call> = z
  .object({ shape: z.array(step).min(1), input: z.array(value) })
  .refine(({ shape }) =>
    shape.every(({ from, args }, at) =>
      [from, ...args.map((arg) => arg.step)].every((used) => typeof used !== 'number' || used < at),
    ),
  );

export const exportsSchema: z.ZodType<Exports> = z.object({
  modules: z.record(z.string(), z.record(z.string(), z.number())),
  required: z.record(z.string(), z.int().min(0)),
  examples: z.array(callSchema),
});
