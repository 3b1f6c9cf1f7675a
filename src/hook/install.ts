// Adds the hook to a project's settings for Claude Code and Codex, and keeps all that is in them.
import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { applyEdits, modify } from 'jsonc-parser';
import * as z from 'zod';
import { UsageError } from '../core/errors.ts';
import { readIfPresent, storedJson } from '../core/files.ts';
import { packageFile } from '../core/home.ts';
import { parseJson } from '../core/json.ts';

const FILES = ['.claude/settings.json', '.codex/hooks.json'];
const settingsSchema = z.object({ hooks: z.record(z.string(), z.array(z.unknown())).default({}) });

/** Each file's root-relative path, with its new text unless it has the hook already. Nothing is written. */
export function hookSettings(root: string): { path: string; text?: string }[] {
  const ours = settingsSchema.parse(JSON.parse(readFileSync(packageFile('hooks/hooks.json'), 'utf8')));
  return FILES.map((path) => {
    const stat = lstatSync(join(root, path), { throwIfNoEntry: false });
    if (!stat) return { path, text: storedJson(ours) };
    const before = stat.isFile() ? String(readIfPresent(join(root, path))) : '';
    const theirs = settingsSchema.safeParse(parseJson(before)).data;
    if (!theirs)
      throw new UsageError(
        'bad-document',
        `${path} is not a plain file of JSON whose hooks are lists, so the hook cannot be added to it.`,
        `Mend it, or copy the hooks by hand from ${packageFile('hooks/hooks.json')}.`,
      );
    const indent = /^[ \t]+(?=")/m.exec(before)?.[0] ?? '  ';
    const insertSpaces = indent[0] === ' ';
    const formattingOptions = { insertSpaces, tabSize: insertSpaces ? indent.length : 4 };
    let text = before;
    for (const [event, [entry]] of Object.entries(ours.hooks)) {
      if (/proofhouse\S* hook\b/.test(JSON.stringify(theirs.hooks[event] ?? []))) continue;
      text = applyEdits(text, modify(text, ['hooks', event, -1], entry, { formattingOptions }));
    }
    return text === before ? { path } : { path, text };
  });
}
