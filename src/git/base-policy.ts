// A change is judged by the policy of the revision that it is to be merged into.
import { CONFIG_FILE, parseConfig, type Config } from '../config/config.ts';
import type { PolicySource, Project } from '../config/project.ts';
import { MachineError } from '../core/errors.ts';
import { oneLine, shellWord } from '../core/text.ts';
import { commitOf, gitLine, gitLines } from './git.ts';
import { openRevision, type Revision } from './revision.ts';

/** git would take a tag first, and whoever can push a change can push a tag named `origin/main` with it. */
export function baseCommitOf(root: string, ref: string): string | undefined {
  if (/^(HEAD|[0-9a-f]{40}|[0-9a-f]{64})$|[~^]|@\{/.test(ref)) return commitOf(root, ref);
  const exactly = (name: string): string | undefined => gitLine(root, ['show-ref', '--verify', '--hash', name]);
  const id = ref.startsWith('refs/')
    ? exactly(ref)
    : (exactly(`refs/remotes/${ref}`) ?? exactly(`refs/heads/${ref}`) ?? ref);
  return id && commitOf(root, id);
}

/** The files of a base, or an error that says how to fetch it. */
export function openBase(root: string, ref: string): Revision {
  const commit = baseCommitOf(root, ref);
  if (commit) return openRevision(root, commit);
  const branch = ref.replace(/^(refs\/(remotes|heads)\/)?(origin\/)?/, '');
  const fetch = /^[0-9a-f]{40,64}$/.test(ref)
    ? `"git fetch origin ${ref}"`
    : /[~^]/.test(ref)
      ? '"git fetch --unshallow"'
      : `"git fetch origin ${shellWord(`${branch}:refs/remotes/origin/${branch}`)}", and pass --base ${shellWord(`origin/${branch}`)}`;
  throw new MachineError(
    'missing-base',
    `This clone does not have the base ${oneLine(ref)}.`,
    `Fetch it with ${fetch}.`,
  );
}

/**
 * Where HEAD left the base, if this clone has that much history. What is as it was there, the branch did not change.
 * Of several such commits none will do: a merge uses them all, so what one lacks the branch may still have deleted.
 */
export function forkPoint(root: string, base: string): string | undefined {
  const env = { GIT_GRAFT_FILE: '/dev/null' };
  const [fork, another] = gitLines(root, ['merge-base', '--all', base, 'HEAD'], { env });
  return another === undefined ? fork : undefined;
}

/** `undefined` where the source has no config. */
export function configIn(source: PolicySource, name = `the base's ${CONFIG_FILE}`): Config | undefined {
  const content = source.read(CONFIG_FILE);
  return content && parseConfig(content, name);
}

/**
 * The project with the config and the policy files of `source`, or `undefined` where that has no config.
 * The `kernel` pointer is the target's, so it stays the working tree's.
 */
export function underPolicy(project: Project, source: PolicySource): Project | undefined {
  const config = configIn(source);
  return config && { ...project, config: { ...config, kernel: project.config.kernel }, policy: source };
}

/** The project under the policy of `ref`. A base with no config takes the working tree's, and says so. */
export function underBase(project: Project, ref: string): Project {
  const judged = underPolicy(project, openBase(project.root, ref));
  if (!judged) project.progress.note(`The base has no ${CONFIG_FILE}, so policy is read from the working tree.`);
  return judged ?? project;
}

export type RunSettings = Pick<Config, 'setup' | 'build' | 'env' | 'share' | 'services'>;

/** The part of a config that decides what a probe sees when it runs. */
export function runSettingsOf({ setup, build, env, share, services }: Config): RunSettings {
  return { setup, build, env, share, services };
}

/** Line ends are left out, since a checkout may convert them. */
export function comparable(content: Buffer | undefined): string | undefined {
  return content?.toString('latin1').replaceAll('\r\n', '\n');
}
