// Compared calls in JavaScript and TypeScript. A module is a path from the root that starts with `./`.
import { readFileSync } from 'node:fs';
import { packageFile } from '../../../core/home.ts';
import { shellWord } from '../../../core/text.ts';
import { printCall, printText } from '../../input/print.ts';
import type { Value } from '../../input/value.ts';
import type { Shape, Step } from '../call.ts';
import type { Language } from '../language.ts';
import { holesOf, modulesOf, printSteps, type Words } from '../print-steps.ts';
import { packageOf } from './package.ts';

const printValue = (value: Value): string => printCall('', [value]).slice(1, -1);
const member = (name: string): string => (/^[a-z_$][\w$]*$/i.test(name) ? `.${name}` : `[${printText(name)}]`);
const assign: Words['assign'] = (name, value) => `const ${name} = ${value}`;

/** A function of the shape's holes. The modules are `lib0`, `lib1` and so on. */
function printFunction(shape: Shape, modules: string[]): string {
  const callee = ({ from, path }: Step, receiver?: string): string => {
    if (receiver !== undefined) return receiver + path.map(member).join('');
    const lib = `lib${modules.indexOf(from as string)}`;
    // A module that is itself the function in one version may have it as its default export in the other.
    return path[0] === 'default'
      ? `(${lib}.default ?? ${lib})${path.slice(1).map(member).join('')}`
      : lib + path.map(member).join('');
  };
  const holes = holesOf(shape);
  const lines = printSteps(shape, holes, { callee, assign });
  const body =
    lines.length > 1
      ? `{\n${[...lines.slice(0, -1), `return ${lines.at(-1)}`].map((line) => `  ${line};\n`).join('')}}`
      : lines[0];
  return `${shape.slice(0, -1).some(({ isAwaited }) => isAwaited) ? 'async ' : ''}(${holes.join(', ')}) => ${body}`;
}

const CALLABLE = "const callable = (value) => typeof value === 'function';";

function preamble(shapes: Shape[], load: (module: string) => string): string[] {
  return [
    ...modulesOf(shapes).map((module, at) => `const lib${at} = await ${load(printText(module))};`),
    ...(shapes.flat().some(({ isLookup }) => isLookup) ? [CALLABLE] : []),
  ];
}

export const javascript: Language = {
  name: 'javascript',
  source: /(?<!\.d)\.[cm]?[jt]sx?$/,
  packageOf,
  moduleOf: (path) => `./${path}`,
  env: () => [],
  exportsCommand: `${shellWord(process.execPath)} "$PROOFHOUSE_TOOLS/list-exports.js"`,
  law: (shapes) => ({
    file: '.probe/call.mjs',
    text: [
      'const { guarded, load } = await import(`${process.env.PROOFHOUSE_TOOLS}/guard.js`);',
      ...preamble(shapes, (module) => `load(${module}).catch(() => ({}))`),
      `const shapes = [\n${shapes.map((shape) => printFunction(shape, modulesOf(shapes))).join(',\n')}];`,
      'export const call = (shape, _watches, ...values) => guarded(shapes[shape], values);',
    ].join('\n'),
  }),
  probe: ({ shape, input }) => ({
    command: 'node .probe/call.mjs',
    files: {
      'call.mjs': [
        "import { load, report } from './observe.mjs';",
        '',
        ...preamble([shape], (module) => `load(${module})`),
        `const call = ${printFunction(shape, modulesOf([shape]))};`,
        `await report(call, [${input.map(printValue).join(', ')}]);`,
        '',
      ].join('\n'),
      // A record carries its own copy, so that it means the same in every later release.
      'observe.mjs': readFileSync(packageFile('dist/observe.js'), 'utf8'),
    },
  }),
  show({ shape, input }) {
    const callee = ({ path, label = 'lib' }: Step, receiver?: string): string => {
      const [first = '', ...rest] = receiver === undefined ? path : [receiver, ...path];
      return (first === 'default' ? label : first) + rest.map(member).join('');
    };
    return printSteps(shape, input.map(printValue), { callee, assign }, true).join('; ');
  },
};
