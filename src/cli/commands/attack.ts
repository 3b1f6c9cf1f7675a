import type { Command } from 'commander';
import type { AttackOptions } from '../../commands/attack.ts';
import { positiveNumber, positiveWholeNumber, wholeNumber } from '../numbers.ts';
import { EXIT, respond } from '../respond.ts';

const EXITS = { held: EXIT.good, broke: EXIT.bad, unfinished: EXIT.noVerdict } as const;

export function register(program: Command): void {
  program
    .command('attack')
    .description('attack the rules that have a law or a command, with no build and no repair')
    .option('--seconds <N>', 'how long to search, for all rules together (default: 10)', positiveNumber)
    .option('--tries <N>', 'a budget for each rule in place of seconds, which repeats exactly', positiveWholeNumber)
    .option('--seed <N>', 'the seed of the search (default: 1)', wholeNumber)
    .option('--record', 'keep each finding as an exploit')
    .option('--attacker <NAME>', 'an agent in place of the search, such as claude or cmd:COMMAND')
    .action((options: AttackOptions, command: Command) =>
      respond(command, async (context) => {
        const { attack } = await import('../../commands/attack.ts');
        const { attackText } = await import('../../report/attack.ts');
        const result = await attack({ ...options, ...context });
        return { json: result, text: attackText(result), exit: EXITS[result.verdict] };
      }),
    );
}
