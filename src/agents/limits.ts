import { packageFile } from '../core/home.ts';
import { isWithin } from '../core/paths.ts';
import { whyUnconfined } from '../sandbox/agent-sandbox.ts';

/** What the agent sandbox does not enforce on this machine. */
export function sandboxLimits(root: string): string[] {
  const why = whyUnconfined();
  const unconfined = `Agents run unconfined, because ${why}: they can write any of your files, and read the signing key and earlier reports.`;
  const exposed = 'proofhouse is installed inside this project, where a builder could change it.';
  return [
    ...(why === undefined ? [] : [unconfined]),
    ...(isWithin(packageFile('dist'), root) ? [exposed] : []),
    'An agent keeps the network, so its external writes are held back only by its brief and its own permissions.',
  ];
}
