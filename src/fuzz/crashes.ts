// How a program in any language is given a file, and what counts as its crash. The search and its probes share this.
import { shellWord } from '../core/text.ts';

/** A line that a runtime prints only for an error that nobody handled. */
const STACK_TRACE = [
  '^Traceback \\(most recent call last\\)',
  '^\\s+at .*(\\.([cm]?[jt]sx?|java|kt|scala|cs)|node:[\\w/]+):(line )?\\d+',
  '^Node\\.js v\\d',
  '^Exception in thread ',
  '^Unhandled [Ee]xception',
  '^goroutine \\d+ .*\\[',
  "^thread '.* panicked at",
  '\\.rb:\\d+:in ',
  'Fatal error: +Uncaught',
  '^stack traceback:',
  'ERROR: \\w+Sanitizer',
  // A shell script's own faults, as bash and dash word them.
  '^\\S+: (line )?\\d+: .*(\\(error token is |unbound variable$|parameter not set$|arithmetic expression: |Illegal number: |integer (expression )?expected$|ary operator expected$)',
].join('|');

const SIGNAL_TEXT = 'The program was ended by signal';

/** Output that shows a crash of a watched command. */
export const CRASH = `${STACK_TRACE}|${SIGNAL_TEXT}`;

export const probePath = (name: string): string => `.probe/${name}`;

/** `{}` stands for the file, with or without quotes around it. A command with no `{}` reads the file on stdin. */
export function withFile(command: string, name: string): string {
  const path = shellWord(probePath(name));
  const line = command.trim();
  return line.includes('{}') ? line.replace(/(["']?)\{\}\1/g, () => path) : `(\n${line}\n) < ${path}`;
}

/** A probe can expect text, but no range of exit codes, so this script puts a signal into words. */
export const WATCHER = {
  name: 'watch-signals.sh',
  text: `sh -c "$1"
code=$?
if [ $code -gt 128 ] && [ $code -lt 160 ]; then echo "${SIGNAL_TEXT} $((code - 128))." >&2; fi
exit $code
`,
};

export const watched = (command: string, name: string): string =>
  `sh ${probePath(WATCHER.name)} ${shellWord(withFile(command, name))}`;

const LOCATION =
  /[^\s"'()]+\.(?:py|[cm]?[jt]sx?|java|kt|scala|cs|go|rs|rb|php|lua|c|cc|cpp|sh)(?:", line |: ?line |: ?)\d+/g;
const RUNTIME = /\/(lib\/python[\d.]*|go[\d.-]*\/src|rustc)\//;

/** The error's type and the innermost place in the program, or `undefined` where the output shows no crash. */
export function crashSignature(output: string): string | undefined {
  if (!new RegExp(STACK_TRACE, 'm').test(output)) return new RegExp(`${SIGNAL_TEXT} \\d+`).exec(output)?.[0];
  const places = (output.match(LOCATION) ?? []).filter((place) => !RUNTIME.test(place));
  const types = output.match(/(?<=^|thread "\w+" )[\w.]*(?:Error|Exception)\b(?! in thread)/gm) ?? [];
  // Python prints its innermost frame, and its error, last.
  const at = output.includes('Traceback (most') ? -1 : 0;
  return `${types.at(at) ?? 'crash'} ${places.at(at) ?? ''}`;
}
