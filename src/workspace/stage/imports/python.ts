// Where Python finds a version's own modules. It is asked in the version's box, once for all that are mounted alike.
import { readFileSync } from 'node:fs';
import { isAbsolute, posix } from 'node:path';
import { digestOf } from '../../../core/digest.ts';
import { packageFile } from '../../../core/home.ts';
import { isMap, parseJson } from '../../../core/json.ts';
import { remember } from '../../../core/memo.ts';
import { isWithin } from '../../../core/paths.ts';
import { shellWord } from '../../../core/text.ts';
import { pythonModules, type PythonModule } from '../../../ecosystems/python-modules.ts';
import { sandbox } from '../../../sandbox/sandbox.ts';
import { withSession } from '../../../sandbox/session.ts';
import { withPythonPath } from '../bare-box.ts';
import { surveyWorkingTree } from '../dependencies.ts';
import type { Installed } from '../installed.ts';
import type { Imports, Mounted, OwnImport } from './imports.ts';
import { modulesOfReleases, sitesOf, suspectsFor, venvFor, type Suspect } from './python-suspects.ts';

const ASK_MS = 60_000;
const PYTEST_SETTINGS = ['pyproject.toml', 'pytest.ini', 'setup.cfg', 'tox.ini'];

/** What templates/resolve_imports.py prints. An origin in the copy is root-relative, and is empty where there is none. */
export interface PythonAnswer {
  path: string[];
  origins: Record<string, string>;
}

interface Asked extends PythonModule {
  venv?: Installed;
  suspects: Suspect[];
}

export async function pythonImports(mounted: Mounted, about: 'suspects' | 'all'): Promise<Omit<Imports, 'releases'>> {
  const paths = [...mounted.manifest.keys()];
  if (!paths.some((path) => path.endsWith('.py'))) return { found: [], pythonPath: [], shadowed: [], hidden: [] };
  const unusual = modulesOfReleases(mounted, sitesOf(mounted, venvFor(mounted, '.')));
  const modules = new Map(
    [...unusual, ...pythonModules(paths)].map((module) => [`${module.name} ${module.path}`, module]),
  );
  const isRootPackage = ({ name, path, project }: Asked): boolean =>
    project === '.' && !name.includes('.') && !path.endsWith('.py');
  const asked = [...modules.values()]
    .map((module): Asked => {
      const venv = venvFor(mounted, module.path);
      return { ...module, venv, suspects: suspectsFor(mounted, module, sitesOf(mounted, venv), venv) };
    })
    .filter((module) => module.suspects.length > 0 || (about === 'all' && isRootPackage(module)));
  // These win under `python -m` or pytest. A script in another folder, such as a probe's, must get them too.
  const pythonPath = [...new Set(asked.filter((module) => needsNoInstall(mounted, module)).map(({ from }) => from))];
  const found: OwnImport[] = [];
  for (const venv of new Set(asked.map((module) => module.venv))) {
    const together = asked.filter((module) => module.venv === venv);
    const answer = await ask(mounted, pythonPath, venv, together);
    found.push(...together.flatMap((module) => judge(mounted, module, answer)));
  }
  const shadowed = asked.filter(({ suspects }) => suspects.length > 0).map(({ name }) => name);
  // Only mounts make sure that no link leads the removal to the user's own files.
  const hidden = (sandbox().name === 'bubblewrap' ? asked : [])
    .flatMap(({ suspects }) => suspects)
    .flatMap(({ at, isLentRelease }) => (isLentRelease ? [at, `${at}.py`] : []));
  return { found, pythonPath, shadowed, hidden };
}

function needsNoInstall({ workspace, manifest }: Mounted, { from, project = '.' }: PythonModule): boolean {
  const listed = (file: string): string[] => {
    const entry = manifest.get(posix.join(project, file));
    const value =
      entry && /^pythonpath\s*=(\s*\[[^\]]*|.*(\n[ \t].*)*)/m.exec(workspace.store.read(entry.blob).toString());
    return value?.[1]?.match(/[\w./-]+/g) ?? [];
  };
  return from === project || PYTEST_SETTINGS.flatMap(listed).some((dir) => posix.join(project, dir, '.') === from);
}

function ask(
  { workspace, box: bare }: Mounted,
  pythonPath: string[],
  venv: Installed | undefined,
  modules: Asked[],
): Promise<PythonAnswer | undefined> {
  const box = withPythonPath(bare, pythonPath);
  const program = venv && !/^\.?venv$/.test(venv.path) ? shellWord(`./${venv.path}/bin/python`) : 'python3';
  const key = digestOf([box.env, venv?.from ?? null, modules.map(({ name, path }) => [name, path])]);
  return remember(surveyWorkingTree(workspace).answers, key, async () => {
    const script = readFileSync(packageFile('templates/resolve_imports.py'), 'utf8');
    const command = `${program} -c ${[script, ...modules.map(({ name }) => name)].map(shellWord).join(' ')}`;
    const { stdout } = await withSession(box, {}, workspace.signal, (session) => session.run({ command }, ASK_MS));
    const answer = parseJson(stdout.trimEnd().split('\n').at(-1) ?? '');
    return isMap(answer) && isMap(answer.origins) && Array.isArray(answer.path)
      ? (answer as unknown as PythonAnswer)
      : undefined;
  });
}

/** With no answer, whatever is suspect counts. */
function judge({ manifest }: Mounted, module: Asked, answer: PythonAnswer | undefined): OwnImport[] {
  const { name, path, from, project = '.', venv, suspects } = module;
  const origin = answer?.origins[name];
  if (origin && (isWithin(origin, path) || manifest.has(origin))) return [{ name, status: 'own', at: origin }];
  const pip = venv ? `${venv.path}/bin/pip` : 'python3 -m pip';
  const fix =
    `Install the project as editable, in this very tree: \`${pip} install -e ${project === '.' ? '.' : `./${project}`}\`. ` +
    `A \`setup\` needs the -e too. Or set \`env: { PYTHONPATH: ${from} }\` in proofhouse.yaml.`;
  // Another checkout is not in the sandbox, so an import that leads there finds nothing, and a probe would break on that.
  const suspect = suspects.find(({ site }) => !answer || site === undefined || answer.path.includes(site));
  const at = origin && (isAbsolute(origin) || suspect) ? origin : suspect?.at;
  if (at !== undefined) return [{ name, status: 'foreign', at, fix, code: 'not-editable' }];
  return origin ? [{ name, status: 'own', at: origin }] : [{ name, status: 'missing', fix }];
}
