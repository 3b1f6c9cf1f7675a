import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { readIfPresent } from '../../core/files.ts';
import { jsonObject } from '../../core/json.ts';
import { oneLine, shellWord } from '../../core/text.ts';
import type { Version } from '../../core/types.ts';
import { runCommand } from '../../workspace/command.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { writeLaws, type DraftedRule } from './law-text.ts';
import { SURVEY_MARK, type Survey } from './survey.ts';

const TIMEOUT_MS = 60_000;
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

/**
 * Drafts laws for the npm package at the project's root, as the text of `file` (a `.mjs` file at the root) and the
 * rules that name them. It writes nothing, and the package runs only in the sandbox.
 */
export async function draftLaws(workspace: Workspace, version: Version, file = 'laws.mjs'): Promise<Draft> {
  const none = (reason: string): Draft => ({ kind: 'none', reason: oneLine(reason, 300) });
  const manifest = readIfPresent(join(workspace.root, 'package.json'));
  const specifiers = manifest ? specifiersOf(workspace.root, jsonObject(manifest)) : [];
  if (specifiers.length === 0) return none('No package.json at the root names a module to import.');
  const result = await runCommand(workspace, version, {
    command: `node "$PROOFHOUSE_TOOLS/survey-exports.js" ${specifiers.map(shellWord).join(' ')}`,
    timeoutMs: TIMEOUT_MS,
  });
  if (result.kind !== 'ran') return none(`The package could not be run. ${result.observed}`);
  const line = result.stdout.split('\n').findLast((text) => text.startsWith(SURVEY_MARK));
  if (!line) return none('The package crashed or hung when its exports were tried.');
  const survey = JSON.parse(line.slice(SURVEY_MARK.length)) as Survey | { error: string };
  if ('error' in survey) return none(`The package does not load. ${survey.error}`);
  const { text, rules } = writeLaws(survey, file);
  if (Object.keys(rules).length === 0) return none('No exported function accepted ordinary values.');
  return { kind: 'drafted', text, rules };
}
