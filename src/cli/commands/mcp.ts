import type { Command } from 'commander';
import { EXIT, respond } from '../respond.ts';

export function register(program: Command): void {
  program
    .command('mcp')
    .description('serve the loop to an MCP client over stdio')
    .action((_flags, command: Command) =>
      respond(command, async (context) => {
        await (await import('../../commands/mcp.ts')).mcp(context);
        return { json: {}, text: '', exit: EXIT.good };
      }),
    );
}
