// Which files of a version are secrets, or hold one.
import { secretsIn, type Secret } from '../../core/secrets.ts';
import { attributesOf } from './line-ends.ts';

const NO_SECRET = 'proofhouse-no-secret';

const SECRET_NAME =
  /(^|\/)(\.env([._-][^/]+)?|[^/]+\.env|\.envrc|\.dev\.vars(\.[^/]+)?|[._]netrc|\.pypirc|\.pgpass|\.htpasswd|\.git-credentials|id_(rsa|dsa|ecdsa|ed25519)|\.?(credentials|secrets?)(\.(json|ya?ml|toml|ini|txt))?|service[-_]?account[^/]*\.json|[^/]+\.(pem|key|p12|pfx|jks|keystore|kdbx|tfvars(\.json)?|tfstate(\.backup)?))$/i;
const TEMPLATE = /[._-](example|sample|template|dist|defaults?)(\.\w+)?$/i;
const SOURCE = /\.([cm]?[jt]sx?|vue|svelte|py|go|rs|java|kt|scala|rb|php|cs|swift|[ch](pp)?|cc|exs?|dart|lua|tf)$/i;
/** Settings that are kept for one machine, and often hold no secret. */
const LOCAL_SETTINGS = /(^|[/._-])local[._-][^/]*$|\.local$|(^|\/)\.(npmrc|yarnrc\.yml|mcp\.json)$/i;
/** Where a password is expected to be a dummy, or the word's translation. */
const ILLUSTRATION =
  /(^|\/)(tests?|specs?|__\w+__|e2e|testdata|fixtures?|examples?|docs?|locales?|i18n)\/|(^|[/._-])(test|spec)s?[._-][^/]*$|\.(mdx?|rst)$/i;

export function hasSecretName(path: string): boolean {
  return SECRET_NAME.test(path) && !TEMPLATE.test(path) && !SOURCE.test(path);
}

/** Whether a file is there to keep secrets, as opposed to work that happens to hold one. */
export function isSecretFile(path: string, read: () => string): boolean {
  if (hasSecretName(path)) return true;
  return LOCAL_SETTINGS.test(path) && !SOURCE.test(path) && !isIllustration(path) && secretsIn(read()).length > 0;
}

export function isIllustration(path: string): boolean {
  return ILLUSTRATION.test(path) || TEMPLATE.test(path);
}

/** What kind of secret the content holds, of those that are known by their form. */
export function secretIn(content: Buffer): string | undefined {
  return secretsIn(content.toString('latin1')).find(({ byName }) => !byName)?.kind;
}

/** Those of the paths that the user's .gitattributes says are no secret. */
export function clearedAmong(root: string, paths: string[]): Set<string> {
  const attributes = attributesOf(root, paths, undefined, [NO_SECRET]);
  return new Set(paths.filter((path) => attributes.get(path)?.[NO_SECRET] === 'set'));
}

export function howToClear(path: string): string {
  const pattern = `/${path.replace(/[\\*?[]/g, '\\$&').replace(/\p{Cs}/gu, '?')}`;
  return `If it is no secret, add this line to .gitattributes: ${/[\s"]/.test(path) ? JSON.stringify(pattern) : pattern} ${NO_SECRET}`;
}

/** The secrets of each text. secretlint gets all of them in one call, since each call is slower than the last. */
export async function scan(files: { path: string; text: string }[]): Promise<Secret[][]> {
  if (files.every(({ text }) => text === '')) return files.map(() => []);
  const linted = await lint(files.map(({ text }) => text).join('\n'));
  let offset = 0;
  return files.map(({ path, text }) => {
    const from = offset;
    offset += text.length + 1;
    const own = secretsIn(text, SOURCE.test(path));
    const more = linted
      .filter(({ start }) => start >= from && start < offset)
      .map(({ start, end, kind }) => ({ start: start - from, end: Math.min(end - from, text.length), kind }));
    return [...own, ...more];
  });
}

/** A comment may not turn the scan off. secretlint's URL rules know few schemes, and mark the host with the password. */
const UNUSED_RULES = /filter-comments|basicauth|database-connection-string/;

async function lint(content: string): Promise<Secret[]> {
  const [{ lintSource }, preset] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
  ]);
  const rules = preset.rules
    .filter(({ meta }) => !UNUSED_RULES.test(meta.id))
    .map((rule) => ({ id: rule.meta.id, rule }));
  const { messages } = await lintSource({
    source: { content, filePath: 'version', contentType: 'text' },
    options: { config: { rules }, noPhysicFilePath: true },
  } as Parameters<typeof lintSource>[0]);
  return messages.map(({ range: [start, end], ruleId }) => ({
    start,
    end,
    kind: `a secret, by secretlint's rule "${ruleId.replace(/^.*-rule-/, '')}"`,
  }));
}
