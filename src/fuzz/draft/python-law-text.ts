// Writes a survey of a Python package as a file of laws, and the rules that name them.
import { definitionsFor, MAX_LAWS, rulesFor, type DraftedRule, type Law } from './law-text.ts';
import type { Callable, Kind, RoundTrip, Tried } from './survey.ts';

export type PythonKind = Exclude<Kind, 'options'> | 'bytes' | 'real';

const DEFINITIONS = {
  is_text: `def is_text(v):
    return type(v) is str and not any("\\ud800" <= char <= "\\udfff" for char in v)`,
  is_bytes: `def is_bytes(v):
    return type(v) is bytes`,
  is_count: `def is_count(v):
    return type(v) is int and 0 <= v <= 10_000`,
  is_number: `def is_number(v):
    return type(v) in (int, float) and abs(v) < 2**63`,
  is_texts: `def is_texts(v):
    return type(v) is list and all(map(is_text, v))`,
  is_json: `def is_json(v):
    return v is None or type(v) is bool or is_text(v) or is_number(v) or is_list(v) or is_record(v)`,
  is_list: `def is_list(v):
    return type(v) is list and all(map(is_json, v))`,
  is_record: `def is_record(v):
    return type(v) is dict and all(is_text(key) and is_json(item) for key, item in v.items())`,
  is_internal: `def is_internal(error):
    """Whether Python raised it, for a mistake in the code. What the code raises on purpose is a refusal."""
    last = error.__traceback__
    while last.tb_next:
        last = last.tb_next
    on_purpose = dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS"
    mistakes = (AttributeError, IndexError, KeyError, NameError, TypeError, ZeroDivisionError)
    return isinstance(error, mistakes) and not on_purpose`,
};

const GUARDS: Record<PythonKind, [guard: keyof typeof DEFINITIONS, parameter: string, words: string]> = {
  text: ['is_text', 'text', 'any text'],
  bytes: ['is_bytes', 'data', 'any bytes'],
  record: ['is_record', 'record', 'any JSON object'],
  list: ['is_list', 'items', 'any JSON array'],
  texts: ['is_texts', 'texts', 'any list of texts'],
  number: ['is_count', 'count', 'any whole number up to 10,000'],
  real: ['is_number', 'number', 'any number'],
};

const short = (name: string): string => name.slice(name.lastIndexOf('.') + 1);
const call = (name: string, args: string, isAsync: boolean): string => `${isAsync ? 'await ' : ''}${name}(${args})`;
const holdsAnyType = ({ kinds }: Callable<PythonKind>): boolean => kinds.includes('record') || kinds.includes('list');

type Shape = Pick<Callable<PythonKind>, 'kinds' | 'example' | 'isAsync'>;

function law(name: string, text: string, { kinds, example, isAsync }: Shape, body: (args: string) => string[]): Law {
  // A parameter must not hide a module of the same name.
  const named = kinds.map((kind, at) => GUARDS[kind][1] + (kinds.indexOf(kind) < at ? at + 1 : ''));
  const parameters = named.map((parameter) =>
    new RegExp(`\\b${parameter}\\.`).test(body('').join(' ')) ? `${parameter}_` : parameter,
  );
  const guard = kinds.map((kind, at) => `not ${GUARDS[kind][0]}(${parameters[at]})`).join(' or ');
  const lines = [`"""${text}."""`, `if ${guard}:`, '    return', ...body(parameters.join(', '))];
  const head = `${isAsync ? 'async ' : ''}def ${name}(${parameters.join(', ')}):`;
  return { name, text, example, source: [head, ...lines].join('\n    ') };
}

function roundTripLaw({ write, read, kind, example, isAsync }: RoundTrip<PythonKind>): Law {
  const text = `${short(read)}(${short(write)}(v)) equals v for ${GUARDS[kind][2]} that ${short(write)} accepts`;
  return law(`${short(write)}_then_${short(read)}`, text, { kinds: [kind], example: [example], isAsync }, (value) => [
    'try:',
    `    written = ${call(write, `copy.deepcopy(${value})`, isAsync)}`,
    'except Exception:',
    '    return  # Refusing a value is fine. Changing it is not.',
    `read = ${call(read, 'written', isAsync)}`,
    `assert read == ${value}`,
  ]);
}

function noInternalErrorLaw(callable: Callable<PythonKind>): Law {
  const { name, kinds, isAsync } = callable;
  const domain = [...new Set(kinds)].map((kind) => GUARDS[kind][2]).join(' and ');
  const wrongShape = [
    'except (AttributeError, KeyError, TypeError):',
    '    pass  # That is how Python refuses data of another shape.',
  ];
  return law(`${short(name)}_fails_cleanly`, `${short(name)} has no internal error on ${domain}`, callable, (args) => [
    'try:',
    `    ${call(name, args, isAsync)}`,
    ...(holdsAnyType(callable) ? wrongShape : []),
    'except Exception as error:',
    '    if is_internal(error):',
    '        raise',
  ]);
}

function unchangedLaw(callable: Callable<PythonKind>): Law {
  const { name, isAsync } = callable;
  return law(`${short(name)}_keeps_arguments`, `${short(name)} leaves its arguments unchanged`, callable, (args) => [
    `passed = [copy.deepcopy(value) for value in [${args}]]`,
    'try:',
    `    ${call(name, '*passed', isAsync)}`,
    'except Exception:',
    '    pass  # Refusing them is fine.',
    `assert passed == [${args}]`,
  ]);
}

export function writePythonLaws(
  { roundTrips, callables }: Tried<PythonKind>,
  file: string,
): { text: string; rules: Record<string, DraftedRule> } {
  const canChange = (callable: Callable<PythonKind>): boolean =>
    holdsAnyType(callable) || callable.kinds.includes('texts');
  const all = [
    ...roundTrips.map(roundTripLaw),
    ...callables.flatMap((callable) => [
      noInternalErrorLaw(callable),
      ...(callable.keepsArguments && canChange(callable) ? [unchangedLaw(callable)] : []),
    ]),
  ];
  // Two modules may each have a function of one name.
  const laws = all.filter(({ name }, at) => all.findIndex((other) => other.name === name) === at).slice(0, MAX_LAWS);
  const sources = laws.map(({ source }) => source);
  const definitions = definitionsFor(sources.join('\n'), DEFINITIONS);
  const code = [...definitions, ...sources].join('\n\n\n');
  const called = [...roundTrips.flatMap(({ write, read }) => [write, read]), ...callables.map(({ name }) => name)];
  const modules = called
    .filter((name) => code.includes(` ${name}(`))
    .map((name) => name.slice(0, name.lastIndexOf('.')));
  const imports = [
    ['copy', 'dis'].filter((module) => new RegExp(`\\b${module}\\.`).test(code)),
    [...new Set(modules)].toSorted(),
  ];
  const head = [
    '# Drafted from the public functions of this package, by their names and by trying them. Each law is a guess: review it.\n' +
      '# A law raises when its rule is broken, and returns early on input that the rule does not cover.',
    ...imports.filter((group) => group.length > 0).map((group) => group.map((module) => `import ${module}`).join('\n')),
  ];
  return { text: `${head.join('\n\n')}\n\n\n${code}\n`, rules: rulesFor(laws, file) };
}
