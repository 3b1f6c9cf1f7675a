// Runs the project's own formatter over files that proofhouse has written, so that its format check keeps passing.
import { join } from 'node:path';
import { parseSource } from '../config/document.ts';
import { canonicalJson } from '../core/digest.ts';
import { ProofhouseError, unlessMistaken } from '../core/errors.ts';
import { readIfPresent, writeAtomic } from '../core/files.ts';
import { shellWord } from '../core/text.ts';
import { folderAt } from '../ecosystems/ecosystems.ts';
import { formatterFor } from '../ecosystems/formatters.ts';
import { GENERATED_MARK } from '../config/own-files.ts';
import { testSubstance } from '../ledger/test-substance.ts';
import { runCommand } from '../workspace/command.ts';
import { settingsOf } from '../workspace/versions/settings.ts';
import type { Workspace } from '../workspace/workspace.ts';

const TIMEOUT_MS = 30_000;

/** The formatter is the project's code, so it runs in the sandbox. A file that it fails on stays as it was written. */
export async function formatWritten(workspace: Workspace, paths: string[]): Promise<void> {
  const folder = folderAt(workspace.root, () => false);
  try {
    await Promise.all(
      paths.map(async (path) => {
        const command = formatterFor(folder, path)?.replace('{}', () => shellWord(path));
        if (command !== undefined) await format(workspace, path, command);
      }),
    );
  } catch (error) {
    if (!(error instanceof ProofhouseError)) throw error;
  }
}

async function format(workspace: Workspace, path: string, command: string): Promise<void> {
  const read = (): string => readIfPresent(join(workspace.root, path))?.toString() ?? '';
  const { version } = workspace.working;
  const unbuilt = workspace.derive(version, [], { ...settingsOf(workspace, version), build: undefined });
  const stdin = read();
  const result = await runCommand(workspace, unbuilt, { command, stdin, timeoutMs: TIMEOUT_MS });
  if (result.kind !== 'ran' || result.exit !== 0 || read() !== stdin) return;
  const meaningOf = meaningFor(path, stdin);
  if (meaningOf(result.stdout) === meaningOf(stdin)) writeAtomic(join(workspace.root, path), result.stdout);
}

/** What a formatter must leave as it is. Of other code, only that it is all there can be told. */
function meaningFor(path: string, written: string): (text: string) => unknown {
  if (/\.(json|ya?ml)$/.test(path)) return (text) => unlessMistaken(() => canonicalJson(parseSource(text, path).value));
  if (written.includes(GENERATED_MARK)) return (text) => testSubstance(text, path.endsWith('.py') ? 'pytest' : 'node');
  return (text) => text.replace(/[^a-z]/gi, '');
}
