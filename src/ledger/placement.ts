// What git knows of the ledger that its folder on disk does not show.
import { lstatSync } from 'node:fs';
import { join, posix } from 'node:path';
import { CONFIG_FILE } from '../config/config.ts';
import { GENERATED_MARK, isOwnFile, unlessNone } from '../config/own-files.ts';
import type { Project } from '../config/project.ts';
import { UsageError } from '../core/errors.ts';
import { readIfPresent } from '../core/files.ts';
import { isWithin } from '../core/paths.ts';
import { shellWord } from '../core/text.ts';
import { gitEntries, tryGit } from '../git/git.ts';
import { eventSchema } from './event.ts';
import { parseStored, type Fault, type Folder } from './folder.ts';
import { completeRecord, fingerprint, idOf, numberOf } from './record.ts';

/** A file that a sparse checkout left out would be taken for one that was never written, or was deleted. */
export function requireCheckedOut({ root, config }: Project): void {
  const files = [CONFIG_FILE, unlessNone(config.changelog)];
  const places = [config.exploits, unlessNone(config.tests), ...files].filter((place) => place !== undefined);
  const absent = gitEntries(root, ['--literal-pathspecs', 'ls-files', '-z', '-t', '--', ...places])
    .flatMap((entry) => (entry.startsWith('S ') ? entry.slice(2) : []))
    .filter((path) => files.includes(path) || isOwnFile(config, path, () => Buffer.from(GENERATED_MARK)))
    .filter((path) => !lstatSync(join(root, path), { throwIfNoEntry: false }));
  if (absent.length === 0) return;
  const lacking = places.filter((place) => absent.some((path) => place === '.' || isWithin(path, place)));
  // In cone mode only folders can be added.
  const cone = tryGit(root, ['config', '--bool', 'core.sparseCheckoutCone'])?.includes('true');
  const added = lacking.map((place) => (cone ? (files.includes(place) ? posix.dirname(place) : place) : `/${place}`));
  throw new UsageError(
    'sparse-checkout',
    `This sparse checkout leaves out ${lacking.join(', ')}, so the ledger cannot be read whole.`,
    `Run "git sparse-checkout add ${added.map(shellWord).join(' ')}".`,
  );
}

/** The number after the last that is taken. A record that is only gone from the disk still holds its id. */
export function nextNumber({ root }: Project, folder: Folder): number {
  const known = [
    ['ls-files', '-z'],
    ['ls-tree', '-z', '--name-only', 'HEAD'],
  ]
    .flatMap((args) => gitEntries(root, ['--literal-pathspecs', ...args, '--', `${folder.name}/`]))
    .filter((path) => posix.dirname(path) === folder.name)
    .flatMap((path) => /^EXP-\d{3,9}(?=\.json$)/.exec(posix.basename(path)) ?? []);
  return Math.max(0, ...[...folder.ids, ...known].map(numberOf)) + 1;
}

const STORED = ['EXP-*.json', 'events/supersede-*.json', 'events/accept-*.json'];

/**
 * Records and events outside the ledger's folder, as a merge leaves them where the other side moved it. A copy of what
 * the ledger has is none, nor is anything below a folder with a config of its own, which is another project.
 */
export function strandedFaults(project: Project, folder: Folder): Fault[] {
  const { root } = project;
  const patterns = [CONFIG_FILE, ...STORED].map((name) => `:(glob)**/${name}`);
  const entries = gitEntries(root, [
    'ls-files',
    '-z',
    '-t',
    '--cached',
    '--others',
    '--exclude-standard',
    '--',
    ...patterns,
  ]);
  const paths = new Set(entries.map((entry) => entry.slice(2)));
  const homeOf = (path: string): string => posix.dirname(isEvent(path) ? posix.dirname(path) : path);
  const isNested = (dir: string): boolean =>
    dir !== '.' && (paths.has(`${dir}/${CONFIG_FILE}`) || isNested(posix.dirname(dir)));
  const outside = [...paths].filter(
    (path) => path.endsWith('.json') && homeOf(path) !== folder.name && !isNested(homeOf(path)),
  );
  if (outside.length === 0) return [];

  const prints = new Set(folder.entries.map(({ record }) => fingerprint(record)));
  const events = new Set(folder.entries.flatMap((entry) => entry.events.map(({ path }) => path)));
  const taken = new Set(folder.ids);
  const elsewhere = `If it belongs to another project, give that project's folder a ${CONFIG_FILE}.`;
  return outside.flatMap((file): Fault[] => {
    const bytes =
      readIfPresent(join(root, file)) ??
      (entries.includes(`S ${file}`) && tryGit(root, ['cat-file', 'blob', `:0:${file}`]));
    const fault = (says: string): Fault[] => [
      { code: 'stranded-record', file, message: `${file} ${says} ${elsewhere}` },
    ];
    if (!bytes) return [];
    if (isEvent(file)) {
      if (events.has(`events/${posix.basename(file)}`) || 'fault' in parseStored(bytes, eventSchema)) return [];
      return fault(`is an event outside the ledger, so it does not count. Move it to ${folder.name}/events/.`);
    }
    const parsed = parseStored(bytes, completeRecord);
    if ('fault' in parsed || prints.has(fingerprint(parsed.value))) return [];
    const { id } = parsed.value;
    const free = taken.has(id) ? idOf(Math.max(...[...taken].map(numberOf)) + 1) : id;
    taken.add(free);
    const rename = free === id ? '' : `, set its "id" to ${free}`;
    return fault(
      `is a record outside the ledger, so it is never replayed. Move it to ${folder.name}/${free}.json${rename}, bring the versions/ and events/ beside it along, and run "proofhouse generate-tests".`,
    );
  });
}

const isEvent = (path: string): boolean => !posix.basename(path).startsWith('EXP-');
