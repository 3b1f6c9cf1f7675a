// The one place that picks a target.
import { resolve } from 'node:path';
import { ruleFiles } from '../config/rule-files.ts';
import { codeFormat, codeTarget } from '../code/target.ts';
import { CONFIG_FILE } from '../config/config.ts';
import type { Project } from '../config/project.ts';
import type { GateFindings } from '../core/gate-check.ts';
import type { Target, Targets } from '../core/target.ts';
import { shellWord } from '../core/text.ts';
import { gaugePolicyFiles } from '../gauge/policy-files.ts';
import { kernelFindings } from '../kernel/gate-findings.ts';
import { kernelFormat, kernelPolicyFiles, kernelTarget, kernelTargetOf } from '../kernel/target.ts';
import { standingNow, type LedgerEntry } from '../ledger/folder.ts';
import { formatWritten } from './format-written.ts';
import { openLedger } from '../ledger/ledger.ts';
import type { Workspace } from '../workspace/workspace.ts';

export interface TargetChoice {
  kernel?: string;
  /** Tournament files. */
  config?: string[];
}

const namesKernel = (choice: TargetChoice): boolean => choice.kernel !== undefined || Boolean(choice.config?.length);

/** Only a kernel has a built-in builder. An installed agent is never picked unasked: it spends the user's money. */
export function defaultBuilder(choice: TargetChoice): string {
  return namesKernel(choice) ? 'builtin' : 'handoff';
}

export function hasBuiltinAttack({ config }: Project, choice: TargetChoice): boolean {
  return (
    namesKernel(choice) ||
    Object.values(config.rules).some((rule) => typeof rule !== 'string' && (rule.law ?? rule.command))
  );
}

/** What to tell someone who may have meant the config's kernel, and is about to get the code. */
export function unchosenKernel({ config }: Project, choice: TargetChoice): string | undefined {
  if (namesKernel(choice) || Object.keys(config.rules).length > 0) return undefined;
  const flag = config.kernel
    ? `--kernel ${shellWord(config.kernel)}`
    : config.tournaments[0] && `--config ${shellWord(config.tournaments[0])}`;
  return (
    flag &&
    `This run is on the code, for which ${CONFIG_FILE} has no rule. To work on its kernel, start the loop with ${flag} (and --abandon, if this run is left waiting).`
  );
}

/** A kernel where one, or a tournament, is named. Otherwise the code. */
export function pickTarget(project: Workspace, choice: TargetChoice, stateDir?: string): Target {
  if (!namesKernel(choice)) return codeTarget(project);
  return kernelTarget(project, {
    file: choice.kernel === undefined ? undefined : resolve(project.cwd, choice.kernel),
    tournaments: choice.config?.length ? choice.config.map((file) => resolve(project.cwd, file)) : undefined,
    stateDir,
    code: () => codeTarget(project),
    recorded: (target) =>
      openLedger(project, targetsOf(project))
        .live(target)
        .map(({ reproduction }) => reproduction),
  });
}

/** Finds each record's target. `kernel` stands in for the current file of any kernel. */
export function targetsOf(project: Workspace, kernel?: string): Targets {
  const opened = new Map<string, Target>();
  const file = kernel === undefined ? undefined : resolve(project.cwd, kernel);
  return {
    formats: [codeFormat(), kernelFormat()],
    format: (paths) => formatWritten(project, paths),
    map: (items, job) => project.pool.map(items, job),
    of(subject) {
      const key = JSON.stringify(subject);
      const target =
        opened.get(key) ?? (subject.kind === 'code' ? codeTarget(project) : kernelTargetOf(project, subject, file));
      opened.set(key, target);
      return target;
    },
  };
}

/** Every file that judges under this project's config, root-relative. */
export function policyFiles(project: Project): string[] {
  const named = [...ruleFiles(project), ...kernelPolicyFiles(project), ...gaugePolicyFiles(project)];
  return [...new Set([CONFIG_FILE, ...named])].toSorted();
}

/** What the targets ask of a change, beyond the replay of their records. `entries` has the events that the gate trusts. */
export function targetFindings(
  project: Project,
  base: string | undefined,
  entries: LedgerEntry[],
  full: boolean,
): Promise<GateFindings> {
  const live = entries.flatMap((entry) => {
    const standing = standingNow(entry);
    return standing.kind === 'live' ? [{ ...entry.record, accepted: standing.accepted !== undefined }] : [];
  });
  return kernelFindings(project, base, live, full);
}
