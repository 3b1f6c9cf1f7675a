// The package managers that a project needs, and that GitHub's Ubuntu runners lack.
import { managerPackage } from './javascript.ts';
import type { Ecosystem, Folder } from './language.ts';

/** Commands that install them, and read nothing from the checkout. `services` are the config's. */
export function managerInstalls(folder: Folder, ecosystems: Ecosystem[], services: unknown[]): string[] {
  const packages = ecosystems.flatMap(({ name }) =>
    name === 'pnpm' || name === 'yarn' || name === 'bun' ? managerPackage(name, folder) : [],
  );
  return [
    ...packages.filter((name) => name !== 'yarn@1').map((name) => `npm install --global --force ${name}`),
    folder.has('uv.lock') && 'pipx install uv',
    folder.has('poetry.lock') && 'pipx install poetry',
    services.includes('redis') && 'sudo apt-get update -qq && sudo apt-get install -y -qq redis-server',
  ].filter((command) => command !== false);
}
