import type { Command } from 'commander';
import type { GateOptions } from '../../commands/gate.ts';
import { EXIT, respond } from '../respond.ts';

const EXITS = { pass: EXIT.good, fail: EXIT.bad, error: EXIT.noVerdict } as const;

export function register(program: Command): void {
  program
    .command('gate')
    .description('replay every record, and check the ledger and policy against the base')
    .option('--base <REF>', 'the revision to be merged into (default: the default branch)')
    .option('--full', 'replay every record on its discovery version too, and play every tournament')
    .option('--shard <I/N>', 'do only part I of N, for a CI matrix')
    .option('--trust-changes <DIGEST>', 'count the changes to policy, and the events, that have this digest')
    .option('--junit <FILE>', 'write JUnit XML')
    .option('--sarif <FILE>', 'write SARIF 2.1.0')
    .option('--summary <FILE>', 'append a Markdown summary, as to $GITHUB_STEP_SUMMARY')
    .option('--annotations <FILE>', "write GitHub's annotations, for a job to print")
    .option('--code-quality <FILE>', "write GitLab's Code Quality report")
    .action((options: GateOptions, command: Command) =>
      respond(command, async (context) => {
        const { gate } = await import('../../commands/gate.ts');
        const { gateText } = await import('../../report/gate.ts');
        const result = await gate({ ...options, ...context });
        return { json: result, text: gateText(result), exit: EXITS[result.verdict] };
      }),
    );
}
