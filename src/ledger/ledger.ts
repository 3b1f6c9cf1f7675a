import { join } from 'node:path';
import type { Project } from '../config/project.ts';
import { digestOf } from '../core/digest.ts';
import { UsageError } from '../core/errors.ts';
import { failureKey, whyUnrecordable } from '../core/failure.ts';
import { createAtomic, readIfPresent, storedJson, writeAtomic } from '../core/files.ts';
import type { Target, Targets } from '../core/target.ts';
import type { Reproduction, Trial, Version } from '../core/types.ts';
import { gitEntries } from '../git/git.ts';
import type { ReplayNote } from './changelog-line.ts';
import { updateChangelog } from './changelog.ts';
import { eventPath, type Acceptance, type LedgerEvent } from './event.ts';
import { entryOf, readFolder, standingNow, storedData, type LedgerEntry, type Folder } from './folder.ts';
import { whileLocked } from './lock.ts';
import { nextNumber, requireCheckedOut } from './placement.ts';
import { fingerprint, idOf, RECORD_SCHEMA_FILE, recordJsonSchema, type ExploitRecord } from './record.ts';
import { readTests, runnerOf, writeTests } from './tests.ts';

/** A record that no event has superseded. `reproduction` is its replacement probe, where it has one. */
export interface LiveExploit {
  id: string;
  title: string;
  reproduction: Reproduction;
  /** Set while an `accept` event holds. */
  accepted?: Acceptance;
}

interface Proof {
  target: Target;
  version: Version;
  trial: Trial;
  foundBy: string;
}

/** What the loop and the recording commands need. */
export interface Ledger {
  /** The target's records. A corrupt record is an error that names it. */
  live(target: Target): LiveExploit[];
  /**
   * Keeps a trial that failed on `version` and cites a known rule, with its rate, its test and its changelog line.
   * The same failure is never kept twice, and a call that a kill cut short can be repeated.
   */
  record(proof: Proof): Promise<{ id: string; fresh: boolean }>;
  /** Can be repeated with the same arguments. `probe` takes over on current versions. */
  supersede(ids: string[], reason: string, probe?: Reproduction): Promise<void>;
  accept(id: string, acceptance: Acceptance): Promise<void>;
  /** Maps changelog lines to what a replay just showed. `repair` says what was done, where the replay cannot tell. */
  noteReplays(replays: ReplayNote[]): void;
}

/** Packed versions must reach every clone byte for byte, and reviewers need not read them. */
const ATTRIBUTES = 'versions/* -text linguist-generated=true';

export function readLedger({ root, config }: Project, only?: string): Folder {
  return readFolder(join(root, config.exploits), config.exploits, only);
}

/** `counted` stands in for the records on disk, where only some of their events count. */
export function openLedger(project: Project, targets: Targets, counted?: LedgerEntry[]): Ledger {
  return {
    live(target) {
      requireCheckedOut(project);
      const { entries, faults } = counted ? { entries: counted, faults: [] } : readLedger(project);
      if (faults[0]) throw new UsageError(faults[0].code, faults.map((fault) => fault.message).join('\n'));
      return entries.flatMap((entry) => {
        const { id, title, target: subject } = entry.record;
        const standing = standingNow(entry);
        if (standing.kind === 'superseded' || !target.owns(subject)) return [];
        return [{ id, title, reproduction: standing.reproduction, accepted: standing.accepted }];
      });
    },
    record: (proof) => record(project, targets, proof),
    supersede: (ids, reason, probe) => targets.format(addEvents(project, ids, { event: 'supersede', reason, probe })),
    accept: (id, acceptance) => targets.format(addEvents(project, [id], { event: 'accept', ...acceptance })),
    noteReplays(replays) {
      if (replays.length === 0) return;
      whileLocked(join(project.root, project.config.exploits), () => {
        const entries = readLedger(project).entries.filter(({ record }) => replays.some(({ id }) => id === record.id));
        updateChangelog(project, entries, replays);
      });
    },
  };
}

async function record(project: Project, targets: Targets, proof: Proof): Promise<{ id: string; fresh: boolean }> {
  const { target, version, trial, foundBy } = proof;
  const { rule, transcript, detector, title } = trial;
  const why = whyUnrecordable(trial);
  if (why !== undefined || detector === undefined)
    throw new UsageError('unrecordable', `This cannot be recorded: ${why}`);
  if (!rule) {
    const hint = 'Cite a rule of proofhouse.yaml, or write rule: { id: NAME, text: WHAT MUST HOLD }.';
    throw new UsageError('unknown-rule', 'A record needs a known rule.', hint);
  }
  const failure = failureOf({ rule, transcript, detector });
  const twinIn = (folder: Folder): LedgerEntry | undefined =>
    folder.entries.find(
      (entry) =>
        failureOf(entry.record) === failure && target.owns(entry.record.target) && standingNow(entry).kind === 'live',
    );

  requireCheckedOut(project);
  const dir = join(project.root, project.config.exploits);
  const twin = twinIn(readLedger(project));
  if (twin) {
    whileLocked(dir, () => writeCompanions(project, twin.record.id, false));
    return { id: twin.record.id, fresh: false };
  }
  // Packing can refuse, so it comes before the first write.
  const { packed, files } = await target.pack(version);
  const toolchain = await target.toolchain();
  const rate = await target.code?.measure(trial, version);
  const brokeOn = target.code && version !== packed.digest ? version : undefined;
  const reproduction = { transcript, detector, toolchain, rate, brokeOn };
  const found = { title, target: target.subject, rule, version: packed, ...reproduction, foundBy };
  const written: string[] = [];
  const kept = whileLocked(dir, () => {
    const folder = readLedger(project);
    const raced = twinIn(folder);
    if (raced) return { id: raced.record.id, fresh: false };
    writeFolderFiles(dir, targets);
    for (const [name, bytes] of Object.entries(files)) writeAtomic(join(dir, 'versions', name), bytes);
    const id = append(project, folder, { ...found, foundAt: new Date().toISOString() });
    written.push(`${folder.name}/${id}.json`, ...writeCompanions(project, id, true));
    keepFromIgnoring(project, id, Object.keys(files));
    return { id, fresh: true };
  });
  await targets.format(written);
  return kept;
}

