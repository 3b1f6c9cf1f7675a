// What a command did, in words.
import { isAbsolute } from 'node:path';
import { clip, indent, oneLine } from '../core/text.ts';
import type { Output } from './session.ts';

const SHOWN_CHARACTERS = 3000;

export function describeText(name: string, text: string): string {
  if (text === '') return `${name}: (empty)`;
  const shown = clip(text, SHOWN_CHARACTERS).replace(/\n$/, '');
  return /^\S(.*\S)?$/.test(shown) ? `${name}: ${shown}` : `${name}:\n${indent(shown)}`;
}

export function describeOutput({ exit, stdout, stderr, stopped }: Output): string {
  const ending = {
    timeout: 'it ran out of time',
    output: 'it passed the limit on output',
    none: exit === null ? 'still running' : `exit ${exit}`,
  };
  const streams = [
    describeText('stdout', stdout),
    ...(stderr === '' && exit === 0 ? [] : [describeText('stderr', stderr)]),
  ];
  return [ending[stopped ?? 'none'], ...streams].join('\n');
}

const CAUSE_LINES = 6;
const SAYS_WHY = /\berr(or)?\b|ERR_|\bfail|not found|cannot|could not|no matching|denied|refused|ENOTFOUND|EAI_AGAIN/i;
const NOISE = /\bwarn(ing)?\b|complete log of this run|^\s+at |^\W*npm error\W*$/i;

/** The few lines of an installer's output that say why it failed. */
export function causeOf(output: Output): string {
  const lines = [...new Set(`${output.stdout}\n${output.stderr}`.split('\n').map((line) => line.trimEnd()))].filter(
    Boolean,
  );
  const telling = lines.filter((line) => SAYS_WHY.test(line) && !NOISE.test(line));
  const shown = telling.length > 0 ? telling : lines;
  // npm gives the cause first, and pip last.
  const few =
    shown.length > CAUSE_LINES ? [...shown.slice(0, CAUSE_LINES / 2), ...shown.slice(-CAUSE_LINES / 2)] : shown;
  return [describeOutput(output).split('\n')[0], ...few.map((line) => `  ${oneLine(line, 300)}`)].join('\n');
}

/** As dash, bash, env and pyenv say it. */
const NOT_FOUND =
  /^(?:\S*sh: (?:line )?(?:\d+: )?(?:exec: )?|\S*env: |pyenv: |\S+: (?:line )?\d+: )['‘]?([^\n:]{1,300}?)['’]?: (?:(?:command )?not found|No such file or directory)$/m;

/** The command that the shell could not find, if that is why this one failed. `no-file` is a path inside the copy. */
export function missingCommand(
  command: string,
  output: Output,
  root?: string,
): { name: string; cause: 'no-command' | 'no-file' } | undefined {
  const said =
    output.exit === 127 ? `${output.stderr.slice(-4000)}\n${output.stdout.slice(-4000)}` : output.stderr.slice(-4000);
  const [line = '', name] = NOT_FOUND.exec(said) ?? [];
  if (name === undefined) return undefined;
  // In a pipeline the exit code is another command's. A name that the step does not hold is then the target's own affair.
  if (output.exit !== 127 && !(line.endsWith('not found') && command.split(/[\s;&|()]+/).includes(name)))
    return undefined;
  const isInCopy = isAbsolute(name) ? root !== undefined && name.startsWith(`${root}/`) : name.includes('/');
  return { name, cause: isInCopy ? 'no-file' : 'no-command' };
}
