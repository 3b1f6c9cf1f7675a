import { isCancel, text } from '@clack/prompts';
import type { ContractOptions } from '../commands/loop-contract.ts';
import { UsageError } from '../core/errors.ts';

/** Asks on the terminal for whichever of the three required inputs is missing. */
export async function askContract({ work, rounds, stop }: ContractOptions): Promise<ContractOptions> {
  return {
    work: work?.trim() ? work : await ask('What is the work?', /\S/, 'Say what is to be done.'),
    rounds:
      rounds ??
      Number(await ask('How many rounds of attack, at most?', /^\s*[1-9]\d{0,8}\s*$/, 'Give a whole number above 0.')),
    stop: stop?.trim()
      ? stop
      : await ask('What must be true for the work to be done?', /\S/, 'Give the stop condition.'),
  };
}

async function ask(message: string, form: RegExp, complaint: string): Promise<string> {
  const answer = await text({
    message,
    output: process.stderr,
    validate: (value) => (form.test(value ?? '') ? undefined : complaint),
  });
  if (isCancel(answer)) throw new UsageError('cancelled', 'Cancelled. Nothing was started.');
  return String(answer);
}
