#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { UsageError } from '../core/errors.ts';
import { packageFile } from '../core/home.ts';
import { printError } from './respond.ts';

const NAMES =
  'loop submit attack probe replay generate-tests gate ledger measure gauge drill tournament ratify init doctor report mcp';

const { version } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as { version: string };
const program = new Command('proofhouse')
  .description('A referee for work done by coding agents. Nothing counts unless proofhouse ran it.')
  .version(version)
  .exitOverride()
  .configureOutput({ outputError() {} });

for (const name of NAMES.split(' ')) {
  try {
    const { register } = (await import(`./commands/${name}.ts`)) as { register: (program: Command) => void };
    register(program);
  } catch (error) {
    if (!String(error).includes('Module not found in bundle')) throw error;
  }
}

function addJsonFlag(parent: Command): void {
  for (const command of parent.commands) {
    command.option('--json', 'print one JSON object on stdout');
    addJsonFlag(command);
  }
}
addJsonFlag(program);

// A reader that stops early, such as `head`, is no failure.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) throw error;
  if (error.exitCode !== 0) {
    const message = error.code === 'commander.help' ? 'Name a command.' : error.message.replace(/^error: /, '');
    printError(new UsageError('usage', message, 'Add --help to see the usage.'), process.argv.includes('--json'));
  }
}
