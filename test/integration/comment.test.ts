import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { CART, CART_TESTS, cartRepo } from '../support/cart.ts';
import { mockGitHub } from '../support/github.ts';
import { repoAt, scratchDir } from '../support/repo.ts';

const HOSTILE = '``` <img src=x> @someone [a](https://evil.example) --> %0A::stop-commands::x';

/** The change breaks a test whose line is outside the diff. */
async function pullRequest(name = 'an empty cart') {
  const github = await mockGitHub();
  const repo = cartRepo({ 'cart.test.js': CART_TESTS.replace("'an empty cart'", JSON.stringify(name)) });
  const file = join(scratchDir(), 'review.json');
  const push = async (code: string, edit = (report: any) => report) => {
    repo.write({ 'cart.js': code });
    writeFileSync(
      file,
      JSON.stringify(edit((await repo.run('review', '--json', '--annotations', `${file}.txt`)).json)),
    );
  };
  const post = (token = 'workflow') =>
    repoAt(repo.root, { ...repo.env, ...github.env, GITHUB_TOKEN: token, GITHUB_SHA: 'abc' }).run(
      'comment',
      file,
      '--pull-request',
      '7',
      '--json',
    );
  await push(CART.broken);
  return { ...github, repo, file, push, post };
}

test.each(['workflow', 'personal'])(
  "with a %s token, one comment is kept, behind pages of others' and a planted mark",
  async (token) => {
    const { add, comments, state, push, post } = await pullRequest();
    add('<!-- proofhouse:review W10= -->\npass', 'stranger');
    for (let n = 0; n < 199; n++) add('Nice', 'another[bot]');
    expect((await post(token)).json).toEqual({ comment: 'created' });
    expect(comments[200].body).toContain('(<https://github.example/acme/shop/blob/abc/cart.test.js#L6>)');
    expect((await post(token)).json).toEqual({ comment: 'unchanged' });
    await push(CART.tidied, (report) => ({ ...report, verdict: 'inconclusive' }));
    await post(token);
    expect(comments[200].body).toMatch(/Not checked again: .*an empty cart/);
    await push(CART.tidied);
    expect((await post(token)).json).toEqual({ comment: 'updated' });
    expect(comments[200].body).toMatch(/Repaired:.*an empty cart/);
    await push(CART.broken);
    await post(token);
    expect(comments[200].body).not.toContain('Repaired');
    expect([comments.length, state.writes, comments[0].body]).toEqual([
      201,
      4,
      '<!-- proofhouse:review W10= -->\npass',
    ]);
  },
);

test('a read-only token is no failure, a short rate limit is waited out, and a clean review posts nothing', async () => {
  const { comments, state, push, post } = await pullRequest();
  expect(await post('read-only')).toMatchObject({ exit: 0, json: { comment: 'read-only' } });
  await push(CART.tidied);
  expect((await post()).json).toEqual({ comment: 'none' });
  await push(CART.broken);
  Object.assign(state, { limited: 1, retryAfter: '3600' });
  expect(await post()).toMatchObject({ exit: 3, stderr: expect.stringMatching(/rate limit[^]*Try again later/) });
  Object.assign(state, { limited: 2, retryAfter: '1' });
  expect([(await post()).json, comments.length]).toEqual([{ comment: 'created' }, 1]);
});

test("the change's text stays text, and any number of findings fits", async () => {
  const { comments, repo, file, push, post } = await pullRequest(HOSTILE);
  const annotations = repoAt('/', repo.env).read(`${file}.txt`);
  expect(annotations).toMatch(/^::error [^\n]*%250A::stop-commands[^\n]*\n$/);
  const many = (report: any) => ({
    ...report,
    findings: Array.from({ length: 300 }, (_, n) => ({
      ...report.findings[0],
      id: `broken-test-${n}`,
      file: `a>)${HOSTILE}.js`,
      after: 'x'.repeat(5000),
    })),
  });
  for (const [code, edit] of [[CART.broken], [CART.broken, many], [CART.tidied]] as [string, typeof many?][]) {
    await push(code, edit);
    expect((await post()).exit).toBe(0);
    const html = marked.parse(comments[0].body, { async: false });
    expect(html).toContain('someone');
    expect(html.replace(/<pre>[^]*?<\/pre>/g, '')).not.toMatch(/<img|@someone|href="(?!https:\/\/github\.example)/);
  }
});
