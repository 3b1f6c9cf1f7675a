// The report as a comment on a pull request.
import { clip, count, markdownBlock, markdownText, oneLine } from '../../core/text.ts';
import type { Trial } from '../../core/types.ts';
import type { FindingReport, RoundReport } from '../../loop/summary.ts';
import type { GaugesOverview, Overview, RecordOverview, RunOverview } from './overview.ts';
import * as words from './wording.ts';

/** GitHub refuses a comment of more than 65,536 characters. Bytes are never fewer, and a bot may add its own lines. */
export const MAX_MARKDOWN_BYTES = 60_000;

/** How much is told: characters of a sentence, an output and a diff, and entries of a list. */
interface Room {
  text: number;
  output: number;
  diff: number;
  entries: number;
}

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
  const { run, records, gauges } = overview;
  const { word, level, reason, meaning, warnings } = words.verdictOf(overview);
  return [
    `## proofhouse: ${word} (level: ${level})`,
    rows([['Why', reason]], room),
    ...some(warnings, 'warning', room, (warning) => [`> **Warning:** ${markdownText(warning, room.text)}`]),
    ...(run ? runBlocks(run, records, room) : []),
    ...ledgerBlocks(records, room),
    ...(gauges ? gaugeBlocks(gauges, room) : []),
    run?.notes.length
      ? fold('Notes', [
          rows(
            run.notes.map((note) => ['Note', note]),
            room,
          ),
        ])
      : '',
    `<sub>${meaning}${run ? ` Run ${markdownText(run.run)}, version ${run.version.slice(0, 12)}.` : ''}</sub>`,
  ];
}

function runBlocks(run: RunOverview, records: RecordOverview[], room: Room): string[] {
  const figures = words.figures(run);
  const { build } = run;
  return [
    table(
      figures.map(([label]) => label),
      [figures.map(([, text]) => text)],
      room,
    ),
    rows([...words.contractRows(run), ['Next', run.nextAction]], room),
    ...run.rounds.flatMap((round) => roundBlocks(round, records, room)),
    `### Stop evidence: ${words.evidenceWord(run)}`,
    rows(words.evidenceRows(run), room),
    ...story(run.stopEvidence, room),
    ...(build?.paths.length ? ['### Build', rows(words.changeRows(build), room)] : []),
  ];
}

function roundBlocks(round: RoundReport, records: RecordOverview[], room: Room): string[] {
  const { attacks, gaps } = round;
  const cells = attacks.map((attack) => [attack.result, attack.title, words.besideTimeline(attack)]);
  const gapRows = gaps.map(({ attack, blocker, blocking }): words.Row => [
    blocking ? 'Blocking gap' : 'Gap',
    `${attack}: ${blocker}`,
  ]);
  return [
    `### Round ${round.round}: ${words.tally(attacks.map(({ result }) => result)) || 'no attack ran'}`,
    attacks.length > 0
      ? fold(count(attacks.length, 'attack'), [table(['Result', 'Attack', 'Observed'], cells, room)])
      : '',
    ...some(words.findingsShown(round), 'finding', room, (finding) => findingBlocks(finding, records, room)),
    rows(gapRows, room),
  ];
}

function findingBlocks(finding: FindingReport, records: RecordOverview[], room: Room): string[] {
  const { id, exploit, title, repairs } = finding;
  return [
    `#### ${id}${exploit ? ` (${exploit})` : ''} ${words.findingWord(finding)}: ${markdownText(title, room.text)}`,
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

/** A table is the only way to stand two code blocks side by side. The blank lines make its cells Markdown again. */
function story(trial: Partial<Trial>, room: Room): string[] {
  const { timeline = [], expected = '' } = trial;
  const observed = words.besideTimeline(trial);
  const moves = some(timeline, 'move', { ...room, entries: room.entries * 4 }, ({ step, changes }, at) => [
    `${at + 1}. ${itemText(changes.length > 0 ? `${step} — ${changes.join('; ')}` : step, room)}`,
  ]);
  const cell = (text: string): string => `<td>\n\n${markdownBlock(clip(text.trim(), room.output), 'text')}\n\n</td>`;
  const sides = `<table><tr><th>Expected</th><th>Observed</th></tr><tr>${cell(expected)}${cell(observed)}</tr></table>`;
  return [moves.join('\n'), expected || observed ? sides : ''];
}

/** Text at the start of a list item, where it could begin a list of its own. */
const itemText = (text: string, room: Room): string =>
  markdownText(text, room.text).replace(/^(\d*)([-+.)])/, '$1\\$2');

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

/** The first entries that there is room for, and how many are left out. */
function some<T>(entries: T[], noun: string, room: Room, tell: (entry: T, at: number) => string[]): string[] {
  const left = entries.length - room.entries;
  return [
    ...entries.slice(0, room.entries).flatMap(tell),
    ...(left > 0 ? [`\n…and ${count(left, `more ${noun}`)}.`] : []),
  ];
}

function rows(entries: words.Row[], room: Room): string {
  const line = ([label, text]: words.Row): string[] => [`- **${label}:** ${sentence(text, room)}`];
  return some(entries, 'line', { ...room, entries: Math.max(room.entries, 10) }, line).join('\n');
}

/** The spaces keep a backslash or a backtick of the text around it from touching a code span. */
function sentence(text: string, room: Room): string {
  const parts = words.aroundCommands(oneLine(text, room.text));
  const shown = parts.map((part, at) => (at % 2 === 1 ? `\`${part}\`` : markdownText(part, room.text)));
  return shown.filter(Boolean).join(' ');
}

function table(head: string[], cells: string[][], room: Room): string {
  if (cells.length === 0) return '';
  const line = (texts: string[]): string[] => [
    `| ${texts.map((text) => markdownText(text, Math.min(room.text, 200))).join(' | ')} |`,
  ];
  return [...line(head), `|${'---|'.repeat(head.length)}`, ...some(cells, 'row', room, line)].join('\n');
}

/** `label` is our own text. */
function fold(label: string, blocks: string[]): string {
  return [`<details><summary>${label}</summary>`, ...blocks.filter(Boolean), '</details>'].join('\n\n');
}
