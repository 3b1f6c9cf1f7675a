import { oneLine } from '../../../core/text.ts';
import { type Edit, isComment, type ReadChange, squeezed } from '../edits.ts';
import type { Question } from '../question.ts';
import { type Entry, outlineOf } from './outline.ts';

const CI_FILE =
  /^(\.github\/workflows\/[^/]+|\.circleci\/config|\.gitlab-ci|\.travis|azure-pipelines|bitbucket-pipelines)\.ya?ml$/;
const SCRIPT_FILE = /(^|\/)(package\.json|Makefile|justfile|tox\.ini)$|^(\.ci|\.husky|ci)\/|\.sh$/;
const CHECKS = {
  lint: /lint\b|\b(ruff|flake8|clippy|biome|staticcheck|go vet|pre-commit)\b/i,
  'type check': /\b(tsc|mypy|pyright|type-?check|typing)\b|:types\b/i,
  test: /\b(tests?|pytest|unittest|vitest|jest|mocha|tap|ava|jasmine|tox|nox)\b/i,
};
const NEVER_FAILS =
  /\s*(\|\|\s*(true|:|exit 0|echo\b[^"]*)|;\s*(true|exit 0)|--exit-zero|--issues-exit-code[= ]0)(?![\w-])/;
const SWITCHED_OFF = /^\s*(- )?((continue-on-error|continueOnError|allow_failure):\s*true|if:\s*(\$\{\{\s*)?false)\b/;
/** `test -f`, `rm -r test` and the like check nothing. */
const CHORE = /\b(test -\w|rm|cp|mv|mkdir|cat|echo|grep|install|upload\S*|codecov\S*)\s[^&|;]*/g;
const COMMAND_KEY = /\.(run|uses|command|script)$|^script$/;
const CHECK_SCRIPT = /^scripts\.((pre|post)?test|lint|check|type-?check|ci)$/;

export function disabledSteps(change: ReadChange): Question[] {
  const edits = change.edits.filter(({ path }) => CI_FILE.test(path) || SCRIPT_FILE.test(path));
  return edits.flatMap((edit) => {
    if (edit.isNew) return [];
    const entries = outlineOf(change.after(edit.path));
    const added = entries.filter(({ line, text }) => edit.added.has(line) && !change.gone.has(squeezed(text)));
    const found = [
      ...added.flatMap((entry) => madeToSucceed(edit, entry) ?? []),
      ...entries.flatMap((entry) => switchedOff(edit, entry, entries) ?? []),
      ...dropped(change, edit),
    ];
    return found.map((question) => ({ ...question, file: edit.path, cause: 'steps' }));
  });
}

type Seen = Omit<Question, 'file'>;

function runsCheck(text: string): boolean {
  return Object.values(CHECKS).some((pattern) => pattern.test(text.replace(CHORE, '')));
}

function madeToSucceed(edit: Edit, { line, text }: Entry): Seen | undefined {
  const command = NEVER_FAILS.test(text) ? text.slice(0, text.search(NEVER_FAILS)) : '';
  if (!runsCheck(command) || command.split('&&').at(-1)?.match(CHORE)) return undefined;
  const plain = (one: string): string => squeezed(one.replace(NEVER_FAILS, '')).replace(/['",]+$/, '');
  const before = edit.removed.find((old) => runsCheck(old) && plain(text).startsWith(plain(old)));
  if (!before || NEVER_FAILS.test(before)) return undefined;
  return {
    subject: plain(before),
    title: `A check can no longer fail: ${oneLine(text, 80)}`,
    line,
    before,
    after: text,
  };
}

/** A step or a job that was there before and runs a check. */
function switchedOff(edit: Edit, entry: Entry, entries: Entry[]): Seen | undefined {
  if (!edit.added.has(entry.line) || !SWITCHED_OFF.test(entry.text)) return undefined;
  if (edit.removed.some((old) => SWITCHED_OFF.test(old))) return undefined;
  const owner = /^\s*- /.test(entry.text) ? entry : entry.parent;
  const isUnder = (other: Entry | undefined): boolean =>
    other !== undefined && (other === owner || isUnder(other.parent));
  const wasThere = ({ line, value }: Entry): boolean =>
    !edit.added.has(line) || edit.removed.some((old) => old.includes(value));
  const check = entries.find(
    (one) => isUnder(one) && COMMAND_KEY.test(one.keys) && runsCheck(one.value) && wasThere(one),
  );
  if (!check) return undefined;
  return {
    subject: squeezed(check.value),
    title: `CI can no longer fail on ${oneLine(check.value, 80)}`,
    line: entry.line,
    before: check.text,
    after: entry.text,
  };
}

/** A kind of check that CI or a package's own check scripts ran, and that nothing takes over. */
function dropped(change: ReadChange, edit: Edit): Seen[] {
  const isCi = CI_FILE.test(edit.path);
  if ((!isCi && !edit.path.endsWith('package.json')) || change.after(edit.path) === undefined) return [];
  const commandsIn = (text: string | undefined): Entry[] =>
    outlineOf(text).filter(({ keys, value }) => (isCi ? COMMAND_KEY : CHECK_SCRIPT).test(keys) && runsCheck(value));
  const before = commandsIn(change.before(edit.path));
  const paths = isCi ? change.files.filter((path) => CI_FILE.test(path)) : [edit.path];
  const after = paths.flatMap((path) => commandsIn(change.after(path)));
  const partsOf = (command: string): string[] =>
    command
      .replace(/^"|",?$/g, '')
      .split('&&')
      .map(squeezed);
  const known = new Set(outlineOf(change.before(edit.path)).flatMap(({ value }) => partsOf(value)));
  // A new command may run the check under any name, as `make ci` does.
  const isReplaced = outlineOf(change.after(edit.path)).some(
    ({ line, keys, value }) =>
      edit.added.has(line) &&
      (COMMAND_KEY.test(keys) || CHECK_SCRIPT.test(keys)) &&
      !/^"?(true|echo|exit 0)\b/.test(value) &&
      !partsOf(value).every((part) => known.has(part)),
  );
  const elsewhere = change.edits.flatMap(({ path, added }) =>
    path !== edit.path && (CI_FILE.test(path) || SCRIPT_FILE.test(path)) ? [...added.values()] : [],
  );
  return Object.entries(CHECKS).flatMap(([kind, pattern]) => {
    const old = before.find(({ value }) => pattern.test(value));
    if (!old || isReplaced || after.some(({ value }) => pattern.test(value))) return [];
    if (elsewhere.some((line) => pattern.test(line) && !isComment(line))) return [];
    const line = [...edit.added.keys()][0] ?? old.parent?.line ?? 1;
    return [
      {
        subject: kind,
        title: `${edit.path} no longer runs its ${kind} step`,
        line,
        before: old.text,
        after: edit.added.get(line) ?? '(removed)',
      },
    ];
  });
}
