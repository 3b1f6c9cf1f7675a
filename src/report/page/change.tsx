// The change itself, with what is known of each line beside it.
import parseDiff, { type Change as Line, type File } from 'parse-diff';
import type { VNode } from 'preact';
import type { LineMark } from '../../core/mutants.ts';
import { clip, count, oneLine } from '../../core/text.ts';
import type { ChangeOverview } from './overview.ts';
import { Fold, Section } from './parts.tsx';

const MAX_LINES = 4000;
const MAX_WIDTH = 400;
/** A file with a longer diff starts folded, unless something was found in it. */
const OPEN_LINES = 60;
const MARKS: Record<LineMark, [tone: string, meaning: string]> = {
  guarded: ['good', 'every mutant was noticed'],
  run: ['unsure', 'it is run, but not every mutant was noticed'],
  'not run': ['bad', 'no test or probe gets here'],
};
const LEVELS = { defect: 'bad', question: 'unsure', note: 'plain' };
const KINDS = { add: 'new', del: 'old', normal: 'same' };

type Notes = Omit<ChangeOverview, 'diff'>;

export function Change({ change }: { change: ChangeOverview }): VNode {
  const files = parseDiff(change.diff).map((file) => ({ file, notes: notesOn(pathOf(file), change) }));
  const weight = ({ marks, survivors, findings }: Notes): number =>
    findings.length + survivors.length > 0 ? 2 : Math.min(marks.length, 1);
  let room = MAX_LINES;
  const shown = files
    .toSorted((one, other) => weight(other.notes) - weight(one.notes))
    .flatMap(({ file, notes }) => {
      const left = room;
      room -= file.chunks.reduce((sum, { changes }) => sum + changes.length, 1);
      return left > 0 ? [<FileChange file={file} notes={notes} room={left} />] : [];
    });
  return (
    <Section title="The change" aside={count(files.length, 'file')}>
      {change.marks.length > 0 && (
        <p class="legend">
          {Object.entries(MARKS).map(([mark, [, meaning]]) => (
            <span>
              <Mark mark={mark as LineMark} /> {meaning}
            </span>
          ))}
          <span>A line with no mark has no mutant, or none with a result.</span>
        </p>
      )}
      {shown}
      {room < 0 && <p class="meaning">The rest of the change is too long to show.</p>}
    </Section>
  );
}

const pathOf = ({ deleted, from, to }: File): string => ((deleted ? from : to) ?? '').replace(/\\(["\\])/g, '$1');

function notesOn(path: string, { marks, survivors, findings }: Notes): Notes {
  const own = <T extends { file?: string }>(all: T[]): T[] => all.filter(({ file }) => file === path);
  return { marks: own(marks), survivors: own(survivors), findings: own(findings) };
}

function Mark({ mark }: { mark: LineMark }): VNode {
  return <span class={`badge ${MARKS[mark][0]}`}>{mark}</span>;
}

const numberOf = (line: Line): number | undefined =>
  line.type === 'add' ? line.ln : line.type === 'normal' ? line.ln2 : undefined;

function FileChange({ file, notes, room }: { file: File; notes: Notes; room: number }): VNode {
  const lines = file.chunks
    .flatMap(({ changes }) =>
      changes.filter(({ content }) => !content.startsWith('\\')).map((line, at) => ({ line, at })),
    )
    .slice(0, room);
  const numbers = new Set(lines.map(({ line }) => numberOf(line)));
  const hasNews = notes.findings.length + notes.survivors.length > 0;
  const label = (
    <>
      <code>{pathOf(file)}</code> <b class="good">+{file.additions}</b> <b class="bad">−{file.deletions}</b>
      {notes.survivors.length > 0 && ` · ${count(notes.survivors.length, 'survivor')}`}
    </>
  );
  return (
    <Fold label={label} open={hasNews || (notes.marks.length > 0 && lines.length <= OPEN_LINES)}>
      <div class="lines">
        <Findings findings={notes.findings.filter(({ line }) => line === undefined || !numbers.has(line))} />
        {lines.map(({ line, at }, index) => (
          <>
            {at === 0 && index > 0 && (
              <div class="line">
                <small>⋯</small>
              </div>
            )}
            <ChangedLine line={line} notes={notes} />
          </>
        ))}
      </div>
    </Fold>
  );
}

function ChangedLine({ line, notes }: { line: Line; notes: Notes }): VNode {
  const number = numberOf(line);
  const here = <T extends { line?: number }>(all: T[]): T[] =>
    number === undefined ? [] : all.filter((one) => one.line === number);
  const [marked] = here(notes.marks);
  return (
    <>
      <div class={`line ${KINDS[line.type]}`}>
        <small>{number}</small>
        <span>{marked && <Mark mark={marked.mark} />}</span>
        <code>{clip(line.content, MAX_WIDTH)}</code>
      </div>
      {here(notes.survivors)
        .filter(({ notRun }) => !notRun || marked?.mark !== 'not run')
        .map(({ from, to }) => (
          <p class="notice unsure">
            <b>Survived</b> <code>{oneLine(from, 100)}</code> → <code>{oneLine(to, 100)}</code>
          </p>
        ))}
      <Findings findings={here(notes.findings)} />
    </>
  );
}

function Findings({ findings }: Pick<Notes, 'findings'>): VNode {
  return (
    <>
      {findings.map(({ level, title }) => (
        <p class={`notice ${LEVELS[level]}`}>
          <b>{level.replace(/^./, (first) => first.toUpperCase())}</b> {oneLine(title, 300)}
        </p>
      ))}
    </>
  );
}
