import { Option, type Command } from 'commander';
import type { GenerateTestsOptions } from '../../commands/generate-tests.ts';
import type { Runner } from '../../config/sections/ledger.ts';
import { EXIT, respond } from '../respond.ts';

const RUNNERS: Runner[] = ['node', 'vitest', 'jest', 'pytest', 'go'];

export function register(program: Command): void {
  program
    .command('generate-tests')
    .description('write one test for each record, and bring the changelog up to date')
    .option('--exploits <DIR>', "the folder of records (default: the config's)")
    .option('--out <DIR>', "the folder to write to (default: the config's)")
    .addOption(new Option('--runner <NAME>', 'default: the one that the project uses').choices(RUNNERS))
    .action((options: GenerateTestsOptions, command: Command) =>
      respond(command, async (context) => {
        const { generateTests } = await import('../../commands/generate-tests.ts');
        const { generateTestsText } = await import('../../report/generate-tests.ts');
        const result = await generateTests({ ...options, ...context });
        return {
          json: result,
          text: generateTestsText(result),
          exit: result.problems.length > 0 ? EXIT.bad : EXIT.good,
        };
      }),
    );
}
