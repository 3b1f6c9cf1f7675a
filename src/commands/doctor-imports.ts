// A probe that imports the project from anywhere but its copy tests some other version, and could close a record falsely.
import { readFileSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { Ecosystem } from '../ecosystems/ecosystems.ts';
import type { Project } from '../config/project.ts';
import { packageFile } from '../core/home.ts';
import { clip, oneLine, shellWord } from '../core/text.ts';
import type { Output } from '../sandbox/session.ts';
import type { Diagnosis } from '../report/doctor.ts';

/** Runs a command in a fresh copy. */
export type Ask = (command: string) => Promise<Output>;

/** Each prints a line for each of the project's own packages: its name, a tab, and where an import of it leads. */
const RESOLVERS: Record<string, { flag: string; script: string; fix: string }> = {
  node: {
    flag: '--input-type=commonjs -e',
    script: 'templates/resolve-imports.cjs',
    fix: 'Install again in this very tree, so that node_modules links to its workspaces.',
  },
  python3: {
    flag: '-c',
    script: 'templates/resolve_imports.py',
    fix: "Install the project as editable, in this very tree's .venv: `.venv/bin/pip install -e .`. If it is not meant to be installed, set PYTHONPATH under `env` in proofhouse.yaml.",
  },
};

export async function importsCheck({ root }: Project, ask: Ask, ecosystems: Ecosystem[]): Promise<Diagnosis> {
  const name = 'imports';
  const shown: string[] = [];
  for (const [runtime, { flag, script, fix }] of Object.entries(RESOLVERS)) {
    if (!ecosystems.some(({ programs }) => programs.includes(runtime))) continue;
    const source = readFileSync(packageFile(script), 'utf8');
    const { exit, stdout, stderr } = await ask(`${runtime} ${flag} ${shellWord(source)}`);
    if (exit !== 0) {
      const detail = `${runtime} could not be asked: ${clip(stderr.trim(), 600)}`;
      return { name, status: 'failed', detail, fix: `Make ${runtime} run in the sandbox first.` };
    }
    const found = stdout.split('\n').flatMap((line) => (line ? [line.split('\t')] : []));
    const astray = found.filter(([, at]) => !at || isAbsolute(at) || /(^|\/)(node_modules|site-packages)\//.test(at));
    if (astray.length > 0) {
      const lines = astray.map(
        ([what, at]) => `${what} ${at ? `comes from ${at}, not from` : 'is not found in'} the copy.`,
      );
      return { name, status: 'failed', detail: lines.join('\n'), fix };
    }
    shown.push(...found.map(([what, at]) => `${what} from ${at}`));
  }
  if (shown.length > 0)
    return { name, status: 'ok', detail: `They resolve into the copy: ${oneLine(shown.join(', '), 300)}` };
  const here = (await ask('pwd -P')).stdout.trim() === root ? "the project's own path" : 'a path of its own';
  return { name, status: 'ok', detail: `The copy is at ${here}. No package of the project is imported by name.` };
}
