// Repositories of proofhouse's own: the one in each copy, and scratch ones for diffs. The user's is never written.
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { environment } from '../../core/environment.ts';
import { MachineError } from '../../core/errors.ts';
import { encodeNames } from '../../core/file-names.ts';
import { writeFiles } from '../../sandbox/box.ts';
import { startProcess } from '../../sandbox/process.ts';
import type { FileEntry, Manifest } from './manifest.ts';
import type { Store } from './store.ts';

/** No setting of the user's or the machine's applies to these repositories. */
export const PRIVATE_GIT: Record<string, string> = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_COUNT: '0',
  GIT_CONFIG_PARAMETERS: '',
  GIT_ATTR_NOSYSTEM: '1',
  XDG_CONFIG_HOME: '/dev/null',
};

/** The same for every version, so that a commit tells nothing but its content. */
const COMMITTER = 'proofhouse <proofhouse@localhost> 946684800 +0000';
const CHUNK_BYTES = 2 ** 16;

export function initRepository(dir: string): void {
  for (const folder of ['objects/pack', 'refs/heads']) fs.mkdirSync(join(dir, '.git', folder), { recursive: true });
  writeFiles(join(dir, '.git'), {
    HEAD: 'ref: refs/heads/main\n',
    'info/exclude': '/.probe\n',
    config: '[core]\n\trepositoryformatversion = 0\n[user]\n\tname = proofhouse\n\temail = proofhouse@localhost\n',
  });
}

export interface Import {
  branch: string;
  files: Manifest;
  /** A tree to start from, and what to take out of it. */
  onto?: { tree: string; objects: string; removed: string[] };
  /** Called with each file's content, which is then read only once. */
  each?: (path: string, entry: FileEntry, content: Buffer) => void;
}

/** Makes each import a commit with no parent. git works on one file while the next is being read. */
export async function importCommits(store: Store, dir: string, imports: Import[], then?: string): Promise<string> {
  const alternates = imports.flatMap(({ onto }) => (onto ? [quoted(onto.objects)] : []));
  const env = { ...PRIVATE_GIT, PATH: environment().PATH, GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates.join(':') };
  const importer =
    'git -c pack.compression=0 -c core.bigFileThreshold=16m -c core.fsync=none -c fastimport.unpackLimit=0 fast-import --quiet --depth=0';
  // glibc would give zlib's buffers back to the system after every file, which triples the time.
  const tuned = { ...env, MALLOC_TRIM_THRESHOLD_: String(2 ** 26) };
  const { child, ended, kill } = startProcess({
    argv: ['/bin/sh', '-c', `${importer} && ${then ?? ':'}`],
    cwd: dir,
    env: tuned,
  });
  const heard = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
  child.stdout?.on('data', (chunk: Buffer) => heard.stdout.push(chunk));
  child.stderr?.on('data', (chunk: Buffer) => heard.stderr.push(chunk));
  try {
    let parts: Buffer[] = [];
    let size = 0;
    for (const part of stream(store, imports)) {
      parts.push(part);
      size += part.length;
      if (size < CHUNK_BYTES) continue;
      // The last part may be very large, so it is not copied.
      child.stdin?.write(Buffer.concat(parts.slice(0, -1)));
      child.stdin?.write(part);
      [parts, size] = [[], 0];
      if (child.stdin?.writableNeedDrain) await Promise.race([once(child.stdin, 'drain').catch(() => {}), ended]);
    }
    child.stdin?.end(Buffer.concat(parts));
  } catch (error) {
    kill();
    await ended;
    throw error;
  }
  if ((await ended).exit !== 0)
    throw new MachineError('git-failed', `git failed in ${dir}: ${Buffer.concat(heard.stderr).toString().trim()}`);
  return Buffer.concat(heard.stdout).toString('latin1');
}

function* stream(store: Store, imports: Import[]): Generator<Buffer> {
  for (const { branch, files, onto, each } of imports) {
    yield Buffer.from(`commit refs/heads/${branch}\ncommitter ${COMMITTER}\ndata 8\nVersion\n`);
    if (onto)
      yield Buffer.from(
        encodeNames(`M 040000 ${onto.tree} ""\n${onto.removed.map((path) => `D ${quoted(path)}\n`).join('')}`),
      );
    for (const [path, entry] of files) {
      const content = store.read(entry.blob);
      each?.(path, entry, content);
      yield Buffer.from(encodeNames(`M ${entry.mode} inline ${quoted(path)}\ndata ${content.length}\n`));
      yield content;
    }
    yield Buffer.from('\n');
  }
}

export function quoted(path: string): string {
  return `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
}
