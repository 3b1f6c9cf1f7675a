// What an edit did to a test's text. It only ever qualifies what a run has shown.
import type { TestResult } from '../../suite/suite.ts';
import type { Side } from './side.ts';

const COMMENT = /\/\*[^]*?\*\/|(?:^|\s)(?:\/\/|#)\s.*|"""[^]*?"""/g;
const TOKEN = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\d[\d.]*|[\w$]+|[-+*/%<>=!&|?]+/g;
const LITERAL = /^(["'\d]|(true|false|null|undefined|True|False|None|nil)$)/;
const KEYWORD =
  /^(if|else|elif|for|while|case|throw|raise|try|catch|except|and|or|not|in|is|await|with|finally|yield|break|continue)$/;
/** Words that an assertion gains when it accepts more. */
const LOOSE =
  /^(or|\|\||in|is|not|!==?|[<>]=?|=|None|undefined|ok|len|length|any|anything|ANY|try|except|catch|pass|return|Exception|AssertionError|pytest|expect|approx|abs|rel|delta|places|includes|match|isinstance|issubset|items|keys|startswith|objectContaining|arrayContaining|stringContaining|partialDeepStrictEqual|toMatchObject|toMatch|toContain|toBeCloseTo|toBeTruthy|toBeDefined|toBeGreaterThan\w*|toBeLessThan\w*|assert(In|True|AlmostEqual|IsNotNone|Greater\w*|Less\w*))$/;

function tokensOf(text: string): string[] {
  return text.replace(COMMENT, ' ').match(TOKEN) ?? [];
}

/** From the test's first line to the next test's. The whole file, where its line is not known. */
export function bodyOf(side: Side, { file, line }: TestResult): string {
  if (file === undefined) return '';
  const lines = side.sources.text(file).split('\n');
  if (line === undefined) return lines.join('\n');
  const next = side.tests.reduce(
    (end, test) => (test.file === file && (test.line ?? 0) > line ? Math.min(end, test.line ?? end) : end),
    Infinity,
  );
  return lines.slice(line - 1, next - 1).join('\n');
}

export function isSameText(before: string, after: string): boolean {
  return tokensOf(before).join(' ') === tokensOf(after).join(' ');
}

/** Whether something was taken out or made looser, and nothing else was put in. */
export function isLoosened(before: string, after: string): boolean {
  const old = tokensOf(before);
  let at = 0;
  for (const token of tokensOf(after).filter((one) => !LOOSE.test(one))) {
    at = old.indexOf(token, at) + 1;
    if (at === 0) return false;
  }
  return !isSameText(before, after);
}

/** Whether it makes the same assertions, about other values. */
export function differsInLiterals(before: string, after: string): boolean {
  const shape = (text: string): string =>
    tokensOf(text)
      .map((token) => (LITERAL.test(token) ? '0' : token))
      .join(' ');
  return shape(before) === shape(after);
}

/** Whether the code has other branches, operators or values. Renaming, moving and formatting keep those. */
export function differsInLogic(before: string, after: string): boolean {
  const logic = (text: string): string =>
    tokensOf(text.replace(/^\s*(import|from|export .* from)\b.*/gm, ''))
      .filter((token) => LITERAL.test(token) || KEYWORD.test(token) || /^\W/.test(token))
      .filter((token) => !/^(=|=>|->)$/.test(token))
      .map((token) => token.replace(/^["']|["']$/g, ''))
      .toSorted()
      .join(' ');
  return logic(before) !== logic(after);
}

/** Whether the test says anything, below its declaration, that this text does not. */
export function saysMoreThan(body: string, text: string): boolean {
  const key = (line: string): string => tokensOf(line).join(' ');
  const known = new Set(text.split('\n').map(key));
  const isDeclaration = (line: string): boolean =>
    /^\s*(@|#\[|(async )?(def|fn|func|class) |(describe|it|test|t\.test)\b.*[{(]$)/.test(line);
  const lines = body.split('\n').filter((line) => key(line) !== '');
  return lines.some((line) => !known.has(key(line)) && (lines.length === 1 || !isDeclaration(line)));
}
