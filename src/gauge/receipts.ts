// Measurements to and from the evidence folder.
import { randomBytes } from 'node:crypto';
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../config/project.ts';
import { UsageError } from '../core/errors.ts';
import { createAtomic } from '../core/files.ts';
import { home } from '../core/home.ts';
import { isWithin, stepsTo } from '../core/paths.ts';
import type { Version } from '../core/types.ts';
import { ownPublicKey, trustedKeys } from '../evidence/keys.ts';
import { linkOnPath } from '../evidence/links.ts';
import { signReceipt } from '../evidence/receipt.ts';
import { repositoryOf } from '../evidence/repository.ts';
import { commitOf } from '../git/git.ts';
import { baseCommitOf, forkPoint } from '../git/base-policy.ts';
import type { Arms } from './arms.ts';
import type { Definition } from './definition.ts';
import { evidenceEntries } from './entries.ts';
import { account, type Accounting, type Refused } from './judge.ts';
import type { Measurement } from './measurement.ts';

/** Before anything runs: a receipt must land inside the repository, and the key must not. */
export function checkCanSign({ root, config }: Project): void {
  const link = linkOnPath(root, config.evidence);
  if (link !== undefined) {
    throw new UsageError('linked', `${link} is a link, and no evidence behind a link counts.`, 'Make it a folder.');
  }
  const file = stepsTo(config.evidence).find(
    (path) => lstatSync(join(root, path), { throwIfNoEntry: false })?.isDirectory() === false,
  );
  if (file !== undefined) {
    const next = 'Move it, or name another folder as `evidence` in proofhouse.yaml.';
    throw new UsageError(
      'not-a-folder',
      `${file} is a file, so no receipt can be written in ${config.evidence}/.`,
      next,
    );
  }
  if (isWithin(home().keys, root)) {
    const message = `The signing key would be kept in ${home().keys}, inside the repository.`;
    throw new UsageError('key-in-repository', message, 'Set PROOFHOUSE_HOME to a folder outside it.');
  }
}

/** Always a new file, so that measuring again hides no earlier result. Gives its path. */
export function writeReceipt({ root, config }: Project, gauge: Definition, version: Version, arms: Arms): string {
  const run = randomBytes(6).toString('hex');
  const measurement: Measurement = {
    run,
    repository: repositoryOf(root),
    gauge: gauge.name,
    policy: gauge.digest,
    control: { version: arms.controlVersion, commit: gauge.controlCommit },
    probes: arms.readings,
  };
  const name = gauge.name.replace(/[^\w-]+/g, '_').slice(0, 60);
  const path = `${config.evidence}/${name}-${version.slice(0, 12)}-${run}.sigstore.json`;
  const receipt = signReceipt({ kind: 'measurement', subject: { name: gauge.name, version }, predicate: measurement });
  createAtomic(join(root, path), receipt);
  return path;
}

/** With a base, what was committed where the branch left it must be unchanged too. */
export function readReceipts(project: Project, gauges: Definition[], version: Version, base?: string): Accounting {
  const { root, config } = project;
  const baseCommit = base === undefined ? undefined : baseCommitOf(root, base);
  const fork = baseCommit && (forkPoint(root, baseCommit) ?? baseCommit);
  const commits = [commitOf(root, 'HEAD'), fork].filter((commit) => commit !== undefined);
  const expected = { keys: trustedKeys(config), repository: repositoryOf(root), version, gauges };
  const accounting = account(evidenceEntries(root, config.evidence, commits), expected);
  return { ...accounting, rejected: accounting.rejected.map(withOwnKeyNamed) };
}

function withOwnKeyNamed(refused: Refused): Refused {
  const own = refused.code === 'untrusted-key' ? ownPublicKey() : undefined;
  if (own === undefined || !refused.message.includes(own)) return refused;
  return { ...refused, message: `${refused.message} (your own: once \`keys\` lists any key, it must list yours too).` };
}
