import { whyUnconfined } from '../exec/agent-sandbox.ts';

/** What the agent sandbox does not enforce on this machine. */
export function sandboxLimits(): string[] {
  const why = whyUnconfined();
  const unconfined = `Agents run unconfined, because ${why}: they can write any of your files, and read the signing key and earlier reports.`;
  return [
    ...(why === undefined ? [] : [unconfined]),
    'An agent keeps the network, so its external writes are held back only by its brief and its own permissions.',
  ];
}
