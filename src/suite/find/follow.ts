// Follows a command through the project's scripts, down to the programs that run tests.
import { posix } from 'node:path';
import { isInside } from '../../core/paths.ts';
import { shellWord } from '../../core/text.ts';
import { adopted } from '../runners/runners.ts';
import type { Sources, Suite } from '../suite.ts';
import { makeScripts } from './make.ts';
import { packageScripts, type Script } from './package-scripts.ts';
import { commandsOf, unquoted } from './shell.ts';
import { nycPreloads, unwrap } from './wrappers.ts';

/** `inspects` reads the code and runs none of it. `other` may be a build, or tests by a runner that has no adapter. */
export type Step = Suite & { role: 'tests' | 'inspects' | 'needs-network' | 'trivial' | 'other'; script: string };

const MAX_DEPTH = 8;
const TRIVIAL = /^(echo|printf|true|exit|:|set|sleep|wait)$/;
const INSPECTS =
  /^(\S*lint\S*|xo|(semi|ts-)?standard|jshint|jscs|prettier|biome|dprint|oxfmt|tsd|tstyche|attw|knip|flow|size-limit|bundlesize|depcheck|cspell|remark|(vue-)?tsc .*--noEmit|type-coverage|svelte-check|ruff|flake8|black|isort|mypy|pyright|pre-commit|gofmt|staticcheck|go (vet|fmt|build)|cargo (clippy|fmt|check|build)|node (-c|--check)|coverage (report|html|xml)|python3? -m (ruff|flake8|black|isort|mypy|pylint|compileall|py_compile))( |$)|^\S+ \S*\blint\b/;
const INSPECTING_SCRIPT =
  /lint|format|fmt|prettier|style|spell|\b(types?|typings|typecheck|typescript|tsd|dts|size|audit)\b/i;
const NEEDS_NETWORK =
  /^((npm|pnpm|yarn|bun) (i|ci|install|add|audit|dlx|publish|pack)|(python3? -m |uv )?pip3? install|(uv|poetry) (sync|install)|go (get|install|mod)|curl|wget|docker(-compose)?|codecov|coveralls|aud|tox|nox|playwright|cypress|karma|git)( |$)/;

export function follow(
  script: Script,
  sources: Sources,
  outer: { env: string[]; depth: number } = { env: [], depth: 0 },
): Step[] {
  const step = (words: string[], cwd: string, env: string[], isIgnored = false): Step => {
    const { source } = script;
    const suite = adopted(
      { runner: 'command', cwd, env, program: words, args: [], prepare: [], source, isIgnored },
      sources,
    );
    return { ...suite, role: roleOf(suite, script.name), script: script.name };
  };
  const commands = outer.depth < MAX_DEPTH ? commandsOf(script.text) : undefined;
  if (!commands) return [step(['sh', '-c', shellWord(script.text)], script.cwd, outer.env, script.isIgnored)];

  let { cwd } = script;
  let exported = outer.env;
  return commands.flatMap((command): Step[] => {
    const isIgnored = command.isIgnored || script.isIgnored;
    const { words, env } = unwrap(command.words, [...exported, ...nycPreloads(command.words, cwd, sources)]);
    const [program, operand = ''] = words;
    if (program === 'export') exported = [...exported, ...words.slice(1)];
    if (program === 'cd' && isInside(posix.join(cwd, unquoted(operand), '/')))
      cwd = posix.join('/', cwd, unquoted(operand)).slice(1).replace(/\/$/, '');
    if (program === undefined || program === 'export' || program === 'cd') return [];
    const inner =
      packageScripts(words, cwd, sources) ?? makeScripts(words, cwd, sources) ?? shellScript(words, cwd, sources);
    if (!inner) return [step(words, cwd, env, isIgnored)];
    const steps = inner.flatMap((next) =>
      follow(
        {
          ...next,
          name: next.name || script.name,
          source: next.source ?? script.source,
          isIgnored: isIgnored || next.isIgnored,
        },
        sources,
        { env, depth: outer.depth + 1 },
      ),
    );
    // Only a known runner is taken out of a Makefile or a shell script. Anything else may need what is around it.
    const isOpaque = !packageScripts(words, cwd, sources) && !steps.some(({ role }) => role === 'tests');
    return isOpaque && steps.some(({ role }) => role === 'other') ? [step(words, cwd, env, isIgnored)] : steps;
  });
}

function shellScript(words: string[], cwd: string, sources: Sources): Script[] | undefined {
  const [path = '', ...args] = /^(ba)?sh$/.test(words[0] ?? '') ? words.slice(1) : words;
  if (path === '-c' && args.length === 1) return [{ name: '', cwd, text: unquoted(args[0] ?? '') }];
  const source = posix.join(cwd, path);
  if (!source.endsWith('.sh') || !sources.has(source) || args.length > 0) return undefined;
  return [{ name: '', cwd, source, text: sources.text(source).replace(/^\s*#.*\n| "?\$[@*]"?/gm, '') }];
}

function roleOf({ runner, program }: Suite, script: string): Step['role'] {
  const text = program.join(' ');
  if (runner !== 'command') return 'tests';
  if (TRIVIAL.test(program[0] ?? '')) return 'trivial';
  if (NEEDS_NETWORK.test(text)) return 'needs-network';
  return INSPECTS.test(text) || INSPECTING_SCRIPT.test(script) ? 'inspects' : 'other';
}
