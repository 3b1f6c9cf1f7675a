// Python's unittest. It has no report for programs, so it is run with a result class that writes one.
import { posix } from 'node:path';
import { parseJson } from '../../core/json.ts';
import { crashOf, failureOf } from '../failure.ts';
import { HELPER, isWhole, REPORT, type Reported, type Runner, type TestStatus } from '../suite.ts';
import { without, wordsFor } from '../words.ts';

const helper = `import json, os, sys, traceback, unittest
report = open(sys.argv[1], "w", buffering=1)
sys.path[0] = os.getcwd()

class Result(unittest.TextTestResult):
    def note(self, test, status, error=None):
        test = getattr(test, "test_case", test)
        module = sys.modules.get(type(test).__module__)
        text = "".join(traceback.format_exception_only(*error[:2])) if error else ""
        row = {"id": test.id(), "module": type(test).__module__, "file": getattr(module, "__file__", None)}
        report.write(json.dumps(dict(row, status=status, text=text)) + "\\n")

def noting(method, status):
    def add(self, test, *rest):
        getattr(unittest.TextTestResult, method)(self, test, *rest)
        error = rest[-1] if rest and isinstance(rest[-1], tuple) else None
        if error or method != "addSubTest":
            self.note(test, status, error)
    setattr(Result, method, add)

for method, status in dict(addSuccess="passed", addFailure="failed", addError="failed", addSubTest="failed",
        addUnexpectedSuccess="failed", addSkip="skipped", addExpectedFailure="expected-failure").items():
    noting(method, status)

unittest.TextTestRunner.resultclass = Result
unittest.main(module=None, argv=["unittest"] + sys.argv[2:])
`;

interface Row {
  id: string;
  module: string;
  file: string | null;
  status: TestStatus;
  text: string;
}

export const unittest: Runner = {
  adopt({ program, args }) {
    const words = [...program, ...args];
    const index = words.indexOf('unittest');
    if (words[index - 1] !== '-m' || !/^(python|coverage)[\d.]*$/.test(posix.basename(words[0] ?? '')))
      return undefined;
    const python = words[0]?.includes('/bin/python') ? words[0] : 'python3';
    return { program: [python, '-m', 'unittest'], args: without(words.slice(index + 1), /^(-f|--failfast)$/) };
  },
  // Discovery stays as it is, since it decides what the modules are called.
  select({ args }, { tests, by }) {
    const patterns = wordsFor(tests, ({ file, titles }) =>
      by === 'name' ? `*.${titles.join('.')}` : file && `*${posix.basename(file, '.py')}.*`,
    );
    return patterns && !tests.some(isWhole) ? [...args, ...patterns.flatMap((pattern) => ['-k', pattern])] : args;
  },
  reporting: ({ program: [python = ''], args, bails }) => [python, HELPER, REPORT, ...args, ...(bails ? ['-f'] : [])],
  helper,
  parse({ report }, _suite, sources) {
    const tests = new Map<string, Reported>();
    for (const row of report.split('\n').flatMap((line) => (parseJson(line) as Row | undefined) ?? [])) {
      // Each subtest that fails or is skipped has a row of its own.
      if (tests.get(row.id)?.status === 'failed') continue;
      const { id, module, status, text } = row;
      if (module === 'unittest.loader') {
        const path = `/${id.split('.').slice(3).join('/')}.py`;
        const file = sources.paths.find((one) => `/${one}`.endsWith(path));
        tests.set(id, { titles: [], file, status, failure: text ? crashOf(text) : undefined });
        continue;
      }
      const isOwn = id.startsWith(`${module}.`);
      tests.set(id, {
        titles: isOwn ? id.slice(module.length + 1).split('.') : [id],
        file: (isOwn && row.file) || undefined,
        status,
        failure: status === 'failed' ? failureOf(text || 'It was expected to fail, and passed.') : undefined,
      });
    }
    return [...tests.values()];
  },
};
