import { count, indent } from '../core/text.ts';
import type { KeyStatus } from '../evidence/keys.ts';

interface Initialised {
  root: string;
  detected: string[];
  written: string[];
  kept: string[];
  key: KeyStatus;
  next: string[];
}

export function initText({ root, detected, written, kept, key, next }: Initialised): string {
  const kind = detected.join(', ') || 'no known kind of project';
  return [
    `Wrote ${count(written.length, 'file')} in ${root} (${kind})`,
    ...written.map((path) => `  wrote ${path}`),
    ...kept.map((path) => `  kept  ${path}`),
    '',
    `Your public key: ${key.publicKey}`,
    indent(key.advice ?? 'proofhouse.yaml trusts it.'),
    '',
    'Next:',
    ...next.map((step) => `  - ${step}`),
  ].join('\n');
}
