// A small task with one bug left in: the builder's check lets empty input through.
import { makeRepo } from './repo.ts';

const program = (refused: string) => `case $1 in ${refused}) echo "not a number" >&2; exit 1;; esac\necho "ok $1"\n`;
export const BUGGY = program('*[!0-9]*');
export const FIXED = program("''|*[!0-9]*");

export const digitsRepo = (files = {}) => makeRepo({ 'digits.sh': 'echo "ok $1"\n', ...files });
export const writes = (text: string, file = 'digits.sh') => `cat > ${file} <<'END'\n${text}END`;

export const CONTRACT = {
  work: 'Refuse whatever is not a number',
  stop: 'Input that is not a number fails loudly',
  stopCheck: 'sh digits.sh abc 2>&1 | grep -q "not a number"',
};

export function loopArgs(rounds = 3) {
  const { work, stop, stopCheck } = CONTRACT;
  return ['loop', work, '--rounds', String(rounds), '--stop', stop, '--stop-check', stopCheck, '--json'];
}

export const SMOKE = {
  hypothesis: 'A number is accepted',
  category: 'smoke',
  rule: 'work',
  steps: [{ run: 'sh digits.sh 12', expect: { stdout: { contains: 'ok 12' } } }],
};

export const EMPTY = {
  hypothesis: 'Empty input is accepted silently',
  category: 'edge-case',
  rule: 'stop',
  steps: [{ run: "sh digits.sh ''", expect: { exit: 1, stderr: { contains: 'not a number' } } }],
};

export const decide = (decision: string, finding = 'F1') => ({
  decisions: [{ finding, restated: 'Restated', decision, reason: 'By the rule' }],
});
