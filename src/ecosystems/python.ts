import { shellWord } from '../core/text.ts';
import type { Ecosystem, Folder, Language } from './language.ts';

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
  const found = { name: 'python' as const, programs: ['python3'], check };
  if (folder.has('uv.lock'))
    return { ...found, programs: ['python3', 'uv'], setup: folder.keeps('uv.lock') ? 'uv sync --frozen' : 'uv sync' };
  if (folder.has('poetry.lock')) return { ...found, programs: ['python3', 'poetry'], setup: POETRY };
  const isPackage = folder.has('setup.py') || /^\[(project|build-system)\]/m.test(folder.text('pyproject.toml'));
  const install = pipInstall(folder, '.venv', [...(isPackage ? ['-e .'] : []), ...(usesPytest ? ['pytest'] : [])]);
  return { ...found, setup: install && `python3 -m venv .venv && ${install}` };
}

function pipInstall({ has }: Folder, venv: string, more: string[]): string | undefined {
  const wanted = [...REQUIREMENTS.filter(has).map((file) => `-r ${file}`), ...more];
  return wanted.length > 0 ? `${venv}/bin/pip install ${wanted.join(' ')}` : undefined;
}

/** What makes a folder's virtual environment where the config has no `setup`. */
export function pythonInstall(folder: Folder, venv: string, program: string): string {
  if (folder.has('uv.lock')) return `UV_PROJECT_ENVIRONMENT=${venv} uv sync --frozen --python ${shellWord(program)}`;
  if (folder.has('poetry.lock')) return POETRY;
  const install = pipInstall(folder, venv, ['pyproject.toml', 'setup.py'].some(folder.has) ? ['-e .'] : []);
  return `${shellWord(program)} -m venv ${venv}${install ? ` && ${install}` : ''}`;
}
