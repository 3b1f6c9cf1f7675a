import type { Command } from 'commander';
import type { InitOptions } from '../../commands/init.ts';
import { EXIT, respond } from '../respond.ts';

export function register(program: Command): void {
  program
    .command('init')
    .summary('write a first proofhouse.yaml for this project')
    .description('Writes a first proofhouse.yaml for this project, and shows your public key. Overwrites nothing.')
    .option('--skill', 'also install the attack-loop skill for Claude Code and Codex')
    .option('--ci', 'also write a GitHub workflow that runs the review and the gate')
    .option('--hook', 'also have Claude Code and Codex review their work when they stop')
    .option('--schema', 'also write the JSON Schemas of the config and of a record')
    .option('--no-laws', "draft no laws from an npm or Python package's exports, and so run none of its code")
    .action((options: InitOptions, command: Command) =>
      respond(command, async (context) => {
        const { init } = await import('../../commands/init.ts');
        const { initText } = await import('../../report/init.ts');
        const result = await init({ ...options, ...context });
        return { json: result, text: initText(result), exit: EXIT.good };
      }),
    );
}
