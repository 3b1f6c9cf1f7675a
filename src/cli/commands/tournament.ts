import type { Command } from 'commander';
import type { TournamentOptions } from '../../commands/tournament.ts';
import { wholeNumber } from '../numbers.ts';
import { EXIT, respond } from '../respond.ts';

const EXITS = { held: EXIT.good, broke: EXIT.bad, unfinished: EXIT.noVerdict } as const;

export function register(program: Command): void {
  program
    .command('tournament')
    .alias('run')
    .description('search a kernel for legal moves that reach an objective')
    .requiredOption('--config <FILE>', 'the tournament')
    .option('--kernel <FILE>', "the kernel (default: the tournament's own, else the config's)")
    .option('--no-record', 'leave the ledger as it is')
    .option('--no-symmetry', 'search interchangeable actors one by one')
    .option('--seed <N>', 'for random play past the budget (default: 1)', wholeNumber)
    .option('--attacker <AGENT>', 'an agent that proposes transcripts, in place of the search')
    .option('--moves <FILE>', 'one transcript to play, in place of the search')
    .action((options: TournamentOptions, command: Command) =>
      respond(command, async (context) => {
        const { tournament } = await import('../../commands/tournament.ts');
        const { tournamentText } = await import('../../report/tournament.ts');
        const result = await tournament({ ...options, ...context });
        return { json: result, text: tournamentText(result), exit: EXITS[result.verdict] };
      }),
    );
}
