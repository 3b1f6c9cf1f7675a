// The one place that reads the process's environment, so that one process can run commands as different users would.
import { AsyncLocalStorage } from 'node:async_hooks';
import { homedir, tmpdir } from 'node:os';

const given = new AsyncLocalStorage<NodeJS.ProcessEnv>();

/** Everything that `job` starts sees these variables in place of the process's. */
export function withEnvironment<T>(variables: NodeJS.ProcessEnv, job: () => T): T {
  return given.run(variables, job);
}

export function environment(): NodeJS.ProcessEnv {
  return given.getStore() ?? process.env;
}

export function userHome(): string {
  return environment().HOME || homedir();
}

export function tempDir(): string {
  return environment().TMPDIR?.replace(/(?<=.)\/$/, '') || tmpdir();
}
