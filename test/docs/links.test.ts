import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, test } from 'vitest';
import { PAGES, pageText, tokensOf } from '../support/docs.ts';
import { CHECKOUT } from '../support/repo.ts';

/** As GitHub names them. */
const anchorsOf = (page: string) =>
  tokensOf(pageText(page))
    .filter(({ type }) => type === 'heading')
    .map(({ text }) =>
      text
        .toLowerCase()
        .replace(/[^\p{L}\p{N} _-]/gu, '')
        .replaceAll(' ', '-'),
    );

test.each(PAGES)('the links of %s lead somewhere', (page) => {
  const links = tokensOf(pageText(page)).flatMap(({ type, href, raw }) =>
    type === 'html' ? [...raw.matchAll(/(?:src|href)="([^"]+)"/g)].map((found) => found[1]) : (href ?? []),
  );
  const broken = links.filter((link) => {
    if (/^[a-z]+:/.test(link)) return false;
    const [path, anchor] = decodeURI(link).split('#');
    const target = path ? posix.join(posix.dirname(page), path) : page;
    return !existsSync(join(CHECKOUT, target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});
