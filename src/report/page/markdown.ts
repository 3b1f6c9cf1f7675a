// The report as a comment on a pull request.
import { clip, count, markdownBlock, markdownText } from '../../core/text.ts';
import type { Trial } from '../../core/types.ts';
import type { ReviewedFinding } from '../../loop/review-result.ts';
import type { FindingReport, RoundReport } from '../../loop/summary.ts';
import { findingsShown, findingWord, unjudged } from '../loop-finding.ts';
import { fold, itemText, rows, sideBySide, some, table, type Room } from './markdown-parts.ts';
import type { GaugesOverview, Overview, RecordOverview, ReviewOverview, RunOverview } from './overview.ts';
import { byLevel, reviewedRows, reviewFigures, reviewRows } from './review-wording.ts';
import * as words from './wording.ts';

/** GitHub refuses a comment of more than 65,536 characters. Bytes are never fewer, and a bot may add its own lines. */
export const MAX_MARKDOWN_BYTES = 60_000;

const ROOMS: Room[] = [
  { text: 1000, output: 3000, diff: 12_000, entries: 200 },
  { text: 400, output: 800, diff: 2500, entries: 40 },
  { text: 200, output: 300, diff: 600, entries: 12 },
  { text: 120, output: 120, diff: 0, entries: 3 },
];
const SHORTENED = 'Shortened to fit a comment. `proofhouse report` also writes a page that holds more.';

export function reportMarkdown(overview: Overview): string {
  const joined = (blocks: string[]): string => `${blocks.filter(Boolean).join('\n\n')}\n`;
  const fits = (blocks: string[]): boolean => Buffer.byteLength(joined(blocks)) <= MAX_MARKDOWN_BYTES;
  let blocks: string[] = [];
  for (const [at, room] of ROOMS.entries()) {
    blocks = page(overview, room);
    const whole = [...blocks, at > 0 ? SHORTENED : ''];
    if (fits(whole)) return joined(whole);
  }
  // Each block is complete in itself, so any can be the last.
  while (!fits([...blocks, SHORTENED])) blocks.length = Math.floor(blocks.length * 0.9);
  return joined([...blocks, SHORTENED]);
}

function page(overview: Overview, room: Room): string[] {
  const { run, review, records, gauges } = overview;
  const told = run ?? review;
  const { word, level, reason, meaning, warnings } = words.verdictOf(overview);
  return [
    `## proofhouse: ${word} (level: ${level})`,
    rows([['Why', reason]], room),
    ...some(warnings, 'warning', room, (warning) => [`> **Warning:** ${markdownText(warning, room.text)}`]),
    ...(run ? runBlocks(run, records, room) : []),
    ...(review ? reviewBlocks(review, room) : []),
    ...(review && records.length === 0 ? [] : ledgerBlocks(records, room)),
    ...(gauges ? gaugeBlocks(gauges, room) : []),
    told?.notes.length
      ? fold('Notes', [
          rows(
            told.notes.map((note) => ['Note', note]),
            room,
          ),
        ])
      : '',
    `<sub>${meaning}${told ? ` Run ${markdownText(told.run)}, version ${told.version.slice(0, 12)}.` : ''}</sub>`,
  ];
}

function figuresTable(figures: words.Row[], room: Room): string {
  return table(
    figures.map(([label]) => label),
    [figures.map(([, text]) => text)],
    room,
  );
}

function attacksTable(attacks: Trial[], room: Room): string {
  if (attacks.length === 0) return '';
  const cells = attacks.map((attack) => [attack.result, attack.title, words.besideTimeline(attack)]);
  return fold(count(attacks.length, 'attack'), [table(['Result', 'Attack', 'Observed'], cells, room)]);
}

function reviewBlocks(review: ReviewOverview, room: Room): string[] {
  const { findings, gaps, attacks } = review;
  return [
    figuresTable(reviewFigures(review), room),
    rows(reviewRows(review), room),
    ...byLevel(findings).flatMap(([title, group]) => [
      `### ${title}`,
      ...some(group, 'finding', room, (finding) => reviewedBlocks(finding, room)),
    ]),
    ...(gaps.length > 0 ? ['### Gaps', rows(words.gapRows(gaps), room)] : []),
    attacksTable(attacks, room),
  ];
}

