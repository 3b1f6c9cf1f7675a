import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { userHome } from '../core/environment.ts';
import { shellWord } from '../core/text.ts';
import { findProgram } from '../sandbox/programs.ts';
import type { Ecosystem, Folder, Language } from './language.ts';
import { needsOf } from './python-needs.ts';
import { pythonEnv } from './python-modules.ts';
import { requestedIn, seesMachine } from './python-sites.ts';
import { versionModules } from './version-modules.ts';

const MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'requirements.txt'];
const REQUIREMENTS = [
  'requirements.txt',
  'requirements-dev.txt',
  'requirements-test.txt',
  'test-requirements.txt',
  'tests/requirements.txt',
];
const POETRY = 'POETRY_VIRTUALENVS_IN_PROJECT=true poetry install';

export const python: Language = {
  sources: /\.py$/,
  version: 'python3 --version',
  lockfiles:
    /(^|\/)((uv|poetry|pdm|Pipfile)\.lock|[\w.-]*requirements[\w.-]*(\/[\w.-]+)?\.txt|pyproject\.toml|setup\.py)$/,
  // uv downloads interpreters, and an environment then links to one.
  caches: { manifest: 'uv.lock', folders: () => [join(userHome(), '.local/share/uv/python')] },
  detect,
};

function detect(folder: Folder): Ecosystem | undefined {
  if (!MANIFESTS.some(folder.has)) return undefined;
  const usesPytest =
    ['pytest.ini', 'conftest.py', 'tests/conftest.py'].some(folder.has) ||
    [...MANIFESTS, ...REQUIREMENTS, 'tox.ini'].some((file) => folder.text(file).includes('pytest'));
  const tests = ['tests', 'test'].find(folder.has);
  const isPackaged = tests && folder.has(`${tests}/__init__.py`);
  const atTop = folder.paths().some((path) => /^test[^/]*\.py$/.test(path)) ? 'python3 -m unittest' : undefined;
  const check = usesPytest
    ? 'python3 -m pytest'
    : tests
      ? `python3 -m unittest discover -s ${tests}${isPackaged ? ' -t .' : ''}`
      : atTop;
  const generated = versionModules({ text: folder.text, has: folder.keeps }).filter(folder.has);
  const share = generated.length > 0 ? generated : undefined;
  const found = { name: 'python' as const, programs: ['python3'], check, env: pythonEnv(folder.paths()), share };
  const { hasDependencies, extras, group } = needsOf(folder);
  if (folder.has('uv.lock')) {
    const flags = [
      ...(folder.keeps('uv.lock') ? ['--frozen'] : []),
      ...extras.map((name) => `--extra ${name}`),
      ...(group && group.name !== 'dev' ? [`--group ${group.name}`] : []),
    ];
    return { ...found, programs: ['python3', 'uv'], setup: ['uv sync', ...flags].join(' ') };
  }
  if (folder.has('poetry.lock')) {
    const setup = [POETRY, ...extras.map((name) => `--extras ${name}`)].join(' ');
    return { ...found, programs: ['python3', 'poetry'], setup };
  }
  // The copy's own code is imported through `env`, so the project is installed only for what it depends on.
  const install = pipInstall(folder, '.venv', [
    ...(isPackage(folder) && (hasDependencies || extras.length > 0)
      ? [extras.length > 0 ? `-e '.[${extras.join()}]'` : '-e .']
      : []),
    ...(group?.packages.map(shellWord) ?? []),
  ]);
  const isEnough = install === undefined && (!usesPytest || folder.has('.venv/bin/pytest') || findProgram('pytest'));
  const whole = `${install ?? '.venv/bin/pip install'}${usesPytest ? ' pytest' : ''}`;
  // With the machine's packages in sight, pip fetches only what is missing.
  return { ...found, setup: isEnough ? undefined : `python3 -m venv --system-site-packages .venv && ${whole}` };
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
