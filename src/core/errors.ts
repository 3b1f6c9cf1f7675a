import type { ErrorCode } from './error-codes.ts';

/** A failure that is no verdict on the target. The message says what and where; `hint` says what to do next. */
export abstract class ProofhouseError extends Error {
  readonly code: ErrorCode;
  readonly hint: string | undefined;

  constructor(code: ErrorCode, message: string, hint?: string) {
    super(message);
    this.code = code;
    this.hint = hint;
  }
}

/** The user's mistake: bad usage or input. Nothing was changed. */
export class UsageError extends ProofhouseError {
  override readonly name: string = 'UsageError';
}

/** The machine's failure: a missing program, a full disk, a sandbox that does not start. */
export class MachineError extends ProofhouseError {
  override readonly name: string = 'MachineError';
}

/** Any thrown value as text for a person, with its hint. */
export function explain(error: unknown): string {
  if (error instanceof ProofhouseError && error.hint) return `${error.message}\n${error.hint}`;
  return error instanceof Error ? error.message : String(error);
}

/** The code of a failed system call, such as `ENOENT`. */
export function systemCode(error: unknown): string | undefined {
  return error instanceof Error && 'errno' in error && 'code' in error ? String(error.code) : undefined;
}

/** `undefined` where the user's file is at fault. Whoever needs that file reports it. */
export function unlessMistaken<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

/** The result of the work or, where the user's file is at fault, what `result` makes of that. */
export async function orOnMistake<T>(work: () => Promise<T> | T, result: (error: UsageError) => T): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof UsageError) return result(error);
    throw error;
  }
}
