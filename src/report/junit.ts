import junit, { type Builder } from 'junit-report-builder';
import { inert, oneLine } from '../core/text.ts';

/** XML has no way to write U+FFFE and U+FFFF, and the builder breaks on a second `]]>` in one text. */
const xmlText = (text: string): string =>
  inert(text)
    .toWellFormed()
    .replace(/[\ufffe\uffff]/g, '\ufffd')
    .replaceAll(']]>', ']]\\>');

export interface JunitCase {
  name: string;
  /** An `error` is no verdict on the target. */
  problem?: { is: 'failure' | 'error'; type: string; message: string; text: string };
  skipped?: boolean;
  output?: string;
}

export function junitXml(command: string, cases: JunitCase[]): string {
  // The package's types describe an ES module, but it is CommonJS, and its export is the builder itself.
  const builder = (junit as unknown as Builder).newBuilder();
  const suite = builder.testSuite().name(`proofhouse ${command}`);
  for (const { name, problem, skipped, output } of cases) {
    const testCase = suite
      .testCase()
      .className(`proofhouse.${command}`)
      .name(xmlText(oneLine(name)));
    const [message, text] = [xmlText(oneLine(problem?.message ?? '')), xmlText(problem?.text ?? '')];
    if (problem?.is === 'error') testCase.error(message, problem.type, text);
    else if (problem) testCase.failure(message, problem.type).stacktrace(text);
    else if (skipped) testCase.skipped();
    if (output) testCase.standardOutput(xmlText(output));
  }
  return `${builder.build()}\n`;
}
