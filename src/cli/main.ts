#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { UsageError } from '../core/errors.ts';
import { packageVersion } from '../core/home.ts';
import { register as attack } from './commands/attack.ts';
import { register as doctor } from './commands/doctor.ts';
import { register as drill } from './commands/drill.ts';
import { register as gate } from './commands/gate.ts';
import { register as gauge } from './commands/gauge.ts';
import { register as generateTests } from './commands/generate-tests.ts';
import { register as init } from './commands/init.ts';
import { register as ledger } from './commands/ledger.ts';
import { register as loop } from './commands/loop.ts';
import { register as mcp } from './commands/mcp.ts';
import { register as measure } from './commands/measure.ts';
import { register as probe } from './commands/probe.ts';
import { register as ratify } from './commands/ratify.ts';
import { register as replay } from './commands/replay.ts';
import { register as report } from './commands/report.ts';
import { register as submit } from './commands/submit.ts';
import { register as tournament } from './commands/tournament.ts';
import { printError } from './respond.ts';

// In the order of --help. Each loads its job only when it runs, which keeps start-up short.
const COMMANDS = [
  loop,
  submit,
  attack,
  probe,
  replay,
  generateTests,
  gate,
  ledger,
  measure,
  gauge,
  drill,
  tournament,
  ratify,
  init,
  doctor,
  report,
  mcp,
];

const program = new Command('proofhouse')
  .description('A referee for work done by coding agents. Nothing counts unless proofhouse ran it.')
  .version(packageVersion())
  .exitOverride()
  .configureOutput({ outputError() {} });

for (const register of COMMANDS) register(program);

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
