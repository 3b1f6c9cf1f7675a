// The command line as a function. It takes nothing from the process, so one process can run many commands.
import { CommanderError, type Command } from 'commander';
import { withEnvironment } from '../core/environment.ts';
import { UsageError } from '../core/errors.ts';
import { packageVersion } from '../core/home.ts';
import { register as attack } from './commands/attack.ts';
import { register as comment } from './commands/comment.ts';
import { register as doctor } from './commands/doctor.ts';
import { register as drill } from './commands/drill.ts';
import { register as gate } from './commands/gate.ts';
import { register as gauge } from './commands/gauge.ts';
import { register as generateTests } from './commands/generate-tests.ts';
import { register as hook } from './commands/hook.ts';
import { register as init } from './commands/init.ts';
import { register as ledger } from './commands/ledger.ts';
import { register as loop } from './commands/loop.ts';
import { register as mcp } from './commands/mcp.ts';
import { register as measure } from './commands/measure.ts';
import { register as probe } from './commands/probe.ts';
import { register as ratify } from './commands/ratify.ts';
import { register as replay } from './commands/replay.ts';
import { register as report } from './commands/report.ts';
import { register as review } from './commands/review.ts';
import { register as submit } from './commands/submit.ts';
import { register as tournament } from './commands/tournament.ts';
import { Program, type Invocation } from './invocation.ts';
import { EXIT, printError } from './respond.ts';

// In the order of --help. Each loads its job only when it runs, which keeps start-up short.
const COMMANDS = [
  review,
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
  hook,
  comment,
  mcp,
];

/** Runs one command line to its end, and gives its exit code. */
export function runCli(invocation: Invocation): Promise<number> {
  return invocation.env ? withEnvironment(invocation.env, () => parse(invocation)) : parse(invocation);
}

async function parse(invocation: Invocation): Promise<number> {
  const { argv, stdout, stderr } = invocation;
  const program = new Program('proofhouse', invocation)
    .description('A referee for work done by coding agents. Nothing counts unless proofhouse ran it.')
    .version(packageVersion())
    .exitOverride()
    .configureOutput({
      writeOut: (text) => stdout.write(text),
      writeErr: (text) => stderr.write(text),
      outputError() {},
    });
  for (const register of COMMANDS) register(program);
  addJsonFlag(program);

  try {
    await program.parseAsync(argv, { from: 'user' });
    return program.exit;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return 0;
    const message = error.code === 'commander.help' ? 'Name a command.' : error.message.replace(/^error: /, '');
    const usage = new UsageError('usage', message, 'Add --help to see the usage.');
    const exit = printError(invocation, usage, argv.includes('--json'));
    // To an agent, a hook's exit code 2 means that it may not stop.
    return argv[0] === 'hook' ? EXIT.bad : exit;
  }
}

function addJsonFlag(parent: Command): void {
  for (const command of parent.commands) {
    command.option('--json', 'print one JSON object on stdout');
    addJsonFlag(command);
  }
}
