import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { makeRepo } from '../support/repo.ts';
import { titlesFound } from './project.ts';

async function drafted(source: string) {
  const repo = makeRepo({ 'package.json': '{ "name": "kit", "main": "index.js" }', 'index.js': source });
  const { json } = await repo.run('init', '--json');
  return { repo, next: json.next, rules: Object.keys(parse(repo.read('proofhouse.yaml')).rules ?? {}) };
}

test('drafted laws hold for a correct package, which may refuse input and have aliases', async () => {
  const { repo, rules } = await drafted(`
    exports.encode = (text) => Buffer.from(text).toString('hex');
    exports.decode = (text) => {
      if (!/^([0-9a-f]{2})*$/.test(text)) throw new TypeError('That is not hex.');
      return Buffer.from(text, 'hex').toString();
    };
    exports.stringify = exports.encode;
    exports.parse = exports.decode;`);
  expect(rules).toEqual(['encode-then-decode', 'encode-fails-cleanly', 'decode-fails-cleanly']);
  expect(await titlesFound(repo, 500)).toEqual([]);
});

test('drafted laws find an internal error and a changed argument', async () => {
  const { repo } = await drafted(`
    exports.longest = (words) => (words.length > 3 ? words.sort() : words)[0].length;`);
  expect(await titlesFound(repo, 1500)).toEqual([
    'longestFailsCleanly([]) throws',
    expect.stringMatching(/^longestKeepsArguments\(\[('\w*'(, )?){4}\]\) throws$/),
  ]);
});

test('a package that does not load gets no laws, and the reason', async () => {
  const { next, rules } = await drafted("throw new Error('No licence key.');");
  expect([rules, next]).toEqual([[], expect.arrayContaining([expect.stringContaining('No licence key.')])]);
});
