// The corpus of each law, kept in the cache between runs. It only guides a search, so a bad file is ignored.
import { join } from 'node:path';
import * as z from 'zod';
import type { Project } from '../config/project.ts';
import { digestOf } from '../core/digest.ts';
import { readIfPresent, writeAtomic } from '../core/files.ts';
import { home } from '../core/home.ts';
import { isRecord, strideOf, type Group, type Input, type Value } from './input/value.ts';

const isWhole = (group: Group): boolean =>
  group.items.length % strideOf(group) === 0 &&
  (!isRecord(group) || group.items.every((item, at) => at % 2 === 1 || typeof item === 'string'));

const value: z.ZodType<Value> = z.lazy(() =>
  z.union([
    z.string(),
    z.number(),
    z.boolean(),
    z.null(),
    z.strictObject({ kind: z.literal('atom'), source: z.string() }),
    z
      .strictObject({
        kind: z.enum(['array', 'set', 'object', 'bare', 'map', 'shared', 'tuple', 'frozenset']),
        items: z.array(value),
      })
      .refine(isWhole),
  ]),
);
const stored = z.strictObject({ format: z.literal(1), inputs: z.array(z.array(value)) });

const fileOf = ({ root }: Project, law: string): string =>
  join(home().cache, 'corpus', `${digestOf([root, law]).slice(0, 32)}.json`);

export function readCorpus(project: Project, law: string): Input[] {
  try {
    return stored.parse(JSON.parse(String(readIfPresent(fileOf(project, law))))).inputs;
  } catch {
    return [];
  }
}

export function storeCorpus(project: Project, law: string, inputs: Input[]): void {
  writeAtomic(fileOf(project, law), JSON.stringify({ format: 1, inputs }));
}
