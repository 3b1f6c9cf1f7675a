import type { Command } from 'commander';
import { MachineError } from '../../core/errors.ts';
import { respond } from '../respond.ts';

export function register(program: Command): void {
  program
    .command('mcp')
    .description('serve the loop to an MCP client over stdio')
    .action((_options, command: Command) =>
      respond(command, () => Promise.reject(new MachineError('not-built', 'The MCP server is not built yet.'))),
    );
}
