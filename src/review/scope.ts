// What a review runs under: the policy and the events that the gate would count, or with no config what `init` would detect.
import { CONFIG_FILE } from '../config/config.ts';
import type { Project } from '../config/project.ts';
import { UsageError } from '../core/errors.ts';
import { detectedConfig } from '../ecosystems/detected-config.ts';
import { findBase } from '../gate/base.ts';
import { scopeOf, type GateScope } from '../gate/scope.ts';
import { requireCheckedOut } from '../ledger/placement.ts';
import { generatedSource } from '../suite/generated-source.ts';
import { Workspace } from '../workspace/workspace.ts';

export function reviewScope(
  tree: Project,
  { tip, trust }: { tip: string; trust?: string },
  policyFiles: (project: Project) => string[],
): Pick<GateScope, 'entries' | 'changes' | 'faults'> & { workspace: Workspace } {
  requireCheckedOut(tree);
  const scope = scopeOf(tree, findBase(tree, tip), trust, policyFiles);
  if ('obstacle' in scope) {
    throw new UsageError(
      'base-policy-unusable',
      scope.obstacle.message,
      `Its digest, for --trust-changes: ${scope.changes.digest}`,
    );
  }
  const { project, entries, changes, faults, folder } = scope;
  const config = project.policy.read(CONFIG_FILE) ? project.config : detectedConfig(project);
  const share = [...new Set([...config.share, ...generatedSource(project)])];
  return {
    workspace: new Workspace({ ...project, config: { ...config, share } }),
    entries,
    changes,
    faults: [...faults, ...folder.faults],
  };
}
