export type { Context, Progress } from './core/context.ts';
export { MachineError, UsageError } from './core/errors.ts';
