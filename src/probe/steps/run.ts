import { variablesOf } from '../../config/sections/runtime.ts';
import { MachineError } from '../../core/errors.ts';
import { shellWord } from '../../core/text.ts';
import { describeOutput, describeText, missingCommand } from '../../sandbox/describe-output.ts';
import type { BoxSession } from '../../sandbox/session.ts';
import { expectedFiles, runChecks } from '../expect.ts';
import { bytesOf, type RunStep } from '../schema.ts';
import { DEFAULT_SECONDS, judge, type Scene, type StepResult } from './scene.ts';

export async function run({ session, isOnBase }: Scene, step: RunStep): Promise<StepResult> {
  const seconds = step.timeout ?? DEFAULT_SECONDS;
  const stdin = step.stdin === undefined ? undefined : bytesOf(step.stdin);
  const began = performance.now();
  const output = await session.run(
    { command: step.run, cwd: step.cwd, env: variablesOf(step.env), stdin, isOnBase },
    seconds * 1000,
  );
  const ms = performance.now() - began;
  const files = new Map<string, string | undefined>();
  for (const { path } of output.stopped ? [] : expectedFiles(step.expect))
    files.set(path, await readFile(session, path, isOnBase));
  const shown = [...files].map(([path, text]) =>
    text === undefined ? `file ${path}: (missing)` : describeText(`file ${path}`, text),
  );
  const judged = judge(runChecks(step, output, files), output, seconds, !step.expect);
  const missing = judged.failed || output.exit === 127 ? missingCommand(step.run, output, session.root) : undefined;
  // A step may well expect 127 of a program under test that runs other commands.
  const isOwn = missing && (judged.failed !== undefined || step.run.trim().split(/\s/)[0] === missing.name);
  return {
    label: `$ ${step.run.trim()}`,
    ...judged,
    ...(isOwn && { failed: judged.failed ?? `${missing.name} is found`, cause: missing.cause }),
    observed: [describeOutput(output), ...shown].join('\n'),
    exit: output.exit,
    stdout: output.stdout,
    stderr: output.stderr,
    other: shown.join('\n'),
    ms,
  };
}

async function readFile(session: BoxSession, path: string, isOnBase?: boolean): Promise<string | undefined> {
  const file = shellWord(path.startsWith('/') ? path : `./${path}`);
  const command = `test -e ${file} || exit 9; test ! -f ${file} || command -p cat ${file}`;
  const { exit, stdout, stderr, stopped } = await session.run({ command, isOnBase }, DEFAULT_SECONDS * 1000);
  if (exit !== 0 && exit !== 9)
    throw new MachineError('unreadable-file', `Cannot read ${path}: ${stopped ? 'it is too large' : stderr.trim()}.`);
  return exit === 0 ? stdout : undefined;
}
