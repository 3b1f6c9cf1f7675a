// The config of a project that has none: no more than its tests need. Only git is run, and nothing is written.
import { posix } from 'node:path';
import { configSchema, type Config } from '../config/config.ts';
import type { Project } from '../config/project.ts';
import { unlessMistaken } from '../core/errors.ts';
import { isMap, jsonObject } from '../core/json.ts';
import { isWithin } from '../core/paths.ts';
import { gitEntries, isIgnored, LIST_IGNORED, tryGit } from '../git/git.ts';
import { findProgram } from '../sandbox/programs.ts';
import { folderAt, LANGUAGES, withBuildTool } from './ecosystems.ts';
import { nodeInstall } from './javascript.ts';
import type { Ecosystem, Folder } from './language.ts';
import { proposedServices } from './proposed-services.ts';
import { pythonEnv } from './python-modules.ts';
import { pythonInstall } from './python.ts';
import { versionModules, writeStandIn } from './version-modules.ts';

const VERSION_FILE = /(^|\/)_{0,2}(\w+_)?(version|build_?info)_{0,2}\.(py|[cm]?[jt]s|go)$/;
const TEST_FILES = ['**/*.test.*', '**/*.spec.*', '**/test*.*', '**/test*/**', '**/__tests__/**', '**/spec/**'];
const USUAL_OUTPUT = ['dist', 'build', 'out', 'lib'];

export function detectedConfig({ root }: Pick<Project, 'root'>): Config {
  const folder = folderAt(root, (name) => isIgnored(root, name));
  // A manifest that the change broke is for the tests to show.
  const found = Object.values(LANGUAGES).flatMap(({ detect }) => unlessMistaken(() => detect?.(folder)) ?? []);
  const node = found.find(({ programs }) => programs.includes('node') || programs.includes('bun'));
  const share = versionFiles(folder);
  const { services, env } = proposedServices(folder);
  // The tests of every other kind of project are found by reading its files.
  const told = withBuildTool(folder, found).filter(({ name }) => ['maven', 'cmake', 'make'].includes(name));
  const builds = [
    ...told.map(({ build }) => build),
    node && nodeBuild(folder, node),
    ...versionModules(folder).map(writeStandIn),
  ];
  return configSchema.parse({
    setup: node && setupOf(folder, node, found),
    build: builds.filter(Boolean).join(' && ') || undefined,
    checks: told.flatMap(({ check }) => (check === undefined || check === 'make test' ? [] : check)),
    env: { ...pythonEnv(folder.paths()), ...env },
    services,
    share,
  });
}

/** With no `setup`, a version gets what its lockfiles name once the working tree lacks it. This is for tools with no lockfile. */
function setupOf(folder: Folder, node: Ecosystem, all: Ecosystem[]): string | undefined {
  const isLocked = folder
    .paths()
    .some((path) => !/\/|^package\.json$/.test(path) && LANGUAGES.node?.lockfiles?.test(path));
  const onlyServesOthers = node.check === undefined && all.length > 1;
  if (!node.setup || isLocked || onlyServesOthers || folder.has('node_modules') || folder.has('.pnp.cjs'))
    return undefined;
  const venv = ['.venv', 'venv'].find((name) => folder.has(`${name}/pyvenv.cfg`));
  return [
    nodeInstall({ ...folder, has: folder.keeps }),
    venv && pythonInstall(folder, venv, posix.join(folder.root, venv)),
    ...all.filter((one) => one !== node && one.name !== 'python').map(({ setup }) => setup),
  ]
    .flatMap((command) => (command ? `(${command})` : []))
    .join(' && ');
}

/** Ignored files that only stamp a version. Other generated source may be the output of other code than a version's. */
function versionFiles(folder: Folder): string[] {
  const stem = (path: string): string => path.replace(/\.\w+$/, '');
  const sources = new Set(folder.paths().map(stem));
  return gitEntries(folder.root, LIST_IGNORED).filter((path) => VERSION_FILE.test(path) && !sources.has(stem(path)));
}

/** The build, where tests reach for what git does not have. One that is not needed could only be slow, or fail. */
function nodeBuild(folder: Folder, { name: manager, build }: Ecosystem): string | undefined {
  const { name, main, exports, bin, workspaces, scripts } = jsonObject(Buffer.from(folder.text('package.json')));
  const { test = '', pretest = '' } = isMap(scripts) ? scripts : {};
  const script = `${String(pretest)} ${String(test)}`;
  if (!build || /\b(run|yarn|pnpm|run-s|npm-run-all) build(\s|$)/.test(script)) return undefined;
  const command = findProgram(manager) ? build : 'npm run build';
  const isAbsent = (path: string): boolean =>
    !folder.paths().some((file) => isWithin(file, path) || file === `${path}.js`);
  const entriesOf = (fields: unknown, dir = '.'): string[] =>
    stringsIn(fields)
      .filter((path) => !/\.d\.[cm]?ts$/.test(path))
      .map((path) => posix.join(dir, path.replace(/\/[^/]*\*.*|\/$/, '')))
      .filter((path) => path !== '.' && isAbsent(path));
  const unbuilt = entriesOf([main, exports, bin]);
  const outputs = [...USUAL_OUTPUT, ...unbuilt.map((path) => path.replace(/\/.*/, ''))].filter(isAbsent).map(literal);
  const members = folder
    .paths()
    .filter((path) => path.endsWith('/package.json') && (workspaces !== undefined || folder.has('pnpm-workspace.yaml')))
    .map((path) => ({ dir: posix.dirname(path), fields: jsonObject(Buffer.from(folder.text(path))) }));
  // Workspaces import each other by name, through their built entries.
  if (members.some(({ dir, fields }) => entriesOf([fields.main, fields.exports], dir).length > 0)) return command;
  if (outputs.some((dir) => new RegExp(`(^|[\\s/'"])${dir}/`).test(script))) return command;
  const itself = [...(typeof name === 'string' ? [`${literal(name)}(/[^'"]*)?`] : []), '(\\.\\.?/)*\\.\\.?/?'];
  const patterns = [
    ...outputs.map((dir) => `['"\`](\\.\\.?/)+${dir}[/'"\`]|['"\`]${dir}/[^'"\`]*\\.[cm]?js`),
    ...(unbuilt.length > 0 ? [`(from|require\\(|import\\(?) *['"](${itself.join('|')})['"]`] : []),
  ];
  const places = [
    ...TEST_FILES.map((glob) => `:(glob)${glob}`),
    ...stringsIn(bin).map((path) => `:(literal)${posix.join('/', path).slice(1)}`),
  ];
  const search = ['grep', '-qIE', '--untracked', '-e', patterns.join('|'), '--', ...places];
  return patterns.length > 0 && tryGit(folder.root, search) ? command : undefined;
}

const literal = (text: string): string => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}
