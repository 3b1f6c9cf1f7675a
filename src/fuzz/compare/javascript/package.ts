// Which modules of an npm package are meant for its users.
import { posix } from 'node:path';
import { isMap, jsonObject } from '../../../core/json.ts';
import type { Sources } from '../../../suite/suite.ts';
import type { Package } from '../language.ts';

const MAX_ENTRIES = 12;
const ENDINGS = ['', '.js', '.ts', '.mjs', '.mts', '.cjs', '.tsx', '/index.js', '/index.ts'];
const CODE = /(?<!\.d)\.[cm]?[jt]sx?$/;

/** The files of an `exports` field, as Node would import them: one for each subpath, or with `all` every condition's. */
function targetsOf(exports: unknown, all: boolean): string[] {
  if (typeof exports === 'string') return CODE.test(exports) || exports.endsWith('*') ? [exports] : [];
  const entries = Object.entries(isMap(exports) || Array.isArray(exports) ? exports : {});
  const wanted = entries.filter(([key]) => all || /^(\.|\d|node$|import$|require$|default$)/.test(key));
  const targets = wanted.map(([, value]) => targetsOf(value, all)).filter((files) => files.length > 0);
  return all || entries[0]?.[0].startsWith('.') ? targets.flat() : (targets[0] ?? []);
}

/** `dist/esm/index.mjs` is built from `src/index.ts`. */
function sourceOf(target: string): string {
  return posix
    .normalize(target)
    .replace(/^((dist|lib|build|out|esm|cjs)\/)*(src\/)?/, 'src/')
    .replace(CODE, '');
}

/** The folder and manifest of the package that has this name, or that holds this path. */
function manifestFor(module: string, sources: Sources): { dir: string; manifest: Record<string, unknown> } | undefined {
  const files = sources.paths.filter((path) => /(^|\/)package\.json$/.test(path) && !path.includes('node_modules/'));
  const path = `${posix.normalize(module).replace(/\/$/, '')}/`;
  for (const file of files.toSorted((a, b) => b.length - a.length)) {
    const dir = posix.dirname(file);
    if (module.startsWith('.') && dir !== '.' && !path.startsWith(`${dir}/`)) continue;
    const manifest = jsonObject(Buffer.from(sources.text(file)));
    // One with no name only says what kind of module a folder holds.
    if (typeof manifest.name === 'string' && (module.startsWith('.') || path.startsWith(`${manifest.name}/`)))
      return { dir, manifest };
  }
  return undefined;
}

export function packageOf(module: string, sources: Sources): Package {
  const found = manifestFor(module, sources);
  if (!found) return { entries: [], access: 'public' };
  const { dir, manifest } = found;
  const { exports, main, name } = manifest;
  const tracked = (stem: string): string | undefined =>
    ENDINGS.map((ending) => posix.join(dir, stem + ending)).find((path) => sources.has(path));
  const given = exports ? targetsOf(exports, false) : [typeof main === 'string' ? main : 'index.js'];
  const entries = given
    .filter((target) => !target.includes('*'))
    .slice(0, MAX_ENTRIES)
    // Tests import either the source or what is built from it, and a function is known only by its identity.
    .flatMap(
      (target) =>
        tracked(target) ?? [tracked(sourceOf(target)) ?? [], exports || main ? posix.join(dir, target) : []].flat(),
    )
    .map((path) => `./${path}`);
  const path = posix.relative(dir, module).replace(CODE, '');
  const matches = (pattern: string): boolean => {
    const [start = '', end] = pattern.split('*');
    return end === undefined ? path === start : path.startsWith(start) && path.endsWith(end);
  };
  const isEntry =
    path === '' ||
    entries.includes(module) ||
    targetsOf(exports, true).some(
      (target) => matches(posix.normalize(target).replace(CODE, '')) || matches(sourceOf(target)),
    );
  const access = isEntry || entries.length === 0 ? 'public' : exports ? 'internal' : 'deep';
  return { entries, access, name: String(name), isPublished: manifest.private !== true };
}

/** The file that Node gives for the name of one of the project's own packages, or for a subpath of it. */
export function moduleNamed(specifier: string, sources: Sources): string | undefined {
  const found = manifestFor(specifier, sources);
  if (!found) return undefined;
  const { exports, name } = found.manifest;
  const subpath = `.${specifier.slice(String(name).length)}`;
  const bySubpath = isMap(exports) && Object.keys(exports)[0]?.startsWith('.') ? exports : { '.': exports };
  const [target = subpath] = Object.entries(bySubpath).flatMap(([key, value]) => {
    const [start = '', end] = key.split('*');
    const isMatch = end === undefined ? key === subpath : subpath.startsWith(start) && subpath.endsWith(end);
    const middle = subpath.slice(start.length, subpath.length - (end?.length ?? 0));
    return isMatch ? targetsOf(value, false).map((file) => file.replace('*', () => middle)) : [];
  });
  return `./${posix.join(found.dir, target)}`;
}
