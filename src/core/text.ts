// Text from users, agents and targets stays text, wherever it is shown.

/** Control characters other than tab and newline, and those that reorder or break a line. */
const ACTIVE = /[^\P{Cc}\t\n]|[\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Spells out whatever a terminal would obey. */
export function inert(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(ACTIVE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Inert text for a terminal or a job's log. GitHub's and Azure's runners obey `::` and `##[`, whoever printed them. */
export function logText(text: string): string {
  return inert(text).replace(/^(\s*):(?=:)|#(?=#(?:vso)?\[)/gm, (mark) => `${mark}\\`);
}

/** One inert line of at most `limit` characters. */
export function oneLine(text: string, limit = 200): string {
  const line = inert(text).replace(/\s+/g, ' ').trim();
  return line.length > limit ? `${line.slice(0, limit - 1).toWellFormed()}…` : line;
}

/** One line that Markdown shows as it is: no markup, HTML, link or mention. */
export function markdownText(text: string, limit = 400): string {
  return oneLine(text, limit)
    .replace(/[\\`*[\]|~#!$]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\./gi, '\\$&')
    .replace(/[&<>@]/g, (char) => ({ '&': '&amp;', '<': '&lt;', '>': '&gt;' })[char] ?? '@&#8203;');
}

/** A Markdown code block that its content cannot close. */
export function markdownBlock(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${inert(text).trimEnd()}\n${fence}`;
}

/** One word for `sh`. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** About what it takes to say that something was left out. */
const CLIP_SLACK = 40;

/** Keeps the start and the end of a long text, and says how much is missing. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit + CLIP_SLACK) return text;
  const half = Math.floor(limit / 2);
  const kept = `${text.slice(0, half)}\n[… ${text.length - 2 * half} characters left out …]\n${text.slice(-half)}`;
  return kept.toWellFormed();
}

export function indent(text: string, prefix = '  '): string {
  return text.replace(/(?<=^|\n)(?=[^\n])/g, prefix);
}

/** Indents every line but the first, so that none can pass for a line of proofhouse's own. */
export function hanging(text: string, prefix = '  '): string {
  return indent(text, prefix).trimStart();
}

/** `12,345`. `toLocaleString` would load ICU, which costs more than most commands' own work. */
export function grouped(amount: number): string {
  return String(Number(amount.toFixed(3))).replace(/(?<!\.\d*)\B(?=(\d{3})+(\.|$))/g, ',');
}

/** `a, b, c and 4 more`, on one line. */
export function listed(names: string[], limit = 10): string {
  const more = names.length > limit ? ` and ${grouped(names.length - limit)} more` : '';
  return oneLine(names.slice(0, limit).join(', '), Infinity) + more;
}

/** `1 record`, `2 records`. */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${grouped(amount)} ${amount === 1 ? noun : plural}`;
}

/** `20.1.3`, from what a program prints for `--version`. */
export function versionNumberIn(output: string): string | undefined {
  return /\d+(\.\d+)+/.exec(output)?.[0];
}
