// Why a test failed, as far as its message and the change can tell.
import { posix } from 'node:path';
import { statOf } from '../../core/files.ts';
import { isInside } from '../../core/paths.ts';
import { errorLine, normalise } from '../../probe/normalise.ts';
import type { Sources, TestResult } from '../../suite/suite.ts';
import { escapePattern } from '../../suite/words.ts';

const ASSERTION = /^\s*(\w*Assertion\w*|assert\b|(Error: )?expect\(|expected\b)/i;
const THROWN = /^\s*([\w.]*(Error|Exception)\b|panic: )/;
const NO_NETWORK =
  /\bENOTFOUND|EAI_AGAIN|ENETUNREACH|ECONNREFUSED|getaddrinfo|name resolution|fetch failed|Network is unreachable|Connection ?refused|dial (tcp|udp)|URLError|ConnectionError/i;
const NOT_THERE =
  /\b(ENOENT|EACCES|EROFS|EPERM)\b|No such file|FileNotFoundError|Permission ?(denied|Error)|Read-only file|not found|not natively supported/i;
const NO_PACKAGE =
  /(?:No module named|Cannot find (?:module|package)|Failed to (?:resolve import|load url)|no required module provides package|module providing package|no matching package named) ['"`]?(@?\w[\w@./-]*)/;
const MANIFEST =
  /(^|\/)(package\.json|pyproject\.toml|setup\.(py|cfg)|requirements[^/]*(\/[^/]*)?\.txt|go\.mod|Cargo\.toml)$/;
const MISSING_NAME = [
  /cannot import name '(\w+)'|has no attribute '(\w+)'|does not have the attribute '(\w+)'|name '(\w+)' is not defined/,
  /unexpected keyword argument '(\w+)'|export named '(\w+)'|Named export '(\w+)'|no exported member (?:named )?'(\w+)'/,
  /(\w+)\)? is not (?:a function|a constructor|defined)|Property '(\w+)' does not exist/,
  /undefined: (?:\w+\.)?(\w+)|has no field or method (\w+)|unknown field (\w+)|(?:cannot find \w+|unresolved import|no method named) `(?:[\w:]+::)?(\w+)`/,
];
const MISSING_MODULE = /(?:No module named|Cannot find module|Failed to (?:resolve import|load url)) ['"]?([^'"\s]+)/;

const messageOf = (test: TestResult): string => test.failure?.message ?? '';

/** The failure without its times, places and ids. */
export function symptomOf(test: TestResult): string {
  return normalise(messageOf(test), '\0').replace(/(?<=\.\w{1,4}):\d+(:\d+)?/g, '');
}

/** The error that several tests share, where the code threw it. An assertion says too little to be a cause. */
export function thrownBy(test: TestResult): string | undefined {
  const message = messageOf(test);
  const isThrown = test.titles.length === 0 || (THROWN.test(message) && !ASSERTION.test(message));
  return isThrown ? errorLine(symptomOf(test)).replace(/ (imported )?from .*/, '') : undefined;
}

/** The package of someone else's that the test could not import. */
export function missingPackage(test: TestResult, ...versions: Sources[]): string | undefined {
  const [said, name] = NO_PACKAGE.exec(messageOf(test)) ?? [];
  // Python names the outermost package that it lacks, so it has found the one before a dot.
  if (name === undefined || (said?.startsWith('No module named') && name.includes('.'))) return undefined;
  const depth = name.startsWith('@') ? 2 : /^\w+\.\w+\//.test(name) ? 3 : 1;
  const top = name.split('/').slice(0, depth).join('/');
  const isOwn = (path: string, sources: Sources): boolean => {
    if (path.endsWith('package.json')) return sources.text(path).includes(`"name": "${top}"`);
    if (path.endsWith('go.mod')) return name.startsWith(/^module (\S+)/m.exec(sources.text(path))?.[1] ?? ' ');
    return path.startsWith(`${top}/`) || [`/${top}.py`, `/${top}/__init__.py`].some((end) => `/${path}`.endsWith(end));
  };
  return versions.some((sources) => sources.paths.some((path) => isOwn(path, sources))) ? undefined : top;
}

export function isDeclared(name: string, sources: Sources): boolean {
  const pattern = new RegExp(`(?<![\\w/@])(py(thon)?-?)?${escapePattern(name).replaceAll('_', '[-_]')}(?![\\w])`, 'i');
  return sources.paths.some((path) => MANIFEST.test(path) && pattern.test(sources.text(path)));
}

/** Whether it failed for want of the network, a package, a program or a file: things that a sandbox may lack. */
export function isWanting(test: TestResult, ...versions: Sources[]): boolean {
  const message = messageOf(test);
  if (NO_NETWORK.test(message) || missingPackage(test, ...versions) !== undefined) return true;
  return NOT_THERE.test(message) && !ASSERTION.test(message);
}

/** Whether it could not open a `.env` that the user has, and that no version holds. */
export function wantsLeftOutSettings(test: TestResult, root: string, sources: Sources): boolean {
  const path = /(?:ENOENT|No such file)[^]*?'((?:[\w./-]+\/)?\.env[\w.]*)'/.exec(messageOf(test))?.[1];
  return path !== undefined && !sources.has(posix.normalize(path)) && statOf(posix.join(root, path)) !== undefined;
}

export const needsNetwork = (test: TestResult): boolean => NO_NETWORK.test(messageOf(test));

/** Whether the test failed on a name or a module that the change took out of these files. */
export function isGone(test: TestResult, changed: string[], base: Sources, change: Sources): boolean {
  const message = messageOf(test);
  const module = MISSING_MODULE.exec(message)?.[1];
  const stem = (path: string): string => posix.parse(path.replace(/\/(index|__init__)\.\w+$/, '')).name;
  if (module !== undefined) {
    const last = module.includes('/') ? stem(module) : module.split('.').at(-1);
    const isRemoved = (path: string): boolean =>
      !change.has(path) && [stem(path), ...path.split('/')].includes(last ?? '');
    return changed.some(isRemoved) || (isDeclared(module, base) && !isDeclared(module, change));
  }
  const name = MISSING_NAME.flatMap((pattern) => pattern.exec(message)?.slice(1) ?? []).find(Boolean);
  if (name === undefined) return false;
  // A comment may still mention it.
  const has = (text: string): boolean => new RegExp(`^(?!\\s*(#|//|/?\\*)).*\\b${name}\\b`, 'm').test(text);
  return changed.some((path) => has(base.text(path)) && !has(change.text(path)));
}

/** The files of the project that a failed import may have meant. */
export function missingModulePaths(test: TestResult, sources: Sources): string[] {
  const module = MISSING_MODULE.exec(messageOf(test))?.[1];
  if (module === undefined) return [];
  if (!module.includes('/')) {
    const dirs = ['', 'src/', 'lib/'].filter((dir) => sources.has(`${dir}${module.split('.')[0]}/__init__.py`));
    return dirs.map((dir) => `${dir}${module.replaceAll('.', '/')}.py`);
  }
  const importers = sources.paths.filter((path) => /\.[cm]?[jt]sx?$/.test(path) && sources.text(path).includes(module));
  const stems = module.startsWith('.') ? importers.map((path) => posix.join(posix.dirname(path), module)) : [module];
  return stems.filter(isInside).flatMap((stem) => (posix.extname(stem) ? [stem] : [`${stem}.js`, `${stem}.ts`]));
}
