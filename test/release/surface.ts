// What a program can rely on, as lines of text, found by running the built product.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { onTestFinished } from 'vitest';
import { BUGGY, decide, digitsRepo, EMPTY, loopArgs, SMOKE } from '../support/digits.ts';
import { result, submits, withFakeClaude } from '../support/fake-claude.ts';
import { CHECKOUT, CLI, makeRepo, type Repo } from '../support/repo.ts';

/** A line of a release's list that is not among today's. */
export function lostSince(release: string, list: string, today: string[]) {
  const promised = readFileSync(join(CHECKOUT, `test/fixtures/release-${release}/${list}.txt`), 'utf8');
  const kept = new Set(today);
  return promised
    .trimEnd()
    .split('\n')
    .filter((line) => !kept.has(line));
}

/** Each command, alias, argument, flag and choice in `--help`. An argument's name may change, so only its form counts. */
export async function commandLines(repo: Repo, path: string[] = []): Promise<string[]> {
  const { stdout } = await repo.run(...path, '--help');
  const entries = (title: string) =>
    (new RegExp(`^${title}:\\n(.*?)(\\n\\n|$(?!\\n))`, 'ms').exec(stdout)?.[1] ?? '')
      .split(/\n(?= {2}\S)/)
      .filter(Boolean)
      .map((entry) => entry.trim().replace(/\n +/g, '  '));
  const form = (text: string) => text.replace(/(?<=[<[])[^>\]]*?(?=(\.\.\.)?[>\]])/g, 'x');
  const name = ['proofhouse', ...path].join(' ');
  const lines = entries('Options').flatMap((entry) => {
    const flag = `${name} ${form(entry.split('  ')[0]!)}`;
    const choices = /\(choices:(.*?)(\)|default:)/.exec(entry)?.[1]?.match(/(?<=")[\w-]+(?=")/g) ?? [];
    return [flag, ...choices.map((choice) => `${flag} = ${choice}`)];
  });
  for (const entry of entries('Commands')) {
    const [names = '', ...rest] = entry.split('  ')[0]!.replace(' [options]', '').split(' ');
    lines.push(...names.split('|').map((alias) => form([name, alias, ...rest].join(' '))));
    if (names !== 'help') lines.push(...(await commandLines(repo, [...path, names.split('|')[0]!])));
  }
  return lines;
}

/** Types exist only in the source, where the type check shows that each name resolves. */
export async function exportLines() {
  const values = Object.entries(await import(join(CHECKOUT, 'dist/index.js')));
  const source = readFileSync(join(CHECKOUT, 'src/index.ts'), 'utf8');
  const types = [...source.matchAll(/^export (type )?\{([^}]*)\}/gm)].flatMap(([, onlyTypes, names]) =>
    names!.split(',').filter((name) => name.trim() && (onlyTypes || /^\s*type /.test(name))),
  );
  return [
    ...values.map(([name, value]) => `${typeof value} ${name}`),
    ...types.map((name) => `type ${name.trim().split(' ').at(-1)}`),
  ];
}

/** The fields and choices of a JSON Schema. A field that may be left out has a line that says so. */
function schemaLines(schema: any, path: string): string[] {
  if (typeof schema !== 'object') return [];
  const choices = schema.enum ?? ('const' in schema ? [schema.const] : []);
  return [
    path,
    ...[schema.type ?? []].flat().map((type) => `${path}: ${type}`),
    ...choices.map((choice) => `${path} = ${choice}`),
    ...[schema.anyOf ?? [], schema.oneOf ?? [], schema.allOf ?? []].flat().flatMap((one) => schemaLines(one, path)),
    ...schemaLines(schema.items, `${path}[]`),
    ...Object.entries(schema.properties ?? {}).flatMap(([name, field]) => [
      ...schemaLines(field, `${path}.${name}`),
      ...(schema.required?.includes(name) ? [] : [`${path}.${name} is optional`]),
    ]),
  ];
}

/** The tools of `proofhouse mcp`. */
export async function serverToolLines() {
  const { root, env } = makeRepo();
  const client = new Client({ name: 'test', version: '1' });
  onTestFinished(() => client.close());
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], cwd: root, env }));
  return (await client.listTools()).tools.flatMap(({ name, inputSchema }) => schemaLines(inputSchema, name));
}

/** The tools that each role is given during its turn. */
export async function turnToolLines() {
  const turns = Object.entries(REPLIES);
  const script = turns.map(([, args]) => [{ list: true as const }, submits(args), result()]);
  const { run, heard } = withFakeClaude(digitsRepo({ 'digits.sh': BUGGY }), ...script);
  await run(...loopArgs(), '--agent', 'claude');
  const lists = heard.filter((answer) => answer.tools);
  return turns.flatMap(([role], at) =>
    lists[at].tools.flatMap(({ name, inputSchema }) => schemaLines(inputSchema, `${role} ${name}`)),
  );
}

const REPLIES = {
  build: { summary: 'Built' },
  attack: { attacks: [SMOKE, EMPTY], gaps: [] },
  judge: decide('fix'),
  repair: { blocked: { needs: 'decision', reason: 'Ask the owner' } },
};
