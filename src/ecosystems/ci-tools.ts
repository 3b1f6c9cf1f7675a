// The package managers that a project needs, and that GitHub's Ubuntu runners lack.
import type { Folder } from './language.ts';

/** Commands that install them, and read nothing from the checkout. */
export function managerInstalls({ has, text }: Folder): string[] {
  const [, named, release] = /"packageManager":\s*"(pnpm|yarn|bun)@(\d+\.\d+\.\d+)/.exec(text('package.json')) ?? [];
  const releaseOf = (name: string, usual: string): string => (named === name && release) || usual;
  const yarn = releaseOf('yarn', has('.yarnrc.yml') ? '4' : '1');
  const pnpm = { 5: '7', 6: '8' }[/^lockfileVersion: '?(\d)/.exec(text('pnpm-lock.yaml'))?.[1] ?? ''] ?? '10';
  return [
    (named === 'pnpm' || has('pnpm-lock.yaml') || has('pnpm-workspace.yaml')) &&
      `npm install --global pnpm@${releaseOf('pnpm', pnpm)}`,
    !/^1\b/.test(yarn) && `npm install --global --force @yarnpkg/cli-dist@${yarn}`,
    (named === 'bun' || has('bun.lock') || has('bun.lockb')) && `npm install --global bun@${releaseOf('bun', '1')}`,
    has('uv.lock') && 'pipx install uv',
    has('poetry.lock') && 'pipx install poetry',
  ].filter((command) => command !== false);
}
