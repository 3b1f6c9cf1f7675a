// The base that some steps of a probe run on. It stands beside the version, in the same box.
import { join, relative } from 'node:path';
import { MachineError, UsageError } from '../core/errors.ts';
import { remember } from '../core/memo.ts';
import { isWithin } from '../core/paths.ts';
import { pythonEnv } from '../ecosystems/python-modules.ts';
import { commitOf, defaultBranch, gitLine, tryGit } from '../git/git.ts';
import type { Box } from '../sandbox/box.ts';
import type { Files } from '../sandbox/session.ts';
import { boxFor, stage } from '../workspace/stage/stage.ts';
import { fetchBase } from '../workspace/versions/restore.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Probe } from './schema.ts';

const WHOLE_COMMIT = /^([0-9a-f]{40}|[0-9a-f]{64})$/;

export function usesBase({ steps = [] }: Probe): boolean {
  return steps.some((step) => step.on === 'base' || ('expect' in step && step.expect && 'cost' in step.expect));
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

export async function besideBase(workspace: Workspace, probe: Probe, box: Box, files: Files): Promise<Box> {
  const commit = withPinnedBase(workspace, probe).base as string;
  const version = await remember(workspace.probeBases, commit, async () => {
    fetchBase(workspace.root, commit);
    return workspace.at(commit);
  }).catch((error: unknown) => {
    throw error instanceof UsageError ? new MachineError(error.code, error.message, error.hint) : error;
  });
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
