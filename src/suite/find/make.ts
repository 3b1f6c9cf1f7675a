// The recipes that `make TARGET` would run, for a Makefile of plain rules and variables.
import { posix } from 'node:path';
import { shellWord } from '../../core/text.ts';
import type { Sources } from '../suite.ts';
import type { Script } from './package-scripts.ts';

const VARIABLE = /^(?:export +)?(\w+) *[:?]*= *(.*)$/gm;
const RULE = /^([\w./ -]+?) *:(?!=)(.*)\n((?:\t.*\n|#.*\n|\n)*)/gm;
const MAX_EXPANSIONS = 5;

/** `undefined` where the command is not `make`, or only make itself can tell what it runs. */
export function makeScripts([program, ...targets]: string[], cwd: string, sources: Sources): Script[] | undefined {
  const source = ['GNUmakefile', 'Makefile', 'makefile']
    .map((name) => posix.join(cwd, name))
    .find((path) => sources.has(path));
  if (program !== 'make' || !source || targets.length === 0) return undefined;
  const text = `${sources.text(source).replace(/\\\r?\n\s*/g, ' ')}\n`;
  const variables = new Map([...text.matchAll(VARIABLE)].map(([, name = '', value = '']) => [name, value])).set(
    'MAKE',
    'make',
  );
  const expand = (line: string, depth = 0): string =>
    line.replace(/(?<!\$)\$[({](\w+)[)}]/g, (whole, name: string) =>
      depth < MAX_EXPANSIONS ? expand(variables.get(name) ?? '', depth + 1) : whole,
    );
  // A value that names another variable may need one of the machine's.
  const exported = [...text.matchAll(/^export +(\w+) *[:?]*= *([^$#\n]*)$/gm)]
    .map(([, name = '', value = '']) => `export ${name}=${shellWord(value.trim())}; `)
    .join('');
  const scripts: Script[] = [];
  for (const name of targets.filter((word) => !/^-|=/.test(word))) {
    const [, , needs = '', recipe = ''] =
      [...text.matchAll(RULE)].find(([, names = '']) => names.split(' ').includes(name)) ?? [];
    if (needs === '' && recipe === '') return undefined;
    const needed = expand(needs.replace(/#.*/, ''))
      .split(/\s+/)
      .filter((need) => text.includes(`\n${need}:`) || text.startsWith(`${need}:`));
    scripts.push(...needed.map((need) => ({ name: need, cwd, source, text: `make ${need}` })));
    for (const [, marks = '', line = ''] of recipe.matchAll(/^\t([@+-]*)([^#\n].*)/gm))
      scripts.push({
        name,
        cwd,
        source,
        text: exported + expand(line).replaceAll('$$', '$'),
        isIgnored: marks.includes('-'),
      });
  }
  return scripts;
}
