// All that the gate settles before it replays anything: whose policy and which events count, and what the base has.
import { CONFIG_FILE } from '../config/config.ts';
import type { Project } from '../config/project.ts';
import { explain, UsageError } from '../core/errors.ts';
import { count } from '../core/text.ts';
import type { Problem } from '../core/types.ts';
import { commitOf } from '../git/git.ts';
import { storedData, type LedgerEntry, type Fault, type Folder, type StoredEvent } from '../ledger/folder.ts';
import { readLedger } from '../ledger/ledger.ts';
import { compareLedger } from './append-only.ts';
import { entriesIn, ledgerAt, type LedgerFiles } from './base-ledger.ts';
import type { Base } from './base.ts';
import { changesOf, policiesOf, type Changes, type NewEvent } from './changes.ts';

export interface GateScope {
  /** Under the policy that counts. */
  project: Project;
  folder: Folder;
  /** Each record, with only the events that count. */
  entries: (LedgerEntry & { merged: boolean })[];
  changes: Changes;
  faults: Fault[];
  notes: string[];
}

export function scopeOf(
  tree: Project,
  base: Base | undefined,
  trust: string | undefined,
  policyFiles: (project: Project) => string[],
): GateScope | { changes: Changes; obstacle: Problem } {
  const baseFiles: LedgerFiles = base ? ledgerAt(base.files) : new Map();
  const policies = policiesOf(tree, base, baseFiles.size > 0, policyFiles);
  const isMerged = (folder: Folder, path: string): boolean =>
    baseFiles.has(path) && storedData(baseFiles.get(path)) === storedData(tree.policy.read(`${folder.name}/${path}`));

  // The digest is taken over the ledger that trusting it would put in force.
  const proposed = readLedger(tree);
  const newEvents = proposed.entries.flatMap(({ record, events }) =>
    events
      .filter(({ path }) => !isMerged(proposed, path))
      .map(({ path, event }): NewEvent => ({
        file: `${proposed.name}/${path}`,
        id: record.id,
        kind: event.event,
        reason: event.reason,
        ...(event.event === 'accept' ? { until: event.until } : { probeRule: event.probe?.rule.id }),
      })),
  );
  const changes = changesOf(tree.policy, policies.changed, newEvents, trust);

  let project: Project;
  try {
    project = policies.judged(changes.trusted);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    const message = `${explain(error)}\nMend the config, and trust that change.`;
    return { changes, obstacle: { code: 'base-policy-unusable', message } };
  }
  const folder = project.config.exploits === proposed.name ? proposed : readLedger(project);
  const { merged, behind, faults } = base
    ? compareLedger(tree.root, folder.name, base, baseFiles)
    : { merged: new Set<string>(), behind: [], faults: [] };
  const baseEntries = behind.length > 0 ? entriesIn(baseFiles) : undefined;
  // What was merged after this branch left the base counts too, but for a probe of code that the branch may lack.
  const mergedSince = (id: string): StoredEvent[] =>
    baseEntries?.get(id)?.events.filter(({ path, event }) => behind.includes(path) && !('probe' in event)) ?? [];
  const entries = folder.entries.map(({ record, events }) => {
    const counted = events.filter(({ path }) => changes.trusted || merged.has(path));
    const inBase = merged.has(`${record.id}.json`);
    return { record, merged: inBase, events: inBase ? [...counted, ...mergedSince(record.id)] : counted };
  });
  const notes = notesOn(tree, base, behind);
  if (trust && changes.digest && !changes.trusted)
    notes.push('The digest given to --trust-changes is not that of these changes, so nothing was trusted.');
  return { project, folder, entries, changes, faults, notes };
}

function notesOn(tree: Project, base: Base | undefined, behind: string[]): string[] {
  if (!base) return ['There is no commit to use as a base, so every record is new.'];
  const records = behind.filter((path) => !path.includes('/')).length;
  return [
    base.files.commit === commitOf(tree.root, 'HEAD') &&
      'The base is HEAD itself, so only uncommitted changes were compared with it.',
    !base.files.read(CONFIG_FILE) &&
      `The base has no config (${CONFIG_FILE}), so policy is read from the working tree.`,
    records > 0 &&
      `This branch is behind the base by ${count(records, 'record')}, which only a gate on the merged tree replays.`,
  ].filter((note) => note !== false);
}
