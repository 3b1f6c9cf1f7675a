import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { readIfPresent } from '../../core/files.ts';
import { jsonObject } from '../../core/json.ts';
import { oneLine, shellWord } from '../../core/text.ts';
import type { Version } from '../../core/types.ts';
import { pythonModules } from '../../ecosystems/python-modules.ts';
import { runCommand } from '../../workspace/command.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { isPython } from '../engine/language.ts';
import { writeLaws, type DraftedRule } from './law-text.ts';
import { writePythonLaws, type PythonKind } from './python-law-text.ts';
import { INVERSES, SAMPLES, SURVEY_MARK, type Survey, type Tried } from './survey.ts';

const TIMEOUT_MS = 60_000;
/** The shell's exit code for a program that is not there. */
const NOT_FOUND = 127;
const MAX_MODULES = 20;
const NOT_LIBRARY = /^(_|(tests?|docs?|examples?|benchmarks?)$)/;
const USUAL_ENTRIES = [
  'index.js',
  'index.mjs',
  'index.cjs',
  'index.ts',
  'src/index.js',
  'src/index.mjs',
  'src/index.ts',
];

export type Draft =
  | { kind: 'drafted'; text: string; rules: Record<string, DraftedRule> }
  | { kind: 'none'; reason: string };

/** The ways in which a file at the root might import the package, the most faithful first. */
function specifiersOf(root: string, { name, exports, main }: Record<string, unknown>): string[] {
  const mains = typeof main === 'string' ? [main, `${main}.js`, `${main}/index.js`] : [];
  const paths = [...mains, ...USUAL_ENTRIES.filter((path) => existsSync(join(root, path)))];
  return [...(exports && typeof name === 'string' ? [name] : []), ...paths.map((path) => `./${posix.normalize(path)}`)];
}

const none = (reason: string): Draft => ({ kind: 'none', reason: oneLine(reason, 300) });

/** Runs a survey in the sandbox, and writes what it found as laws. */
async function draftFrom<Found extends object>(
  workspace: Workspace,
  version: Version,
  command: string,
  write: (survey: Found) => { text: string; rules: Record<string, DraftedRule> },
): Promise<Draft> {
  const result = await runCommand(workspace, version, { command, timeoutMs: TIMEOUT_MS });
  if (result.kind !== 'ran') return none(`The package could not be run. ${result.observed}`);
  const line = result.stdout.split('\n').findLast((text) => text.startsWith(SURVEY_MARK));
  if (!line && result.exit === NOT_FOUND) return none(`The package could not be run. ${result.stderr}`);
  if (!line) return none('The package crashed or hung when its exports were tried.');
  const survey = JSON.parse(line.slice(SURVEY_MARK.length)) as Found | { error: string };
  if ('error' in survey) return none(`The package does not load. ${survey.error}`);
  const { text, rules } = write(survey);
  if (Object.keys(rules).length === 0) return none('No exported function accepted ordinary values.');
  return { kind: 'drafted', text, rules };
}

/**
 * Drafts laws for the package at the project's root, as the text of `file` and the rules that name them. `file` is at
 * the root, and ends in `.mjs` for an npm package or `.py` for a Python one. It writes nothing, and the package runs only
 * in the sandbox.
 */
export async function draftLaws(workspace: Workspace, version: Version, file = 'laws.mjs'): Promise<Draft> {
  if (isPython(file)) return draftPythonLaws(workspace, version, file);
  const manifest = readIfPresent(join(workspace.root, 'package.json'));
  const specifiers = manifest ? specifiersOf(workspace.root, jsonObject(manifest)) : [];
  if (specifiers.length === 0) return none('No package.json at the root names a module to import.');
  const command = `node "$PROOFHOUSE_TOOLS/survey-exports.js" ${specifiers.map(shellWord).join(' ')}`;
  return draftFrom(workspace, version, command, (survey: Survey) => writeLaws(survey, file));
}

async function draftPythonLaws(workspace: Workspace, version: Version, file: string): Promise<Draft> {
  const modules = pythonModules([...workspace.store.load(version).keys()])
    .map(({ name }) => name)
    .filter((name) => !NOT_LIBRARY.test(name))
    .slice(0, MAX_MODULES);
  if (modules.length === 0) return none('The project has no Python package or module to import.');
  const request = { modules, samples: { ...SAMPLES, real: 1.5 }, inverses: INVERSES, mark: SURVEY_MARK };
  const command = `python3 -B "$PROOFHOUSE_TOOLS/python/proofhouse_survey.py" ${shellWord(JSON.stringify(request))}`;
  return draftFrom(workspace, version, command, (survey: Tried<PythonKind>) => writePythonLaws(survey, file));
}
