// A suite as shell text.
import { shellWord } from '../core/text.ts';
import { RUNNERS } from './runners/runners.ts';
import { HELPER, REPORT, type Printed, type Selection, type Sources, type Suite } from './suite.ts';

/** Between the parts of what a reporting command prints. No report holds a NUL. */
const SEPARATOR = '\0';
const STDERR_BYTES = 200_000;
const STEP_BYTES = 8000;
/** What a step before the tests printed, and the number and output of the first that failed. */
const [STEP, FAILED] = ['"$proofhouse_dir/step"', '"$proofhouse_dir/failed"'];

export function selected(suite: Suite, selection?: Selection): Suite {
  return { ...suite, args: (selection && RUNNERS[suite.runner].select?.(suite, selection)) ?? suite.args };
}

function around({ cwd, env, prepare }: Suite, words: string[]): string {
  const command = [...prepare, [...env, ...words].join(' ')].join('; ');
  return cwd === '' ? command : `cd ${shellWord(cwd)} && { PATH="$PWD/node_modules/.bin:$PATH"; ${command}; }`;
}

/** As a probe runs it, with the project's installed programs on its PATH. */
export function plainCommand(suite: Suite): string {
  return around(suite, [...suite.program, ...suite.args]);
}

/** Under Plug'n'Play only Yarn knows where packages and their programs are. */
export function throughYarn(command: string, sources: Sources): string {
  if (!/^__metadata:/m.test(sources.text('yarn.lock').slice(0, 500))) return command;
  return `set -- sh -c ${shellWord(command)}; [ ! -f .pnp.cjs ] || exec yarn exec "$@"; exec "$@"`;
}

/** As a person types it at the project's root. */
export function typedCommand(suite: Suite): string {
  const isInstalled = ['vitest', 'jest', 'mocha', 'tap'].includes(suite.runner) || suite.program[0] === 'tsx';
  if (suite.prepare.length > 0) return `(PATH="$PWD/node_modules/.bin:$PATH"; ${plainCommand(suite)})`;
  const command = [
    ...suite.env,
    ...(isInstalled && suite.program[0] !== 'node' ? ['npx'] : []),
    ...suite.program,
    ...suite.args,
  ].join(' ');
  return suite.cwd === '' ? command : `(cd ${shellWord(suite.cwd)} && ${command})`;
}

/** Output goes to files first: a runner that exits at once loses what is still in a pipe. */
export function reportingCommand(suite: Suite, first: string[]): string {
  const runner = RUNNERS[suite.runner];
  // The tests run even after a step that failed, which may only want something that the sandbox lacks.
  const prepare = suite.prepare.map(
    (command, at) =>
      `{ ${command}; } >${STEP} 2>&1 || [ -e ${FAILED} ] || { echo ${at}; tail -c ${STEP_BYTES} ${STEP} | tr -d '\\000'; } >${FAILED}; cat ${STEP} >&2`,
  );
  return [
    'proofhouse_dir=$(mktemp -d) || exit',
    ...(runner.helper ? [`printf %s ${shellWord(runner.helper)} >${HELPER}`] : []),
    ...first,
    `(${around({ ...suite, prepare }, runner.reporting(suite))}\n) >"$proofhouse_dir/out" 2>"$proofhouse_dir/err"`,
    'proofhouse_exit=$?',
    `pwd -P; printf '\\000'; cat ${FAILED} 2>/dev/null; printf '\\000'; cat ${REPORT} 2>/dev/null; printf '\\000'; cat "$proofhouse_dir/out"`,
    `tail -c ${STDERR_BYTES} "$proofhouse_dir/err" >&2`,
    'exit $proofhouse_exit',
  ].join('\n');
}

export function printedBy(output: Omit<Printed, 'report'>): Printed & { root: string; failedStep: string } {
  const [root = '', failedStep = '', report = '', ...stdout] = output.stdout.split(SEPARATOR);
  return {
    root: root.trim(),
    failedStep,
    report,
    stdout: stdout.join(SEPARATOR),
    stderr: output.stderr,
    exit: output.exit,
  };
}
