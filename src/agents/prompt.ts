// Writes a turn's prompt from its brief and the pages under briefs/.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { storedJson, writeAtomic } from '../core/files.ts';
import { packageFile } from '../core/home.ts';
import { survivorText } from '../core/mutants.ts';
import type { Briefing } from '../core/target.ts';
import { clip, markdownBlock } from '../core/text.ts';
import type { Brief, Turn } from '../core/turn.ts';

type Fields = Record<string, string | boolean | undefined>;

/** The page that says how to hand in a reply, and what it needs. */
export interface Delivery {
  page: 'reply-by-file' | 'reply-by-handoff' | 'reply-by-tool';
  fields?: Fields;
}

/** About 25,000 tokens each. The brief's JSON file has the whole of it. */
const MAX_QUOTED = 100_000;

/** Puts the brief where the agent can read it, and keeps it and the prompt in the logs. */
export function writeBrief(
  turn: Pick<Turn, 'brief' | 'scratch' | 'logs'>,
  workdir: string,
  briefing: Briefing,
  delivery: Delivery,
): { prompt: string; briefFile: string } {
  const brief = { ...turn.brief, workdir };
  const briefFile = join(turn.scratch, 'brief.json');
  const fields = { ...fieldsOf(brief), briefFile, guide: briefing.attackGuide.trim(), ...delivery.fields };
  const parts = { contract: fill('contract', fields), change: fill('change', fields) };
  const prompt = [
    fill(brief.lapsed ? 'mend' : brief.role, { ...fields, ...parts }),
    fill('reply', fields),
    fill(delivery.page, fields),
  ].join('\n\n');
  for (const folder of [turn.scratch, turn.logs]) writeAtomic(join(folder, 'brief.json'), storedJson(brief));
  writeAtomic(join(turn.logs, 'prompt.md'), `${prompt}\n`);
  return { prompt: `${prompt}\n`, briefFile };
}

/** Whatever a user, an agent or the target wrote goes into a block that it cannot close. */
function fieldsOf(brief: Brief): Fields {
  const quote = (text: string | undefined, language = 'text'): string | undefined =>
    text?.trim() ? markdownBlock(clip(text, MAX_QUOTED), language) : undefined;
  const data = (value: unknown): string | undefined => quote(JSON.stringify(value, null, 2), 'json');
  const { failedTries, ...finding } = brief.finding ?? {};
  const kinds = (brief.findings ?? []).map(({ kind }) => [`has-${kind}`, true] as const);
  return {
    ...Object.fromEntries(kinds),
    [brief.role]: true,
    [brief.authority]: true,
    workdir: brief.workdir,
    work: quote(brief.work),
    stop: quote(brief.stop),
    constraints: quote(brief.constraints.map((constraint) => `- ${constraint}`).join('\n')),
    rules: quote(brief.rules.map(({ id, text }) => `${id}: ${text}`).join('\n')),
    diff: quote(brief.diff, 'diff'),
    findings: brief.findings?.map(data).join('\n\n'),
    finding: data(finding),
    otherFindings: brief.otherFindings?.map(data).join('\n\n'),
    review: brief.review,
    // The one list that is never shortened.
    changed: brief.changed?.length ? markdownBlock(brief.changed.join('\n'), 'text') : undefined,
    base: brief.base,
    scratch: brief.scratch,
    commands: quote(brief.commands?.join('\n'), 'sh'),
    toolchain: Object.entries(brief.toolchain ?? {})
      .map((runtime) => runtime.join(' '))
      .join(', '),
    leads: brief.leads?.map(data).join('\n\n'),
    survivors: quote(brief.survivors?.map((one) => `${one.file}:${one.line}: ${survivorText(one)}`).join('\n')),
    returned: brief.returned?.map(data).join('\n\n'),
    lapsed: brief.lapsed?.map(data).join('\n\n'),
    failedTries: failedTries?.map(data).join('\n\n'),
    stopCheck: quote(brief.stopCheck, 'sh'),
    checks: quote(brief.checks?.join('\n')),
    needsStopProbe: brief.needsStopProbe,
    stopProbeRefused: quote(brief.stopProbeRefused),
    instructions: brief.instructions,
    edit: brief.edit !== undefined,
    replyError: quote(brief.replyError),
  };
}

/**
 * `{{name}}` is a field; `{{#name}}…{{/name}}` stays if it is set, and `{{^name}}…{{/name}}` if it is not.
 * Fields go in last and in one pass, so that braces inside them are only text.
 */
function fill(page: string, fields: Fields): string {
  const choose = (text: string): string =>
    text.replace(/\{\{([#^])([\w-]+)\}\}(.*?)\{\{\/\2\}\}/gs, (_all, sign: string, name: string, body: string) =>
      Boolean(fields[name]) === (sign === '#') ? choose(body) : '',
    );
  return choose(readFileSync(packageFile(`briefs/${page}.md`), 'utf8').replaceAll('\r\n', '\n'))
    .replace(/\n{3,}/g, '\n\n')
    .trim()
    .replace(/\{\{(\w+)\}\}/g, (_all, name: string) => String(fields[name] ?? ''));
}
