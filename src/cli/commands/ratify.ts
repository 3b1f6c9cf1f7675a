import type { Command } from 'commander';
import type { RatifyOptions } from '../../commands/ratify.ts';
import { EXIT, respond } from '../respond.ts';

export function register(program: Command): void {
  program
    .command('ratify')
    .description('replay the ledger against a kernel and, if it passes, sign your vote for that text')
    .requiredOption('--kernel <FILE>', 'the kernel to vote for')
    .action((options: RatifyOptions, command: Command) =>
      respond(command, async (context) => {
        const { ratify } = await import('../../commands/ratify.ts');
        const { ratifyText } = await import('../../report/ratify.ts');
        const result = await ratify({ ...options, ...context });
        return { json: result, text: ratifyText(result), exit: result.verdict === 'pass' ? EXIT.good : EXIT.bad };
      }),
    );
}
