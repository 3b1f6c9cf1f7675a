// The reference pages against the product itself.
import { expect, test } from 'vitest';
import { configSchema, parseConfig } from '../../src/config/config.ts';
import * as library from '../../src/index.ts';
import { pageText, tokensOf } from '../support/docs.ts';
import { CHECKOUT, repoAt } from '../support/repo.ts';

const COMMON = ['--json', '--help', '--version'];
const flagsIn = (text) => [...new Set(text.match(/--[a-z][a-z-]*/g))].filter((flag) => !COMMON.includes(flag));

async function help(...command) {
  const { stdout: text } = await repoAt(CHECKOUT, {}).run(...command, '--help');
  const listed = text.split('\nCommands:\n')[1]?.match(/(?<=^ {2})[a-z-]+/gm) ?? [];
  return {
    flags: flagsIn(text.match(/^ {2}--\S+/gm)?.join(' ') ?? ''),
    commands: listed.filter((name) => name !== 'help'),
  };
}

test('commands.md names every command and flag of --help, and no other', async () => {
  const sections = pageText('docs/commands.md').split(/^## /m).slice(1);
  const documented = sections.filter((text) => /^[a-z-]+\n/.test(text)).map((text) => [text.split('\n')[0], text]);
  const pages = Object.fromEntries(documented);
  const { commands } = await help();
  expect(Object.keys(pages).toSorted()).toEqual(commands.toSorted());
  for (const name of commands) {
    const { flags, commands: below } = await help(name);
    for (const sub of below) expect(pages[name]).toContain(`${name} ${sub}`);
    const nested = await Promise.all(below.map((sub) => help(name, sub)));
    const all = [...flags, ...nested.flatMap((sub) => sub.flags)];
    expect(new Set(flagsIn(pages[name])), name).toEqual(new Set(all));
  }
});

test('commands.md names every export of the library', () => {
  const listed = pageText('docs/commands.md')
    .match(/The exports are [^.]*/)[0]
    .match(/(?<=`)\w+(?=`)/g);
  expect(new Set(listed)).toEqual(new Set(Object.keys(library)));
});

test('configuration.md has every key of the config, and its examples are sound', () => {
  const page = pageText('docs/configuration.md');
  expect(Object.keys(configSchema.shape).filter((key) => !page.includes(`\`${key}\``))).toEqual([]);
  const examples = tokensOf(page).filter(({ lang }) => lang === 'yaml');
  expect(examples.map(({ text }) => parseConfig(Buffer.from(text)).format)).toEqual([1, 1, 1, 1]);
});
