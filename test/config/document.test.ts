import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseSource, readUserFile } from '../../src/config/document.ts';
import { explain, UsageError } from '../../src/core/errors.ts';
import { cases } from '../support/cases.ts';
import { scratchDir } from '../support/repo.ts';

const value = { name: 'café', steps: [{ run: 'echo a\necho b\n', exit: 1 }] };
const yaml = 'name: café\nsteps:\n  - run: |\n      echo a\n      echo b\n    exit: 1\n';
const json = JSON.stringify(value, null, 2);
const read = (content) => parseSource(content, 'f.yaml').value;

function refusal(content) {
  try {
    read(content);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return { code: error.code, text: explain(error) };
  }
  throw new Error('It was accepted.');
}

describe('a file gives the same value however it was saved', () => {
  const utf16 = (text) => Buffer.from(text, 'utf16le');
  test.each([
    ['UTF-8', yaml],
    ['a BOM', `\ufeff${yaml}`],
    ['two BOMs', `\ufeff\ufeff${yaml}`],
    ['UTF-16 LE', utf16(`\ufeff${yaml}`)],
    ['UTF-16 BE', utf16(`\ufeff${yaml}`).swap16()],
    ['UTF-16 LE with no BOM', utf16(yaml)],
    ['UTF-16 BE with no BOM', utf16(yaml).swap16()],
    ['CRLF', yaml.replaceAll('\n', '\r\n')],
    ['CRLF converted twice', yaml.replaceAll('\n', '\r\r\n')],
    ['CR', yaml.replaceAll('\n', '\r')],
    ['document marks', `---\n${yaml}...\n`],
    ['empty documents around it', `---\n---\n${yaml}---\n`],
    ['JSON', json],
    ['JSON indented with tabs', JSON.stringify(value, null, '\t')],
    ['JSON with a trailing comma', json.replace(/\n}$/, ',\n}')],
    ['a code fence', `\`\`\`yaml\n${yaml}\`\`\`\n`],
    ['an indented code fence', `\n  ~~~json\n${json}\n  ~~~`],
    ['a code fence among sentences', `Here is my reply:\n\n\`\`\`json\n${json}\n\`\`\`\nI hope that helps.\n`],
    ['all at once', utf16(`\ufeff\`\`\`json\n${json}\n\`\`\`\n`.replaceAll('\n', '\r\n'))],
  ])('%s', (_name, content) => expect(read(content)).toEqual(value));

  test('a fence inside a value is part of the value', () => {
    const text = 'doc: |\n  ```sh\n  ls\n  ```\n';
    expect([read(text), read(`\`\`\`yaml\n${text}\`\`\``)]).toEqual(Array(2).fill({ doc: '```sh\nls\n```\n' }));
  });

  test('any JSON is read as JSON.parse reads it', () => {
    const agrees = fc.property(fc.jsonValue({ stringUnit: 'binary' }), fc.constantFrom('', '\t'), (item, gap) => {
      const text = JSON.stringify({ item }, null, gap);
      expect(read(text)).toEqual(JSON.parse(text));
    });
    fc.assert(agrees, { seed: 1, numRuns: 300 });
  });
});

