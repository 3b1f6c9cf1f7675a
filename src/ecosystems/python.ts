import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { shellWord } from '../core/text.ts';
import { findProgram } from '../sandbox/programs.ts';
import type { Ecosystem, Folder, Language } from './language.ts';
import { pythonEnv } from './python-modules.ts';
import { requestedIn, seesMachine } from './python-sites.ts';
import { versionModules } from './version-modules.ts';

const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'requirements.txt'];
const REQUIREMENTS = ['requirements.txt', 'requirements-dev.txt'];
const POETRY = 'POETRY_VIRTUALENVS_IN_PROJECT=true poetry install';

export const python: Language = {
  sources: /\.py$/,
  version: 'python3 --version',
  lockfiles:
    /(^|\/)((uv|poetry|pdm|Pipfile)\.lock|[\w.-]*requirements[\w.-]*(\/[\w.-]+)?\.txt|pyproject\.toml|setup\.py)$/,
  detect,
};

function detect(folder: Folder): Ecosystem | undefined {
  if (!MANIFESTS.some(folder.has)) return undefined;
  const usesPytest =
    ['pytest.ini', 'conftest.py', 'tests/conftest.py'].some(folder.has) ||
    [...MANIFESTS, ...REQUIREMENTS, 'tox.ini'].some((file) => folder.text(file).includes('pytest'));
  const tests = ['tests', 'test'].find(folder.has);
  const check = usesPytest ? 'python3 -m pytest' : tests && `python3 -m unittest discover -s ${tests}`;
  const generated = versionModules({ text: folder.text, has: folder.keeps }).filter(folder.has);
  const share = generated.length > 0 ? generated : undefined;
  const found = { name: 'python' as const, programs: ['python3'], check, env: pythonEnv(folder.paths()), share };
  if (folder.has('uv.lock'))
    return { ...found, programs: ['python3', 'uv'], setup: folder.keeps('uv.lock') ? 'uv sync --frozen' : 'uv sync' };
  if (folder.has('poetry.lock')) return { ...found, programs: ['python3', 'poetry'], setup: POETRY };
  const install = pipInstall(folder, '.venv', [
    ...(isPackage(folder) ? ['-e .'] : []),
    ...(usesPytest ? ['pytest'] : []),
  ]);
  return { ...found, setup: install && `python3 -m venv .venv && ${install}` };
}

const isPackage = ({ has, text }: Folder): boolean =>
  has('setup.py') || /^\[(project|build-system)\]/m.test(text('pyproject.toml'));

function pipInstall({ has }: Folder, venv: string, more: string[]): string | undefined {
  const wanted = [...REQUIREMENTS.filter(has).map((file) => `-r ${file}`), ...more];
  return wanted.length > 0 ? `${venv}/bin/pip install ${wanted.join(' ')}` : undefined;
}

/**
 * What makes a folder's virtual environment where the config has no `setup`. `like` is the user's, which shows the
 * interpreter, and the tools that no manifest may name.
 */
export function pythonInstall(folder: Folder, venv: string, like: string): string {
  const own = join(like, 'bin/python');
  const program = shellWord(existsSync(own) ? realpathSync(own) : 'python3');
  const tools = requestedIn(like).join(' ');
  if (folder.has('uv.lock') && findProgram('uv')) {
    const sync = `UV_PROJECT_ENVIRONMENT=${venv} uv sync --frozen --python ${program}`;
    return tools ? `${sync} && { uv pip install --python ${venv} ${tools} || true; }` : sync;
  }
  if (folder.has('poetry.lock') && findProgram('poetry')) return POETRY;
  return [
    `${program} -m venv ${seesMachine(like) ? '--system-site-packages ' : ''}${venv}`,
    pipInstall(folder, venv, isPackage(folder) ? ['-e .'] : []),
    // What the version itself asks for is in place by now, and stays.
    tools && `{ ${venv}/bin/pip install ${tools} || true; }`,
  ]
    .filter(Boolean)
    .join(' && ');
}
