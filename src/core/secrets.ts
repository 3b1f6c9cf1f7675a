// What looks like a secret in a text. These checks are synchronous and load nothing; secretlint adds to them for patches and diffs.

export interface Secret {
  start: number;
  end: number;
  /** As a message names it: `a private key`. */
  kind: string;
  /** Only the name beside it says that it is one, so a test's dummy looks the same. */
  byName?: boolean;
}

/** Every repeat is bounded, since a long one would overflow the stack. */
const SHAPES: [kind: string, pattern: RegExp][] = [
  [
    'a private key',
    /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?:\s|\\[nr]){1,200}(?:[\w+/=]{16,20000}|[\w+/]{1,15}=+|(?:Proc-Type|DEK-Info|Version|Comment): .{0,200})){0,1000}/g,
  ],
  ['an AWS access key', /\b(?:AKIA|ASIA)[0-9A-Z]{16}\b/g],
  ['an access token', /\b(?:gh[pousr]_[A-Za-z0-9]{30,5000}|glpat-[\w-]{20,5000}|npm_[A-Za-z0-9]{36}\b)/g],
  [
    'an API key',
    /\b(?:sk-(?:ant|proj)-[\w-]{20,5000}|sk-[A-Za-z0-9]{32,5000}|[sr]k_live_[A-Za-z0-9]{16,5000}|AIza[\w-]{35})/g,
  ],
];

const URL_PASSWORD = /:\/\/(?<name>[^\s:/@'"]{0,100}):(?<value>[^\s/'"]{3,200})@/dg;
const BEARER = /\b(?<name>Bearer) (?<value>[\w.~+/=-]{20,5000})/dg;

const SECRET_WORD = String.raw`pass(?:word|wd|phrase)|(?<=_)(?:pass|pwd)|secret|token|(?:api|access|private|secret|signing|encryption|master)[_-]?key`;
/** PHP's `define`, an XML element, and curl's `-u`. */
const ELSEWHERE = [
  String.raw`define\(\s{0,9}["']\w{0,40}?(?<name>${SECRET_WORD})["'],\s{0,9}["'](?<value>[^"'\n]{6,500})`,
  String.raw`<(?<name>${SECRET_WORD})>(?<value>[^<\s]{6,500})</`,
  String.raw`curl\b.{0,200}? (?:-u|--user) ["']?(?<name>[^\s:"']{1,100}):(?<value>[^\s"']{6,500})`,
].map((source) => new RegExp(source, 'dgi'));
const QUOTED = String.raw`(?<quote>["'\x60])(?<value>(?:(?!\k<quote>).){6,500})\k<quote>`;
const BARE = String.raw`(?<bare>[^\s"'\x60,;(){}[\]<>=][^\s"'\x60,;(){}[\]<>]{5,499})(?![^\s"',;}\]])`;
const ASSIGNED = new RegExp(
  String.raw`(?<name>${SECRET_WORD})(?:["']?[ \t]{0,40}(?::=|=>|[:=])[ \t]{0,40}|(?<=\s--[\w-]{5,40}) (?!-))(?:${QUOTED}|${BARE})`,
  'dgi',
);

/** A reference to a value, a version, a path, or what documentation writes in place of a password. */
const STAND_IN =
  /^(?:\$[a-z_]+$|\$\(|%(?:s|\w+%)$|%\(|[<{[]|#[\da-f]{6}$|\*{3}|\.{0,2}\/[a-z]+[/.]|[\^~>=v]*\d+\.[\dx]+(?:$|[. -])|(?:process\.)?env\.|your[-_ ]|x{4}|\.{3})|\$\{|\{\{|^(?:pass(?:word|wd)?|pwd?|secret|token|change[-_]?(?:me|it)|example|dummy|test(?:ing)?|postgres|root|string|undefined|required|optional|write|inherit|redacted)$/i;

/** Whether a variable or a setting of this name holds a secret. */
export function namesSecret(name: string): boolean {
  return new RegExp(`(?:${SECRET_WORD}|_key|credentials?)$`, 'i').test(name);
}

/** In source code a bare value is an expression, and a plain word is more often a label than a password. */
export function secretsIn(text: string, isSource = false): Secret[] {
  const found: Secret[] = SHAPES.flatMap(([kind, pattern]) =>
    [...text.matchAll(pattern)].map(({ index, 0: whole }) => ({ start: index, end: index + whole.length, kind })),
  );
  const add = (match: RegExpExecArray, kind: string, byName: boolean): void => {
    const [start, end] = match.indices?.groups?.value ?? match.indices?.groups?.bare ?? [0, 0];
    const value = text.slice(start, end);
    if (!STAND_IN.test(value) && value !== match.groups?.name) found.push({ start, end, kind, byName });
  };
  for (const match of text.matchAll(URL_PASSWORD)) add(match, 'a password in a URL', false);
  for (const match of text.matchAll(BEARER)) add(match, 'a bearer token', true);
  for (const match of ELSEWHERE.flatMap((pattern) => [...text.matchAll(pattern)]))
    add(match, 'a password or a key', true);
  for (const match of text.matchAll(ASSIGNED)) {
    const { name = '', value } = match.groups ?? {};
    if (!isSource || (value !== undefined && !isLabel(name, value))) add(match, 'a password or a key', true);
  }
  return found;
}

const lettersOf = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, '');

function isLabel(name: string, value: string): boolean {
  if (/\s/.test(value)) return true;
  return !/\d/.test(value) && (/token/i.test(name) || lettersOf(value).includes(lettersOf(name)));
}

/** Puts `label(secret)` in place of each line of each secret, so that line numbers stay true. */
export function replaceSecrets(text: string, secrets: Secret[], label: (secret: string) => string): string {
  let [result, at] = ['', 0];
  for (const { start, end } of secrets.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    if (end <= at) continue;
    const from = Math.max(start, at);
    result += text.slice(at, from) + text.slice(from, end).replace(/\S[^\r\n]*/g, (line) => label(line));
    at = end;
  }
  return result + text.slice(at);
}

/** For text that is shown or kept, never for text that is run. `known` are values that are secret whatever they look like. */
export function maskSecrets(
  text: string,
  known: string[] = [],
  label: (secret: string) => string = () => '[secret]',
): string {
  const secrets = secretsIn(text);
  for (const value of known.filter(Boolean)) {
    for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length))
      secrets.push({ start, end: start + value.length, kind: 'a known secret' });
  }
  return replaceSecrets(text, secrets, label);
}
