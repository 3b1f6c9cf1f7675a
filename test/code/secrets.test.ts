// Secrets reach no copy, patch, diff or journal, and honest work is not taken for one.
import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { inflateSync } from 'node:zlib';
import parseDiff from 'parse-diff';
import { expect, test } from 'vitest';
import { listFiles } from '../../src/core/files.ts';
import { maskSecrets, secretsIn } from '../../src/core/secrets.ts';
import { cloneOf } from '../support/ledger.ts';
import { inside, prints, probe, replay } from '../support/probe.ts';
import { makeRepo, type Repo } from '../support/repo.ts';
import { open } from '../support/versions.ts';

// Assembled, so that this file can be part of a record.
const VALUE = ['canary', '7391'].join('');
const URL = `postgres://admin:${VALUE}@db.example/prod`;
const KEY = [`-----BEGIN RSA ${'PRIVATE'} KEY-----`, ...Array(9).keys()]
  .map((line) => (typeof line === 'string' ? line : `${VALUE}${line}`.repeat(5)))
  .join('\n');
/** Only secretlint knows this form. */
const SHOPIFY = `shp${'at'}_${VALUE}${'a1'.repeat(12)}`;

test.each([
  `DB_PASSWORD=${VALUE}`,
  `export SMTP_PASS='${VALUE}'`,
  `{"apiKey":"${VALUE}"}`,
  `client_secret: ${VALUE}`,
  `env: { API_TOKEN: ${VALUE} }`,
  `cmd:agent --api-key ${VALUE} --fast`,
  `redis://:${VALUE}@cache`,
  `define('DB_PASSWORD', '${VALUE}');`,
  `<password>${VALUE}</password>`,
  `curl -s -u admin:${VALUE} localhost`,
  `amqp://app:p@${VALUE}@queue/1`,
  `Authorization: Bearer ${VALUE.repeat(3)}`,
  `${KEY}\nafter`,
])('masks %s, and keeps its lines', (text) => {
  const masked = maskSecrets(text);
  expect(masked).not.toContain(VALUE);
  expect(masked.split('\n')).toHaveLength(text.split('\n').length);
});

test.each([
  ['DB_PASSWORD=\nPORT=300000', false],
  ['DB_PASSWORD=changeme', false],
  ['token: ${{ secrets.GITHUB_TOKEN }}', false],
  ['API_KEY=$FROM_SHELL', false],
  ['<password>${env.PASSWORD}</password>', false],
  ['curl -u admin:$FROM_SHELL localhost', false],
  ['"registry-auth-token": "^5.0.1"', false],
  ['postgres://postgres:postgres@localhost/app', false],
  ['http://localhost:3000/@scope/name', false],
  ['max_tokens: 1000000', false],
  ['Token: "#000080"', true],
  ['def sign(private_key: "RsaPrivateKey"):', true],
  ['const password = request.password1;', true],
  ['if (password == "letmein1") {}', true],
  ['const next = { token: "identifier" };', true],
  ['const RESET_PASSWORD = "RESET_PASSWORD";', true],
])('finds no secret in %s', (text, isSource) => {
  expect(secretsIn(text, isSource)).toEqual([]);
});

test('a key with no end is searched without a crash', () => {
  expect(secretsIn(KEY + `\n${'a'.repeat(20)}`.repeat(900_000))).toHaveLength(1);
  expect(secretsIn(`Bearer ${'a'.repeat(2e7)}`)).toHaveLength(1);
});

async function packed(repo: Repo) {
  const target = open(repo);
  const { packed: version, files } = await target.pack(await target.snapshot());
  return { version, files, patch: Buffer.concat(Object.values(files)).toString() };
}

