import junit, { type Builder } from 'junit-report-builder';
import { inert, oneLine } from '../core/text.ts';
import type { GateProblem, GateResult } from '../gate/verdict.ts';
import { gateHeadline, gateScope, problemText } from './gate.ts';

/** XML has no way to write U+FFFE and U+FFFF, and the builder breaks on a second `]]>` in one text. */
const xmlText = (text: string): string =>
  inert(text)
    .toWellFormed()
    .replace(/[\ufffe\uffff]/g, '\ufffd')
    .replaceAll(']]>', ']]\\>');

/** One test case for each record, and one for all else, so that the report fails exactly when the gate does. */
export function gateJunit(result: GateResult): string {
  // The package's types describe an ES module, but it is CommonJS, and its export is the builder itself.
  const builder = (junit as unknown as Builder).newBuilder();
  const suite = builder.testSuite().name('proofhouse gate');
  const addCase = (name: string, problems: GateProblem[]): ReturnType<typeof suite.testCase> => {
    const testCase = suite
      .testCase()
      .className('proofhouse.gate')
      .name(xmlText(oneLine(name)));
    const worst = problems.find((problem) => !problem.undecided) ?? problems[0];
    if (!worst) return testCase;
    const [message, text] = [xmlText(oneLine(worst.message)), xmlText(problems.map(problemText).join('\n\n'))];
    return worst.undecided
      ? testCase.error(message, worst.code, text)
      : testCase.failure(message, worst.code).stacktrace(text);
  };
  for (const { id, title, current } of result.exploits) {
    const problems = result.problems.filter((problem) => problem.id === id);
    const testCase = addCase(`${id} ${title}`, problems);
    if (problems.length === 0 && current !== 'closed') testCase.skipped().standardOutput(current);
  }
  const ids = new Set<string | undefined>(result.exploits.map(({ id }) => id));
  const others = result.problems.filter(({ id }) => !ids.has(id));
  addCase('ledger and policy', others).standardOutput(xmlText([gateHeadline(result), ...gateScope(result)].join('\n')));
  return `${builder.build()}\n`;
}
