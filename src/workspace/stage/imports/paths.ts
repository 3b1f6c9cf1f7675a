// Go and Cargo name the folder of a package in a manifest, so the text tells where it comes from.
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { parse } from 'smol-toml';
import { readIfPresent } from '../../../core/files.ts';
import { isMap } from '../../../core/json.ts';
import { isWithin } from '../../../core/paths.ts';
import { isSample } from '../../../ecosystems/language.ts';
import { sandbox } from '../../../sandbox/sandbox.ts';
import type { Mounted, OwnImport } from './imports.ts';

const MANIFEST = /(^|\/)(go\.(mod|work)|Cargo\.toml|\.cargo\/config(\.toml)?)$/;
const GO_REPLACE = /^\s*(?:replace\s+)?"?([^\s"]+)"?(?:\s+v\S+)?\s*=>\s*(?:"([./][^"]*)"|([./]\S*))/gm;
const GO_USE = /^\s*(?:use\s+)?(?:"([./][^"]*)"|((?:\.|\/(?!\/))\S*))/gm;

interface Declared {
  /** The package that the manifest is of. */
  own?: string;
  /** Where only the folder is named, the name is that of the package in it. */
  paths: { name?: string; path: string }[];
}

export function pathImports({ workspace: { root, store }, manifest }: Mounted): OwnImport[] {
  const files = [...manifest]
    .filter(([file]) => MANIFEST.test(file) && !isSample(file))
    .map(([file, { blob }]) => {
      const isGo = /go\.(mod|work)$/.test(file);
      return { file, isGo, ...(isGo ? goFile : cargoFile)(store.read(blob).toString()) };
    });
  return files.flatMap(({ file, isGo, paths }) =>
    paths.flatMap(({ name: given, path }): OwnImport[] => {
      const at = resolve(root, dirname(file).replace(/(^|\/)\.cargo$/, ''), path);
      // With no mounts, the project's own path is the user's tree.
      if (isWithin(at, root) && (!isAbsolute(path) || sandbox().name === 'bubblewrap')) return [];
      const there = (base: string): string => readIfPresent(join(at, base))?.toString() ?? '';
      const name = given ?? (isGo ? goFile(there('go.mod')) : cargoFile(there('Cargo.toml'))).own;
      const isOwn = files.some((other) => other.isGo === isGo && other.own === name);
      const fix = `In ${file}, name its folder in this repository by a relative path, in place of ${path}.`;
      return name !== undefined && isOwn ? [{ name, status: 'foreign', at, fix }] : [];
    }),
  );
}

function goFile(text: string): Declared {
  return {
    own: /^module\s+"?([^\s"]+)/m.exec(text)?.[1],
    paths: [
      ...[...text.matchAll(GO_REPLACE)].map(([, name, quoted, bare = '']) => ({ name, path: quoted ?? bare })),
      ...[...text.matchAll(GO_USE)].map(([, quoted, bare = '']) => ({ path: quoted ?? bare })),
    ],
  };
}

/** Cargo itself reports a manifest that does not parse. */
function cargoFile(text: string): Declared {
  try {
    const { package: own, paths, lib: _lib, ...tables } = parse(text);
    return {
      own: isMap(own) && typeof own.name === 'string' ? own.name : undefined,
      paths: [
        ...cratesIn(tables),
        ...[paths]
          .flat()
          .filter((path) => typeof path === 'string')
          .map((path) => ({ path })),
      ],
    };
  } catch {
    return { paths: [] };
  }
}

/** Dependencies, patches and replacements, for any platform. */
function cratesIn(table: Record<string, unknown>): Declared['paths'] {
  return Object.entries(table).flatMap(([key, value]) => {
    if (!isMap(value)) return [];
    if (typeof value.path !== 'string') return cratesIn(value);
    return [{ name: typeof value.package === 'string' ? value.package : key.replace(/[:@].*/, ''), path: value.path }];
  });
}
