// The reference pages against the product itself.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { configSchema, parseConfig } from '../../src/config/config.ts';
import * as library from '../../src/index.ts';
import { pageText, tokensOf } from '../support/docs.ts';
import { CLI } from '../support/repo.ts';

const COMMON = ['--json', '--help', '--version'];
const flagsIn = (text) => [...new Set(text.match(/--[a-z][a-z-]*/g))].filter((flag) => !COMMON.includes(flag));

function help(...command) {
  const text = execFileSync(process.execPath, [CLI, ...command, '--help'], { encoding: 'utf8' });
  const listed = text.split('\nCommands:\n')[1]?.match(/(?<=^ {2})[a-z-]+/gm) ?? [];
  return {
    flags: flagsIn(text.match(/^ {2}--\S+/gm)?.join(' ') ?? ''),
    commands: listed.filter((name) => name !== 'help'),
  };
}

test('commands.md names every command and flag of --help, and no other', () => {
  const sections = pageText('docs/commands.md').split(/^## /m).slice(1);
  const documented = sections.filter((text) => /^[a-z-]+\n/.test(text)).map((text) => [text.split('\n')[0], text]);
  const pages = Object.fromEntries(documented);
  const { commands } = help();
  expect(Object.keys(pages).toSorted()).toEqual(commands.toSorted());
  for (const name of commands) {
    const { flags, commands: below } = help(name);
    for (const sub of below) expect(pages[name]).toContain(`${name} ${sub}`);
    const all = [...flags, ...below.flatMap((sub) => help(name, sub).flags)];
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
