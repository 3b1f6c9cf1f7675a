import * as z from 'zod';
import { UsageError } from '../core/errors.ts';
import { isMap } from '../core/json.ts';
import { decodeText } from './decode.ts';
import { checkSource, parseSource } from './document.ts';
import { agentsSection } from './sections/agents.ts';
import { evidenceSection } from './sections/evidence.ts';
import { kernelSection } from './sections/kernel.ts';
import { ledgerSection } from './sections/ledger.ts';
import { reviewSection } from './sections/review.ts';
import { rulesSection } from './sections/rules.ts';
import { runtimeSection } from './sections/runtime.ts';

export const CONFIG_FILE = 'proofhouse.yaml';

export const configSchema = z.strictObject({
  $schema: z.string().optional(),
  format: z.literal(1).default(1),
  ...rulesSection,
  ...runtimeSection,
  ...reviewSection,
  ...agentsSection,
  ...ledgerSection,
  ...evidenceSection,
  ...kernelSection,
});

export type Config = z.output<typeof configSchema>;

/** No file is the same as an empty one. */
export function parseConfig(content: Uint8Array | undefined, name = CONFIG_FILE): Config {
  const source = parseSource(content ?? '', name);
  // A loop edits this file in place to move its `kernel` pointer, and editors check it as plain YAML.
  if (content && source.text !== decodeText(content, name)) {
    throw new UsageError('bad-syntax', `${name} is wrapped in a code fence.`, 'Keep only what is inside the fence.');
  }
  const { value } = source;
  // A section whose entries are all commented out reads as null.
  const filled = isMap(value) ? Object.fromEntries(Object.entries(value).filter(([, item]) => item !== null)) : value;
  return checkSource({ ...source, value: filled }, configSchema);
}