describe('what is ambiguous is refused, with its place and cause', () => {
  test.each([
    ['Latin-1', Buffer.from('a: 1\nb: café\n', 'latin1'), /f.yaml:2: this is not UTF-8/],
    ['binary', Buffer.from('ab\0\0cd'), /NUL bytes/],
    ['tabs for indentation', 'a:\n\tb: 1\n', /f.yaml:2:1: .*\n.*replace the tabs/],
    ['tabs before a list', 'a:\n\t- b: 1\n\t  c: 2\n', /replace the tabs/],
    ['no-break spaces for indentation', 'a:\n\u00a0\u00a0b: 1\n', /f.yaml:2:1: .*no-break/],
    ['curly quotes', '{“a”: 1}', /curly quotes/],
    ['a comment in JSON', '{\n  // why\n  "a": 1\n}', /Comments start with #/],
    ['a comment before JSON', '// why\n{\n  "a": 1\n}', /Comments start with #/],
    [
      'a merge conflict',
      'a: 1\n<<<<<<< HEAD\nb: 1\n=======\nb: 2\n>>>>>>> topic\n',
      /f.yaml:2:1: .*\n.*merge conflict/,
    ],
    ['a Windows path in double quotes', 'a: "C:\\data"', /backslash/],
    ['a repeated key', 'a: 1\nb: 2\na: 3\n', /f.yaml:3:1: the key "a" appears twice/],
    ['two documents', 'a: 1\n---\nb: 2\n', /f.yaml:2:1: a second document/],
    ['a leading !', 'when: !done\n', /leading !/],
    ['a lone leading !', 'when: ! done\n', /leading !/],
    ['a leading ! before a bracket', 'when: !(a > 0)\n', /leading !/],
    ['an index inside { }', 'set: { vote[actor]: none }\n', /Inside { }/],
    ['a ternary', 'a: b ? c : d\n', /ternary/],
    ['a glob read as an alias', 'a: *.yaml\n', /f.yaml:1:4: .*\n.*in quotes/],
    ['an alias inside itself', 'a: &a [*a]\n', /contains itself/],
    ['a fence that is not closed', '```json\n{"a": 1}\n', /f.yaml:1: .*cut short/],
    ['two code blocks', '```\na: 1\n```\n```\na: 2\n```\n', /f.yaml:4: a second code block/],
    ['data beside a code block', 'a: 1\n```\nb: 2\n```\n', /f.yaml:1: .*outside the code fence/],
  ])('%s', (_name, content, cause) => expect(refusal(content).text).toMatch(cause));

  test('lines are counted from the top of the file, not of its fence', () => {
    expect(refusal('Here it is.\n```yaml\na: 1\na: 2\n```').text).toMatch(/^f.yaml:4:1/);
  });

  test('no text makes the reader crash', () => {
    const piece = fc.constantFrom(
      ...'[]{}:,-?!&*|>"\'#%\t\n '.split(''),
      'a',
      '<<: ',
      '&a ',
      '*a',
      '---\n',
      '```\n',
      '!!set ',
    );
    const survives = fc.property(fc.array(piece, { maxLength: 25, size: 'max' }), (pieces) => {
      try {
        read(pieces.join(''));
      } catch (error) {
        expect(error).toBeInstanceOf(UsageError);
      }
    });
    fc.assert(survives, { seed: 1, numRuns: cases(3000) });
  });
});

// Each of these would run out of memory, stack or the test's time if it were read before it was refused.
describe('limits', () => {
  const nested = (depth) => `${'['.repeat(depth)}1${']'.repeat(depth)}`;
  const ladder = (steps, step) =>
    ['l0: &l0 {a: 1}', ...Array.from({ length: steps }, (_, at) => `l${at + 1}: &l${at + 1} ${step(`*l${at}`)}`)].join(
      '\n',
    );
  const nine = (alias) => `[${Array(9).fill(alias).join(', ')}]`;

  test.each([
    ['one byte too many', `a: ${'x'.repeat(2 ** 21 - 2)}`, 'too-large', /2 MiB/],
    ['one level too many', nested(65), 'too-deep', /64 levels/],
    ['a million brackets', '['.repeat(1e6), 'too-deep', /64 levels/],
    ['a million dashes', '- '.repeat(1e6), 'too-deep', /64 levels/],
    ['a million closing brackets', ']'.repeat(1e6), 'bad-syntax', /f.yaml:1:1/],
    ['an alias bomb', ladder(30, nine), 'too-large', /aliases/],
    ['a bomb of merge keys', ladder(30, (alias) => `{<<: ${nine(alias)}}`), 'too-large', /aliases/],
    ['a bomb in a second document', `a: 1\n---\n${ladder(30, nine)}`, 'bad-syntax', /second document/],
    ['depth built from aliases', ladder(70, (alias) => `[${alias}]`), 'too-deep', /64 levels/],
    ['too many aliases', `a: &a 1\nb: [${'*a,'.repeat(1001)}]`, 'too-large', /1000 aliases/],
  ])('%s', (_name, content, code, limit) => {
    expect(refusal(content)).toEqual({ code, text: expect.stringMatching(limit) });
  });

  test('a file at each limit is read', () => {
    expect(read(`a: ${'x'.repeat(2 ** 21 - 3)}`).a).toHaveLength(2 ** 21 - 3);
    expect(JSON.stringify(read(nested(64)))).toBe(nested(64));
    expect(read(`a: &a 1\nb: [${'*a,'.repeat(1000)}]`).b).toEqual(Array(1000).fill(1));
    expect(read('a: &a {x: 1}\nb: {<<: *a, y: 2}').b).toEqual({ x: 1, y: 2 });
    expect(read(`a: 1${'\r'.repeat(200_000)}`)).toEqual({ a: 1 });
  });

  test('a named file that is missing, a folder, too large or endless is refused', () => {
    const dir = scratchDir();
    writeFileSync(join(dir, 'big'), Buffer.alloc(2 ** 21 + 1));
    writeFileSync(join(dir, 'small'), 'a: 1');
    expect(() => readUserFile(join(dir, 'none'), 'none')).toThrow('Cannot read none: there is no such file.');
    expect(() => readUserFile(dir)).toThrow('is a folder');
    expect(() => readUserFile(join(dir, 'big'))).toThrow('limit of 2 MiB');
    expect(() => readUserFile('/dev/zero')).toThrow('limit of 2 MiB');
    expect(readUserFile(join(dir, 'small')).toString()).toBe('a: 1');
  });
});
