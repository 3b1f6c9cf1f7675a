import type { Command } from 'commander';
import type { ReportOptions } from '../../commands/report.ts';
import { EXIT, respond } from '../respond.ts';

export function register(program: Command): void {
  program
    .command('report')
    .summary('write a loop or a review as one HTML page, and as Markdown for a pull request')
    .description(
      'Writes a loop or a review, the ledger and the gauges as one HTML page, and as Markdown for a pull request.',
    )
    .argument('[run]', 'the run (default: the latest loop or review in this tree)')
    .option('--out <dir>', "the folder for both files (default: the run's own, outside the repository)")
    .option('--html <file>', 'write the page to this file')
    .option('--markdown <file>', 'write the Markdown to this file')
    .option('--no-replay', 'list the records without running them')
    .action((run: string | undefined, options: ReportOptions, command: Command) =>
      respond(command, async (context) => {
        const { report } = await import('../../commands/report.ts');
        const { reportText } = await import('../../report/report.ts');
        const result = await report({ ...options, run, ...context });
        return {
          json: result,
          text: reportText({ ...result, outcome: result.verdict ?? result.outcome }),
          exit: EXIT.good,
        };
      }),
    );
}
