// Writes a survey as a file of laws, and the rules that name them.
import type { Json } from '../../core/digest.ts';
import { printText } from '../input/print.ts';
import { capital, type Callable, type Kind, type RoundTrip, type Survey } from './survey.ts';

/** Enough to start from, and few enough to review. */
export const MAX_LAWS = 12;

export interface DraftedRule {
  text: string;
  law: string;
  examples: Json[][];
}

export interface Law {
  name: string;
  text: string;
  example: Json[];
  source: string;
}

const DEFINITIONS = {
  copyOf: 'const copyOf = (v) => globalThis.structuredClone(v);',
  isText: "const isText = (v) => typeof v === 'string' && v.isWellFormed();",
  isNumber: 'const isNumber = (v) => Number.isFinite(v) && !Object.is(v, -0);',
  isCount: 'const isCount = (v) => Number.isInteger(v) && v >= 0 && v <= 10_000;',
  isPlain:
    "const isPlain = (v) => v !== null && typeof v === 'object' && Object.getPrototypeOf(v) === Object.prototype;",
  isTexts: 'const isTexts = (v) => Array.isArray(v) && [...v].every(isText);',
  isJson:
    "const isJson = (v) => v === null || typeof v === 'boolean' || isText(v) || isNumber(v) || isList(v) || isRecord(v);",
  isList: 'const isList = (v) => Array.isArray(v) && [...v].every(isJson);',
  isRecord:
    'const isRecord = (v) => isPlain(v) && Object.entries(v).every(([key, item]) => isText(key) && isJson(item));',
  isOptions:
    'const isOptions = (v) => isPlain(v) && Object.keys(v).length === 0; // Admit the documented options here.',
  isInternal: `// The runtime's own words for a mistake in the code. An error that the code throws on purpose is a refusal.
const isInternal = (error) =>
  error instanceof ReferenceError ||
  ((error instanceof TypeError || error instanceof RangeError) &&
    /^Cannot (read|set|convert|destructure|use 'in')|is not (a function|iterable)|^Maximum call stack/.test(error.message));`,
};

const GUARDS: Record<Kind, [guard: keyof typeof DEFINITIONS, parameter: string, words: string]> = {
  text: ['isText', 'text', 'any text'],
  record: ['isRecord', 'record', 'any JSON object'],
  list: ['isList', 'list', 'any JSON array'],
  texts: ['isTexts', 'texts', 'any list of texts'],
  number: ['isCount', 'count', 'any whole number up to 10,000'],
  options: ['isOptions', 'options', 'its default options'],
};

const callee = (name: string): string => (name === 'default' ? 'lib' : `lib.${name}`);
const label = (name: string): string => (name === 'default' ? 'The default export' : name);

function law(
  name: string,
  text: string,
  shape: Pick<Callable, 'kinds' | 'example' | 'isAsync'>,
  body: (args: string) => string[],
): Law {
  const { kinds, example, isAsync } = shape;
  const parameters = kinds.map((kind, at) => GUARDS[kind][1] + (kinds.indexOf(kind) < at ? at + 1 : ''));
  const guard = kinds.map((kind, at) => `!${GUARDS[kind][0]}(${parameters[at]})`).join(' || ');
  const lines = [`if (${guard}) return;`, ...body(parameters.join(', '))].map((line) => `  ${line}\n`).join('');
  const source = `/** ${text}. */\nexport ${isAsync ? 'async ' : ''}function ${name}(${parameters.join(', ')}) {\n${lines}}`;
  return { name, text, example, source };
}

function roundTripLaw({ write, read, kind, example, isAsync }: RoundTrip): Law {
  const wait = isAsync ? 'await ' : '';
  const text = `${read}(${write}(v)) equals v for ${GUARDS[kind][2]} that ${write} accepts`;
  return law(`${write}Then${capital(read)}`, text, { kinds: [kind], example: [example], isAsync }, (value) => [
    'let written;',
    'try {',
    `  written = ${wait}${callee(write)}(copyOf(${value}));`,
    '} catch {',
    '  return; // Refusing a value is fine. Changing it is not.',
    '}',
    `assert.deepEqual(copyOf(${wait}${callee(read)}(written)), ${value});`,
  ]);
}

function noInternalErrorLaw(callable: Callable): Law {
  const { name, kinds, isAsync } = callable;
  const domain = [...new Set(kinds)].map((kind) => GUARDS[kind][2]).join(' and ');
  return law(`${name}FailsCleanly`, `${label(name)} has no internal error on ${domain}`, callable, (args) => [
    'try {',
    `  ${isAsync ? 'await ' : ''}${callee(name)}(${args});`,
    '} catch (error) {',
    '  if (isInternal(error)) throw error;',
    '}',
  ]);
}

function unchangedLaw(callable: Callable): Law {
  const { name, isAsync } = callable;
  return law(`${name}KeepsArguments`, `${label(name)} leaves its arguments unchanged`, callable, (args) => [
    `const passed = [${args}].map((value) => copyOf(value));`,
    'try {',
    `  ${isAsync ? 'await ' : ''}${callee(name)}(...passed);`,
    '} catch {',
    '  // Refusing them is fine.',
    '}',
    `assert.deepEqual(passed, [${args}]);`,
  ]);
}

/** Those that the source uses, directly or through another. */
export function definitionsFor(source: string, definitions: Record<string, string>): string[] {
  const all = Object.entries(definitions);
  let used: typeof all = [];
  for (let before = -1; used.length > before;) {
    before = used.length;
    const text = source + used.map(([, definition]) => definition).join('');
    used = all.filter(([name]) => new RegExp(`\\b${name}\\b`).test(text));
  }
  return used.map(([, definition]) => definition);
}

export function rulesFor(laws: Law[], file: string): Record<string, DraftedRule> {
  const rules = laws.map(({ name, text, example }): [string, DraftedRule] => [
    name.replace(/(?<=[a-z\d])(?=[A-Z])|[_$]+/g, '-').toLowerCase(),
    { text, law: `${file}#${name}`, examples: [example] },
  ]);
  return Object.fromEntries(rules);
}

export function writeLaws(survey: Survey, file: string): { text: string; rules: Record<string, DraftedRule> } {
  const hasObjects = ({ example }: Callable): boolean => example.some((value) => typeof value === 'object');
  const laws = [
    ...survey.roundTrips.map(roundTripLaw),
    ...survey.callables.flatMap((callable) => [
      noInternalErrorLaw(callable),
      ...(callable.keepsArguments && hasObjects(callable) ? [unchangedLaw(callable)] : []),
    ]),
  ].slice(0, MAX_LAWS);
  const sources = laws.map(({ source }) => source);
  const head = [
    '// Drafted from the exports of this package, by their names and by trying them. Each law is a guess: review it.',
    '// A law throws when its rule is broken, and returns early on input that the rule does not cover.',
    ...(sources.some((source) => source.includes('assert.')) ? ["import assert from 'node:assert/strict';"] : []),
    `import ${survey.onDefault ? 'lib' : '* as lib'} from ${printText(survey.specifier)};`,
  ];
  const text = `${[head.join('\n'), definitionsFor(sources.join(''), DEFINITIONS).join('\n'), ...sources].join('\n\n')}\n`;
  return { text, rules: rulesFor(laws, file) };
}
