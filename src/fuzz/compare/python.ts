// Compared calls in Python. A module is its dotted name.
import { readFileSync } from 'node:fs';
import { packageFile } from '../../core/home.ts';
import { pythonPath } from '../../suite/find/python.ts';
import type { Sources } from '../../suite/suite.ts';
import { printPython, PYTHON_IMPORTS } from '../input/print-python.ts';
import type { Shape, Step } from './call.ts';
import type { Language, Package } from './language.ts';
import { holesOf, modulesOf, printSteps, type Words } from './print-steps.ts';

const assign: Words['assign'] = (name, value) => `${name} = ${value}`;
const OBSERVE = 'proofhouse_observe';

/** The modules are `lib0`, `lib1` and so on. */
function printFunction(name: string, shape: Shape, modules: string[]): string {
  const callee = ({ from, path }: Step, receiver?: string): string =>
    [receiver ?? `lib${modules.indexOf(from as string)}`, ...path].join('.');
  const holes = holesOf(shape);
  const lines = printSteps(shape, holes, { callee, assign });
  const isAsync = shape.slice(0, -1).some(({ isAwaited }) => isAwaited);
  const body = [...lines.slice(0, -1), `return ${lines.at(-1)}`].map((line) => `    ${line}\n`).join('');
  return `${isAsync ? 'async ' : ''}def ${name}(${holes.join(', ')}):\n${body}`;
}

function moduleOf(path: string, sources: Sources): string {
  const names = path.replace(/(\/__init__)?\.py$/, '').split('/');
  const top = names.findIndex((_, at) => sources.has(`${names.slice(0, at + 1).join('/')}/__init__.py`));
  return names.slice(top >= 0 ? top : /^(src|lib)\//.test(path) ? 1 : 0).join('.');
}

/** Users import a function from the outermost package that has it. */
function packageOf(module: string, sources: Sources): Package {
  const names = module.split('.');
  const entries = names.map((_, at) => names.slice(0, at + 1).join('.')).filter((name) => !/(^|\.)_/.test(name));
  const isPackage = ['', 'src/', 'lib/'].some((dir) => sources.has(`${dir}${names[0]}/__init__.py`));
  const isPublished = isPackage && ['pyproject.toml', 'setup.py', 'setup.cfg'].some((file) => sources.has(file));
  return { entries, access: entries.includes(module) ? 'public' : 'internal', isPublished };
}

export const python: Language = {
  name: 'python',
  source: /\.py$/,
  packageOf,
  moduleOf,
  env: (sources) => ['PYTHONHASHSEED=0', ...pythonPath(sources, '')],
  exportsCommand: 'python3 -B "$PROOFHOUSE_TOOLS/python/proofhouse_exports.py"',
  law: (shapes) => ({
    file: '.probe/call.py',
    text: [
      'from proofhouse_guard import guarded, load',
      ...modulesOf(shapes).map((module, at) => `lib${at} = load(${printPython(module)})`),
      ...shapes.map((shape, at) => printFunction(`shape${at}`, shape, modulesOf(shapes))),
      `SHAPES = [${shapes.map((_, at) => `shape${at}`).join(', ')}]`,
      'def call(shape, watches, *values):\n    return guarded(SHAPES[shape], values, watches)\n',
    ].join('\n'),
  }),
  probe({ shape, input }) {
    const values = input.map(printPython).join(', ');
    return {
      command: 'python3 -B .probe/call.py',
      files: {
        'call.py': [
          ...PYTHON_IMPORTS.filter((line) => values.includes(line.split(' ').at(-1)!)),
          `from ${OBSERVE} import load, report\n`,
          ...modulesOf([shape]).map((module, at) => `lib${at} = load(${printPython(module)})`),
          `\n\n${printFunction('call', shape, modulesOf([shape]))}\n`,
          `report(call, [${values}])\n`,
        ].join('\n'),
        // A record carries its own copy, so that it means the same in every later release.
        [`${OBSERVE}.py`]: readFileSync(packageFile(`dist/python/${OBSERVE}.py`), 'utf8'),
      },
    };
  },
  show({ shape, input }) {
    const callee = ({ path }: Step, receiver?: string): string => [receiver ?? [], path].flat().join('.');
    return printSteps(shape, input.map(printPython), { callee, assign }, true).join('; ');
  },
};
