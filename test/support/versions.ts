// The code target in this process, on a scratch repository.
import { lstatSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { codeTarget } from '../../src/code/target.ts';
import { silent } from '../../src/core/context.ts';
import { listFiles } from '../../src/core/files.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import type { Repo } from './repo.ts';

/** Points this process at the repository's home, so use one repository's target at a time. */
export function open(repo: Repo) {
  for (const [name, value] of Object.entries({ ...repo.env, XDG_CONFIG_HOME: undefined })) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const warnings: string[] = [];
  const project = openWorkspace({ cwd: repo.root, progress: { ...silent, warn: (text) => void warnings.push(text) } });
  const { store } = project;
  const filesOf = (version: string) =>
    Object.fromEntries([...store.load(version)].map(([path, { blob }]) => [path, store.read(blob).toString()]));
  return { ...codeTarget(project), project, warnings, filesOf };
}

/** Each file's mode and bytes, and each link's text. */
export function onDisk(dir: string, keep = (path: string) => !path.startsWith('.git/')) {
  const describe = (file: string) => {
    const stat = lstatSync(file);
    return stat.isSymbolicLink() ? `-> ${readlinkSync(file)}` : `${stat.mode & 0o100} ${readFileSync(file, 'latin1')}`;
  };
  return Object.fromEntries(listFiles(dir).flatMap((path) => (keep(path) ? [[path, describe(join(dir, path))]] : [])));
}