function reviewedBlocks(finding: ReviewedFinding, room: Room): string[] {
  const { level, id, title, reproduce } = finding;
  return [
    `#### ${level} ${markdownText(id)}: ${markdownText(title, room.text)}`,
    rows(reviewedRows({ ...finding, reproduce: undefined }), room),
    sideBySide(words.beforeAndAfter(finding), room),
    // A command that is cut short would do something else.
    reproduce && reproduce.length <= room.output ? markdownBlock(reproduce, 'sh') : '',
  ];
}

function runBlocks(run: RunOverview, records: RecordOverview[], room: Room): string[] {
  const { build } = run;
  return [
    figuresTable(words.figures(run), room),
    rows([...words.contractRows(run), ['Next', run.nextAction]], room),
    ...run.rounds.flatMap((round) => roundBlocks(round, records, room)),
    `### Stop evidence: ${words.evidenceWord(run)}`,
    rows(words.evidenceRows(run), room),
    ...story(run.stopEvidence, room),
    ...(build?.paths.length ? ['### Build', rows(words.changeRows(build), room)] : []),
  ];
}

function roundBlocks(round: RoundReport, records: RecordOverview[], room: Room): string[] {
  const { attacks, gaps, review } = round;
  return [
    `### Round ${round.round}: ${words.tally(attacks.map(({ result }) => result)) || 'no attack ran'}`,
    rows(words.checkedRows(round), room),
    attacksTable(attacks, room),
    ...some(findingsShown(round), 'finding', room, (finding) => findingBlocks(finding, records, room)),
    ...some(unjudged(round), 'finding', room, (finding) => reviewedBlocks(finding, room)),
    rows(words.gapRows([...gaps, ...(review?.gaps ?? [])]), room),
  ];
}

function findingBlocks(finding: FindingReport, records: RecordOverview[], room: Room): string[] {
  const { id, exploit, title, repairs } = finding;
  return [
    `#### ${id}${exploit ? ` (${exploit})` : ''} ${findingWord(finding)}: ${markdownText(title, room.text)}`,
    rows(words.findingRows(finding, records), room),
    ...story(finding, room),
    ...repairs.map((repair, at) =>
      fold(`Repair, try ${at + 1}: ${repair.verified ? 'verified' : 'refused'}`, [
        rows(words.changeRows(repair), room),
        repair.diff && room.diff > 0 ? markdownBlock(clip(repair.diff, room.diff), 'diff') : '',
      ]),
    ),
  ];
}

function story(trial: Partial<FindingReport>, room: Room): string[] {
  const { timeline = [], onBase } = trial;
  const moves = some(timeline, 'move', { ...room, entries: room.entries * 4 }, ({ step, changes }, at) => [
    `${at + 1}. ${itemText(changes.length > 0 ? `${step} — ${changes.join('; ')}` : step, room)}`,
  ]);
  return [
    moves.join('\n'),
    sideBySide(words.sidesOf(trial), room),
    onBase ? fold('On the base', [markdownBlock(clip(onBase, room.output), 'text')]) : '',
  ];
}

function ledgerBlocks(records: RecordOverview[], room: Room): string[] {
  const cells = records
    .toSorted((a, b) => Number(a.now?.status === 'closed') - Number(b.now?.status === 'closed'))
    .map((record) => [record.id, words.statusOf(record), record.title, words.recordDetail(record)]);
  const told = records.filter(({ found }) => found);
  return [
    `### Ledger: ${words.tally(records.map(words.statusOf)) || '0 records'}`,
    table(['Record', 'Now', 'Finding', 'Detail'], cells, room),
    ...some(told, 'record', room, ({ id, found = {} }) => [fold(`${id}, as it was found`, story(found, room))]),
  ];
}

function gaugeBlocks({ verdict, level, gauges, rejected }: GaugesOverview, room: Room): string[] {
  const cells = gauges.map((gauge) => [gauge.name, gauge.status, words.gaugeDetail(gauge)]);
  return [
    `### Gauges: ${verdict} (level: ${level})`,
    table(['Gauge', 'Status', 'Counted'], cells, room),
    rows(
      rejected.map(({ path, message }) => ['Rejected', `${path}: ${message}`]),
      room,
    ),
  ];
}
