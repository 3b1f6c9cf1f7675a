// The base that some steps of a probe run on. It stands beside the version, in the same box.
import { join, relative } from 'node:path';
import { MachineError, UsageError } from '../core/errors.ts';
import { remember } from '../core/memo.ts';
import { isWithin } from '../core/paths.ts';
import type { Version } from '../core/types.ts';
import { pythonEnv } from '../ecosystems/python-modules.ts';
import { commitOf, defaultBranch, gitLine, tryGit } from '../git/git.ts';
import type { Box } from '../sandbox/box.ts';
import type { Files } from '../sandbox/session.ts';
import { boxFor, stage } from '../workspace/stage/stage.ts';
import { changedPaths } from '../workspace/versions/manifest.ts';
import { fetchBase } from '../workspace/versions/restore.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Probe } from './schema.ts';

const WHOLE_COMMIT = /^([0-9a-f]{40}|[0-9a-f]{64})$/;

export function usesBase({ steps = [] }: Probe): boolean {
  return steps.some((step) => step.on === 'base') || hasCost({ steps });
}

function hasCost({ steps = [] }: Probe): boolean {
  return steps.some((step) => 'expect' in step && step.expect && 'cost' in step.expect);
}

/** The probe with its base as a commit, so that its record means the same for ever. `usual` is the run's base. */
export function withPinnedBase({ root }: Workspace, probe: Probe, usual?: string): Probe {
  if (!usesBase(probe) || WHOLE_COMMIT.test(probe.base ?? '')) return probe;
  const trunk = defaultBranch(root);
  const fork = (): string | undefined => trunk && gitLine(root, ['merge-base', 'HEAD', trunk]);
  const named = probe.base ?? usual ?? fork() ?? 'HEAD';
  const base = commitOf(root, named);
  if (!base) throw new MachineError('unknown-revision', `The probe's base, ${named}, is no commit of this repository.`);
  return { ...probe, base };
}

/** What to tell someone who is about to record it. */
export function baseWarnings({ root }: Workspace, { base }: Probe): string[] {
  const trunk = base && defaultBranch(root);
  if (!base || !trunk || tryGit(root, ['merge-base', '--is-ancestor', '--end-of-options', base, trunk])) return [];
  return [
    `The probe's base, ${base.slice(0, 12)}, is not on the default branch. After a squash no clone could replay it.`,
  ];
}

/** What to tell someone whose probe held. A file that was only added is most often the probe itself. */
export async function costWarning(workspace: Workspace, probe: Probe, version: Version): Promise<string | undefined> {
  if (!hasCost(probe)) return undefined;
  const before = workspace.store.load(await baseOf(workspace, probe));
  if (changedPaths(before, workspace.store.load(version)).some((path) => before.has(path))) return undefined;
  return "No file of the probe's base has changed, so its `cost` compares the code with itself. Name an earlier commit with `base`.";
}

function baseOf(workspace: Workspace, probe: Probe): Promise<Version> {
  const commit = withPinnedBase(workspace, probe).base as string;
  return remember(workspace.probeBases, commit, async () => {
    fetchBase(workspace.root, commit);
    return workspace.at(commit);
  }).catch((error: unknown) => {
    throw error instanceof UsageError ? new MachineError(error.code, error.message, error.hint) : error;
  });
}

export async function besideBase(workspace: Workspace, probe: Probe, box: Box, files: Files): Promise<Box> {
  const version = await baseOf(workspace, probe);
  const staged = await stage(workspace, version);
  if (staged.kind !== 'ready')
    throw new MachineError('not-ready', `The probe's base cannot be run. ${staged.observed}`);
  const own = boxFor(staged, files);
  const { root } = box;
  // An editable install names the project's own path, where the other version is.
  const modules = pythonEnv([...workspace.store.load(version).keys()])?.PYTHONPATH?.split(':') ?? [];
  const PYTHONPATH = [...modules.map((dir) => join(root, dir)), ...(own.env.PYTHONPATH?.split(':') ?? [])].join(':');
  return {
    ...box,
    readOnly: [...box.readOnly, ...own.readOnly],
    base: {
      layers: 'layers' in own.tree ? own.tree.layers : [],
      lent: own.lent.filter(({ at }) => isWithin(at, root)).map((one) => ({ ...one, at: relative(root, one.at) })),
      absent: own.absent,
      env: { ...own.env, ...(PYTHONPATH && { PYTHONPATH }) },
    },
  };
}
