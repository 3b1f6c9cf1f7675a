// Checks that records, generated tests and the changelog agree. Nothing is replayed.
import { join } from 'node:path';
import type { Project } from '../config/project.ts';
import type { ErrorCode } from '../core/error-codes.ts';
import { readIfPresent } from '../core/files.ts';
import type { RecordFormat } from '../core/target.ts';
import { isConflicted, linesIn, type Line } from './changelog-text.ts';
import { changelogObstacle, changelogOf } from './changelog.ts';
import { statusByEvent } from './event.ts';
import { misfit, standingNow, type Fault, type Folder } from './folder.ts';
import { strandedFaults } from './placement.ts';
import { strictRecord } from './record.ts';
import { isIntact, readTests } from './tests.ts';

const GENERATE = 'Run "proofhouse generate-tests".';

/** With `formats`, each record and replacement probe must also fit the full schema of its target. */
export function verifyLedger(project: Project, folder: Folder, formats?: RecordFormat[]): Fault[] {
  return [
    ...folder.faults,
    ...strandedFaults(project, folder),
    ...(formats ? schemaFaults(folder, formats) : []),
    ...testFaults(project, folder),
    ...changelogFaults(project, folder),
  ];
}

export function schemaFaults(folder: Folder, formats: RecordFormat[]): Fault[] {
  const schemas = formats.map((format) => ({ subject: format.subject, whole: strictRecord(format) }));
  return folder.entries.flatMap(({ record, events }) => {
    const schema = schemas.find(({ subject }) => subject.safeParse(record.target).success)?.whole;
    const stored = [
      { path: `${record.id}.json`, value: record },
      ...events.flatMap(({ path, event }) =>
        event.event === 'supersede' && event.probe ? [{ path, value: { ...record, ...event.probe } }] : [],
      ),
    ];
    return stored.flatMap(({ path, value }) => {
      const file = `${folder.name}/${path}`;
      const fault = schema ? misfit(schema, value) : 'target is none that this proofhouse knows.';
      if (fault === undefined) return [];
      return [{ code: 'invalid-record', id: record.id, file, message: `${file} does not fit the schema: ${fault}` }];
    });
  });
}

function testFaults(project: Project, folder: Folder): Fault[] {
  const tests = readTests(project, folder);
  if (!tests) return [];
  const ids = new Set(folder.ids);
  const generated = tests.files.filter((file) => file.generated);
  const orphans = generated
    .filter(({ id }) => !ids.has(id))
    .map(({ id, path }): Fault => ({
      code: 'orphan-test',
      id,
      file: path,
      message: `${path} tests ${id}, which has no record. Restore the record, or remove the test if the record was never merged.`,
    }));
  const filesById = byId(tests.files);
  const lacking = folder.entries.flatMap(({ record }): Fault[] => {
    const { id } = record;
    const named = filesById.get(id) ?? [];
    if (named.length === 0) {
      const message = `${id} has no test in ${tests.name}/. ${GENERATE}`;
      return [{ code: 'missing-test', id, file: `${folder.name}/${id}.json`, message }];
    }
    const own = named.filter((file) => file.generated);
    return (own.length > 0 ? own : named)
      .filter((file) => !isIntact(tests, file, record))
      .map(({ path, generated: isOwn }) => ({
        code: 'altered-test',
        id,
        file: path,
        message: `${path} is not the test that proofhouse generates for ${id}. ${isOwn ? '' : 'Move it or remove it. '}${GENERATE}`,
      }));
  });
  return [...lacking, ...orphans];
}

/** The changelog's lines. `undefined` where it is turned off. */
export function changelogLines(project: Project): Line[] | undefined {
  const path = changelogOf(project);
  return path === undefined ? undefined : linesIn(readIfPresent(join(project.root, path)));
}

function changelogFaults(project: Project, folder: Folder): Fault[] {
  const file = project.config.changelog;
  const lines = changelogLines(project);
  if (!lines) return [];
  const obstacle = folder.ids.length > 0 && changelogObstacle(project.root, file);
  if (obstacle) return [{ code: 'changelog-unusable', file, message: obstacle }];
  const content = readIfPresent(join(project.root, file));
  if (content && isConflicted(content))
    return [
      {
        code: 'changelog-conflict',
        file,
        message: `${file} has a merge conflict in its list of exploits. ${GENERATE}`,
      },
    ];
  const fault = (code: ErrorCode, id: string, says: string): Fault[] => [
    { code, id, file, message: `${file} ${says} ${GENERATE}` },
  ];
  const ids = new Set(folder.ids);
  const linesById = byId(lines);
  return [
    ...folder.entries.flatMap((entry) => {
      const { id } = entry.record;
      const [line, second] = linesById.get(id) ?? [];
      if (!line?.says) return fault('changelog-missing', id, `does not list ${id} as open, or as closed by something.`);
      if (second) return fault('changelog-duplicate', id, `lists ${id} twice.`);
      const event = statusByEvent(standingNow(entry));
      if (line.says === 'superseded' && event !== 'superseded')
        return fault('changelog-untrue', id, `calls ${id} superseded, but no event does.`);
      if (line.says === 'closed' && event)
        return fault('changelog-untrue', id, `calls ${id} closed, but it is ${event}.`);
      return [];
    }),
    ...lines.flatMap(({ id }) =>
      ids.has(id) ? [] : fault('changelog-orphan', id, `lists ${id}, which has no record.`),
    ),
  ];
}

function byId<T extends { id: string }>(items: T[]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) groups.set(item.id, [...(groups.get(item.id) ?? []), item]);
  return groups;
}