/** A transcript may name its rule or spell it out, as `ledger show` does. That makes no new failure. */
function failureOf({ rule, transcript, detector }: Omit<Reproduction, 'toolchain'>): string {
  const citesRule = transcript !== null && typeof transcript === 'object' && 'rule' in transcript;
  return failureKey({ transcript: citesRule ? { ...transcript, rule: rule.id } : transcript, detector });
}

function append(project: Project, folder: Folder, content: Omit<ExploitRecord, 'format' | 'id'>): string {
  for (let number = nextNumber(project, folder); ; number++) {
    const id = idOf(number);
    if (createAtomic(join(folder.dir, `${id}.json`), storedJson({ format: 1, id, ...content }))) return id;
  }
}

/** A ledger has a schema only if it was asked for, and that one is kept true. */
export function writeFolderFiles(dir: string, targets: Targets): void {
  const kept = readIfPresent(join(dir, RECORD_SCHEMA_FILE));
  const schema = kept && storedJson(recordJsonSchema(targets.formats));
  if (schema && storedData(kept) !== storedData(Buffer.from(schema)))
    writeAtomic(join(dir, RECORD_SCHEMA_FILE), schema);
  const attributes = readIfPresent(join(dir, '.gitattributes'))?.toString() ?? '';
  if (!attributes.includes(ATTRIBUTES))
    writeAtomic(join(dir, '.gitattributes'), `${[attributes.trimEnd(), ATTRIBUTES].filter(Boolean).join('\n')}\n`);
}

/** A record's test and its changelog line. It was just seen to break, so the line says open. Gives the test's path. */
function writeCompanions(project: Project, id: string, fresh: boolean): string[] {
  const folder = readLedger(project, id);
  const entry = entryOf(folder, id);
  const tests = readTests(project, folder);
  const written = tests ? writeTests(tests, [entry.record], runnerOf(tests)) : [];
  const note: ReplayNote = { id, replay: { status: 'open', expected: '', observed: '' } };
  // A line that has a fresh record's id was another record's.
  updateChangelog(project, [entry], [note], (other) => !fresh || other !== id);
  return written;
}

/** Many projects ignore `*.patch`, with no thought of the ledger. */
function keepFromIgnoring({ root, config, progress }: Project, id: string, packed: string[]): void {
  const ignoredOf = (names: string[]): string[] =>
    gitEntries(root, ['check-ignore', '-z', '--stdin'], {
      stdin: names.map((name) => `${config.exploits}/${name}\0`).join(''),
    });
  const versions = packed.map((name) => `versions/${name}`);
  let ignored = ignoredOf([`${id}.json`, ...versions]);
  if (ignored.some((path) => path.includes('/versions/'))) {
    createAtomic(join(root, config.exploits, 'versions/.gitignore'), '!*\n');
    ignored = ignoredOf([`${id}.json`, ...versions]);
  }
  if (ignored.length > 0)
    progress.warn(`git ignores ${ignored.join(' and ')}, which other clones need. Use "git add -f".`);
}

type Fact = { event: 'supersede'; reason: string; probe?: Reproduction } | ({ event: 'accept' } & Acceptance);

/** Gives the files that it wrote. */
function addEvents(project: Project, ids: string[], fact: Fact): string[] {
  const written: string[] = [];
  const folder = readLedger(project);
  const entries = [...new Set(ids)].map((id) => entryOf(folder, id));
  whileLocked(folder.dir, () => {
    for (const { record, events } of entries) {
      const earlier = events.map(({ event }) => event).toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at));
      const latest = earlier.findLast(({ event }) => event === fact.event);
      // A clock that is behind a colleague's must not put this event before theirs.
      const at = new Date(Math.max(Date.now(), latest ? Date.parse(latest.at) + 1 : 0)).toISOString();
      const event: LedgerEvent = { format: 1, exploit: record.id, ...fact, record: fingerprint(record), at };
      if (latest && digestOf({ ...latest, at }) === digestOf(event)) continue;
      createAtomic(join(folder.dir, eventPath(event)), storedJson(event));
      events.push({ path: eventPath(event), event });
      written.push(`${folder.name}/${eventPath(event)}`);
    }
    updateChangelog(project, entries);
  });
  return written;
}
