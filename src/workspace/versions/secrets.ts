// What looks like a secret, and so may not travel with a record.

const SECRET_NAME =
  /(^|\/)(\.env(\.[^/]+)?|[^/]+\.env|\.envrc|\.netrc|\.pypirc|\.pgpass|\.htpasswd|\.git-credentials|id_(rsa|dsa|ecdsa|ed25519)|\.?(credentials|secrets?)(\.(json|ya?ml|toml|ini|txt))?|service[-_]?account[^/]*\.json|[^/]+\.(pem|key|p12|pfx|jks|keystore|kdbx|tfstate))$/i;
const TEMPLATE = /\.(example|sample|template|dist|defaults?)(\.env)?$/i;

const SECRET_TEXT: [string, RegExp][] = [
  ['a private key', /-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----/],
  ['an AWS access key', /\b(AKIA|ASIA)[0-9A-Z]{16}\b/],
  ['a GitHub or GitLab token', /\b(gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}|glpat-[\w-]{20,})/],
  ['a Slack token', /\bxox[abprs]-[\w-]{20,}/],
  ['an API key', /\b(sk-(ant-|proj-)[\w-]{20,}|sk-[A-Za-z0-9]{32,}|[sr]k_live_[A-Za-z0-9]{16,}|AIza[\w-]{35})/],
  ['an npm token', /\bnpm_[A-Za-z0-9]{36}\b|_authToken\s*=\s*[^\s$]{8,}/],
];

export function hasSecretName(path: string): boolean {
  return SECRET_NAME.test(path) && !TEMPLATE.test(path);
}

/** What kind of secret the content holds that `published` does not. */
export function secretIn(content: Buffer, published?: Buffer): string | undefined {
  const text = content.toString('latin1');
  const isNew = (pattern: RegExp): boolean =>
    [...text.matchAll(new RegExp(pattern, 'g'))].some(([found]) => !published?.includes(found));
  return SECRET_TEXT.find(([, pattern]) => isNew(pattern))?.[0];
}
