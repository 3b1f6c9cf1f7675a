import * as z from 'zod';
import { digestOf, type Json } from '../core/digest.ts';
import type { PackedVersion, RecordFormat, Subject } from '../core/target.ts';
import type { Reproduction } from '../core/types.ts';

/** One exploit, as `exploits/EXP-NNN.json` holds it. */
export interface ExploitRecord extends Reproduction {
  format: 1;
  id: string;
  title: string;
  target: Subject;
  /** The version that it was discovered against. */
  version: PackedVersion;
  foundBy: string;
  foundAt: string;
}

export const ID = /^EXP-\d{3,}$/;
export const numberOf = (id: string): number => Number(id.slice('EXP-'.length));
export const idOf = (number: number): string => `EXP-${String(number).padStart(3, '0')}`;

/** A part that only the target can check. Here it only has to be there. */
const opaque = z.custom<Json>((value) => value !== undefined && value !== null, 'is missing.');

export const exploitId = z.string().regex(ID, 'should look like EXP-001.');

const digest = z.string().regex(/^[0-9a-f]{64}$/, 'should be a SHA-256 in hex.');
/** More than a trial and its measuring can make together. */
const MAX_RATE_RUNS = 10_000;

export const reproductionShape = {
  rule: z.strictObject({ id: z.string().min(1), text: z.string() }),
  transcript: opaque,
  detector: opaque,
  toolchain: z.record(z.string(), z.string()),
  rate: z
    .strictObject({
      broke: z.int().min(1),
      runs: z.int().min(1).max(MAX_RATE_RUNS),
      varies: z.literal(true).optional(),
    })
    .refine(({ broke, runs }) => broke <= runs, 'cannot have more breaks than runs.')
    .optional()
    .describe('How often it broke when it was recorded. It decides how many clean runs close it.'),
  brokeOn: digest.optional().describe('The version that it broke on, where no packed version has that digest.'),
};

const shape = {
  format: z.literal(1, 'should be 1. A later format needs a later proofhouse.'),
  id: exploitId,
  title: z.string(),
  foundBy: z.string().min(1),
  foundAt: z.iso.datetime(),
  ...reproductionShape,
};

/** A record with every field present, whatever its target. */
export const completeRecord: z.ZodType<ExploitRecord> = z
  .object({
    ...shape,
    target: z.object({ kind: z.string() }).catchall(z.json()),
    version: z.object({ digest }).catchall(z.json()),
  })
  .loose();

/** The full schema of the records of one kind of target. */
export function strictRecord({ subject, version, transcript, detector }: RecordFormat): z.ZodType {
  return z.strictObject({ ...shape, target: subject, version, transcript, detector });
}

export const RECORD_SCHEMA_FILE = 'SCHEMA.json';

export function recordJsonSchema(formats: RecordFormat[]): object {
  const schema = z.union(formats.map(strictRecord)).meta({ title: 'A proofhouse exploit record' });
  return z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
}

/** Names a record by all but its id, so that the name survives `renumber`. */
export function fingerprint(record: ExploitRecord): string {
  return digestOf({ ...record, id: undefined });
}

/** The id that a person means by `EXP-007`, `exp-7` or `7`. */
export function typedId(text: string): string | undefined {
  const digits = /^(?:exp-?)?(\d{1,9})$/i.exec(text)?.[1];
  return digits === undefined ? undefined : idOf(Number(digits));
}