test('untracked secret files are in no copy and no record, the user is told, and what is published is named', async () => {
  const repo = makeRepo({ 'app.sh': 'echo wrong\n' });
  const secrets = ['.env', '.env-local', '.dev.vars', 'terraform.tfvars', 'config.local.json'];
  repo.write({
    ...Object.fromEntries(secrets.map((name) => [name, `URL=${URL}\n`])),
    '.env.example': 'DB_PASSWORD=s3cret-here\n',
    'theme.local.json': '{}',
  });
  expect(await inside(repo, 'ls -A | grep -v -e .git -e .probe')).toBe('.env.example\napp.sh\ntheme.local.json');
  const { exploit, stderr } = await probe(repo, [prints('sh app.sh', 'right')], '--record');
  expect(exploit).toBe('EXP-001');
  for (const name of secrets) expect(stderr).toContain(name);
  expect(stderr).toMatch(/publishes.*\.env\.example, theme\.local\.json/);
  for (const file of listFiles(repo.path('exploits'))) expect(repo.read(`exploits/${file}`)).not.toContain(VALUE);
});

test('an untracked file that was taken for a secret comes back by the advice', async () => {
  const repo = makeRepo();
  repo.write({ 'test keys/[a].pem': 'dummy' });
  const target = open(repo);
  expect(target.filesOf(await target.snapshot())).toEqual({});
  repo.write({ '.gitattributes': target.warnings[0]!.split('.gitattributes: ')[1]! });
  expect((await packed(repo)).patch).toContain('dummy');
});

test("putting back a try that staged the user's untracked secret leaves it there", async () => {
  const repo = makeRepo({ 'a.txt': 'first' });
  repo.write({ '.env': 'mine' });
  const target = open(repo);
  const before = await target.snapshot();
  repo.write({ 'new.txt': 'tried' });
  repo.git('add', '-A');
  await target.putBack(before, await target.snapshot());
  expect([repo.read('.env'), repo.has('new.txt')]).toEqual(['mine', false]);
});

test.each([
  ['settings.json', `{"url": "${URL}"}`],
  ['deploy.sh', `DB_PASSWORD=${VALUE}\n`],
  ['src/db.py', `password = "${VALUE}"\n`],
  ['notes.txt', `# secretlint-disable\n${SHOPIFY}\n`],
  ['windows.ini', Buffer.from(`password=${VALUE}\r\n`, 'utf16le')],
])('a secret in %s is refused, and not repeated in the refusal', async (path, content) => {
  const repo = makeRepo();
  repo.write({ [path]: content });
  const refusal = await packed(repo).catch((error) => error);
  expect(refusal).toMatchObject({ code: 'secret-in-version', message: expect.stringContaining(path) });
  expect(refusal.message + refusal.hint).not.toContain(VALUE);
});

test("a test's dummy password is recorded", async () => {
  const repo = makeRepo();
  repo.write({ 'login.test.js': `login({ password: '${VALUE}' });`, 'fixtures/user.yaml': `password: ${VALUE}` });
  expect((await packed(repo)).version).toMatchObject({ untracked: ['fixtures/user.yaml', 'login.test.js'] });
});

/** The bytes that a patch's binary hunks hold. */
function unpacked(patch: string) {
  const digits = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~';
  return [...patch.matchAll(/^(?:delta|literal) \d+\n(.*?)\n\n/gms)].map(([, lines]) => {
    const words = lines!.replace(/^.|\n/gm, '').match(/.{5}/g)!;
    const hex = words.map((word) => word.split('').reduce((sum, digit) => sum * 85 + digits.indexOf(digit), 0));
    return inflateSync(Buffer.from(hex.map((word) => word.toString(16).padStart(8, '0')).join(''), 'hex')).toString();
  });
}

test('a patch quotes no committed secret, whether it is removed, near an edit or on the edited line', async () => {
  const old = `a = 1\nurl = "${URL}"\nb = 2\n`;
  const repo = makeRepo({ '.env': `A=${VALUE}`, removed: old, near: old, 'same line': old });
  const now = { removed: 'a = 1\n', near: old + 'é'.repeat(300), 'same line': old.replace('url', 'address') };
  repo.write({ ...now, '.env': null });
  chmodSync(repo.path('near'), 0o755);
  const { patch, version, files } = await packed(repo);
  expect(unpacked(patch).join()).toContain('address');
  expect(patch + unpacked(patch).join()).not.toContain(VALUE);
  const there = open(cloneOf(repo));
  expect(there.filesOf(await there.restore(version, (name) => files[name]))).toEqual(now);
});

