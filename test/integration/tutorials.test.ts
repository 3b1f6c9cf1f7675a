// Runs every ```sh block of the README and the tutorials, in one shell for each page.
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { PAGES, pageText, scriptOf } from '../support/docs.ts';
import { npmEnv } from '../support/npm.ts';
import { CHECKOUT, CLI, scratchDir, start } from '../support/repo.ts';

async function follow(markdown: string) {
  const base = scratchDir();
  for (const dir of ['bin', 'work', 'tmp']) mkdirSync(join(base, dir));
  symlinkSync(CLI, join(base, 'bin/proofhouse'));
  const { commands, script } = scriptOf(markdown);
  writeFileSync(join(base, 'page.sh'), script);
  const env = {
    ...npmEnv(base),
    PATH: [join(base, 'bin'), process.env.PATH].join(delimiter),
    TMPDIR: join(base, 'tmp'),
    PROOFHOUSE_CHECKOUT: CHECKOUT.replace(/\/$/, ''),
  };
  const { exit, stdout } = await start(['bash', join(base, 'page.sh')], join(base, 'work'), env).done;
  return { commands, exit, stdout };
}

test.each(PAGES.filter((page) => /^(README|docs\/tutorial-.*)\.md$/.test(page)))('%s can be followed', async (page) => {
  const { commands, exit, stdout } = await follow(pageText(page));
  expect(exit, stdout).toBe(0);
  expect(commands).toBeGreaterThan(0);
});

test.each([
  ['cat > a <<EOF\nb\nEOF\ngrep -q c \\\n  a # exits 1\nname=a\n```\n\n```sh\ntest -f "$name"', 0],
  ['true\n```\n\n```console\nfalse', 0],
  ['false && true\ntrue', 1],
  ['false | cat', 1],
  ['true # exits 1', 1],
  ['sh -c "exit 2" # exits 1', 1],
])('a page with %j exits %i', async (block, exit) => {
  expect(await follow(`\`\`\`sh\n${block}\n\`\`\`\n`)).toMatchObject({ exit });
});