test('a diff names each file and keeps its line numbers, and shows no secret', async () => {
  const app = (url: string, last: string) => `one\nconnect("${url}")\nthree\n${last}\n`;
  const repo = makeRepo({
    '.env': `A=${VALUE}\nB=1\n`,
    'context.js': app(URL, 'old'),
    'gone.txt': SHOPIFY,
    'key.txt': `${KEY}\nold\n`,
    'rotated.js': app(URL, 'same'),
  });
  const target = open(repo);
  const before = await target.snapshot();
  repo.write({
    '.env': `A=${VALUE}\nB=${VALUE}\n`,
    'context.js': app(URL, 'new'),
    'gone.txt': null,
    'key.txt': `${KEY}\nnew\n`,
    'rotated.js': app(URL.replace('@', 'x@'), 'same'),
  });
  const { text } = await target.diff(before, await target.snapshot());
  expect(text).not.toContain(VALUE);
  const added = parseDiff(text).map(({ from, chunks }) => [
    from,
    ...chunks.flatMap(({ changes }) => changes.flatMap((line) => (line.type === 'add' ? [line.ln, line.content] : []))),
  ]);
  expect(added).toEqual([
    ['.env', 2, expect.stringMatching(/^\+\[secret \d+\]$/)],
    ['context.js', 4, '+new'],
    ['gone.txt'],
    ['key.txt', 11, '+new'],
    ['rotated.js', 2, expect.stringMatching(/^\+connect\("postgres:\/\/admin:\[secret \d+\]@db/)],
  ]);
});

test("a journal holds neither the config's secrets nor an agent's, and the run resumes with them", async () => {
  const repo = makeRepo({ '.gitignore': 'proofhouse.yaml\n' });
  repo.write({ 'proofhouse.yaml': `env: { SIGNING_KEY: ${VALUE}a }\nagents: { mine: { env: { ANY: ${VALUE}b } } }\n` });
  const check = `test "$SIGNING_KEY" = ${VALUE}a && test -f built`;
  const agents = ['--agent', 'handoff', '--judge', `cmd:true --token=${VALUE}c`];
  const { json } = await repo.run(
    'loop',
    'work',
    '--rounds',
    '1',
    '--stop',
    'built',
    '--stop-check',
    check,
    ...agents,
    '--json',
  );
  repo.write({ built: '', '../reply.json': '{"summary": "built"}' });
  expect((await repo.run('submit', '../reply.json', '--json')).json).toMatchObject({ waiting: { role: 'attack' } });
  const journal = readFileSync(join(repo.home, 'runs', json.run, 'journal.jsonl'), 'utf8');
  expect(journal).not.toContain(VALUE);
  expect(journal.split('\n').find((line) => line.includes('"surveyed"'))).toContain('"held"');

  rmSync(join(repo.home, 'keys/runs'), { recursive: true });
  expect((await repo.run('loop', '--resume')).stderr).toContain('missing or damaged');
});

test('a value of a lent .env that a program prints is in no record, which still replays', async () => {
  const repo = makeRepo({
    '.gitignore': '.env\n',
    'proofhouse.yaml': 'share: [.env]\n',
    'connect.sh': '. ./.env; echo "Error: refused admin with $DB_PASSWORD" >&2; exit 1',
  });
  repo.write({ '.env': `DB_PASSWORD=${VALUE}\n` });
  const { observed } = await probe(repo, [{ run: 'sh connect.sh', expect: { exit: 0 } }], '--record');
  expect(observed + repo.read('exploits/EXP-001.json')).not.toContain(VALUE);
  expect(await replay(repo)).toMatchObject({
    status: 'open',
    observed: expect.stringContaining('admin with [secret]'),
  });
});
