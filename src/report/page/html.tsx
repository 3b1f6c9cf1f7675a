// The report as one page that loads nothing and runs nothing.
import { createHash } from 'node:crypto';
import type { VNode } from 'preact';
import { render } from 'preact-render-to-string';
import { count } from '../../core/text.ts';
import type { GaugesOverview, Overview, RecordOverview, ReviewOverview, RunOverview } from './overview.ts';
import { Change } from './change.tsx';
import { Diff } from './diff.tsx';
import { Badge, Contents, Fold, Rows, Section, Sentence, SideBySide, Table } from './parts.tsx';
import { byLevel, reviewFigures, reviewRows } from './review-wording.ts';
import { Attacks, Gaps, Reviewed, Round, Story, Title } from './rounds.tsx';
import { STYLE } from './style.ts';
import * as words from './wording.ts';

const POLICY = [
  "default-src 'none'",
  `style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'`,
  'img-src data:',
  "base-uri 'none'",
  "form-action 'none'",
].join('; ');

export function reportHtml(overview: Overview): string {
  return `<!doctype html>\n${render(<Page overview={overview} />)}\n`;
}

function Page({ overview }: { overview: Overview }): VNode {
  const { project, run, review, records, gauges, madeAt } = overview;
  const told = run ?? review;
  const verdict = words.verdictOf(overview);
  const rounds = run?.rounds.map(({ round }) => `Round ${round}`) ?? [];
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={POLICY} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta name="color-scheme" content="light dark" />
        <title>{`${verdict.word} · ${project} · proofhouse`}</title>
        <style dangerouslySetInnerHTML={{ __html: STYLE }} />
      </head>
      <body>
        <main>
          <p class="masthead">
            <b>proofhouse</b> <span>{project}</span> {told && <code>{told.run}</code>}
          </p>
          <Verdict verdict={verdict} run={run} review={review} />
          {run && (
            <Contents
              titles={[
                ...rounds,
                'Stop evidence',
                ...(run.change ? ['The change'] : []),
                'Ledger',
                ...(gauges ? ['Gauges'] : []),
                ...(run.notes.length + run.turns.length > 0 ? ['Notes'] : []),
              ]}
            />
          )}
          {run && <Run run={run} records={records} />}
          {review && <Review review={review} />}
          {told?.change && <Change change={told.change} />}
          {(!review || records.length > 0) && <Ledger records={records} />}
          {gauges && <Gauges {...gauges} />}
          {told && <Small run={told} />}
          <footer>
            Made {madeAt.slice(0, 16).replace('T', ' ')} UTC
            {told && ` · version ${told.version.slice(0, 12)}`}
          </footer>
        </main>
      </body>
    </html>
  );
}

function Verdict({ verdict, run, review }: { verdict: words.Verdict } & Pick<Overview, 'run' | 'review'>): VNode {
  return (
    <header class={`verdict ${verdict.tone}`}>
      <div>
        <div class="stamp">
          <h1>{verdict.word}</h1>
          <p>
            level <b>{verdict.level}</b>
          </p>
        </div>
        <p class="reason">{verdict.reason}</p>
        <p class="meaning">
          <Sentence text={verdict.meaning} />
        </p>
        {verdict.warnings.map((warning) => (
          <p class="notice unsure">{warning}</p>
        ))}
      </div>
      {run && <Rows rows={[...words.contractRows(run), ['Next', run.nextAction]]} />}
      {run && <Rows kind="figures" rows={words.figures(run)} />}
      {review && <Rows rows={reviewRows(review)} />}
      {review && <Rows kind="figures" rows={reviewFigures(review)} />}
    </header>
  );
}

function Run({ run, records }: { run: RunOverview; records: RecordOverview[] }): VNode {
  const { build } = run;
  return (
    <>
      {run.rounds.map((round) => (
        <Round round={round} records={records} />
      ))}
      <Section title="Stop evidence" aside={<Badge word={words.evidenceWord(run)} />}>
        <Rows rows={words.evidenceRows(run)} />
        <SideBySide sides={words.sidesOf(run.stopEvidence)} word={run.stopEvidence.result} />
      </Section>
      {build && build.paths.length > 0 && (
        <Section title="Build" aside={count(build.paths.length, 'file')}>
          <Rows rows={words.changeRows(build)} />
          <Diff text={build.diff} folded />
        </Section>
      )}
    </>
  );
}

function Review({ review: { findings, gaps, attacks } }: { review: ReviewOverview }): VNode {
  return (
    <>
      {byLevel(findings).map(([title, some]) => (
        <Section title={title} aside={String(some.length)}>
          {some.map((finding) => (
            <Reviewed finding={finding} />
          ))}
        </Section>
      ))}
      {gaps.length > 0 && (
        <Section title="Gaps" aside={String(gaps.length)}>
          <Gaps gaps={gaps} />
        </Section>
      )}
      {attacks.length > 0 && (
        <Section title="Attacks" aside={words.tally(attacks.map(({ result }) => result))}>
          <Attacks attacks={attacks} />
        </Section>
      )}
    </>
  );
}

function Ledger({ records }: { records: RecordOverview[] }): VNode {
  const rows = records.map((record) => [
    <code>{record.id}</code>,
    <Badge word={words.statusOf(record)} />,
    record.title,
    <small>{words.recordDetail(record)}</small>,
  ]);
  return (
    <Section title="Ledger" aside={words.tally(records.map(words.statusOf)) || '0 records'}>
      {rows.length > 0 && <Table head={['Record', 'Now', 'Finding', 'Detail']} rows={rows} />}
      {records.map(
        (record) =>
          record.found && (
            <article>
              <Title id={`${record.id}, as it was found`} word={record.found.result}>
                {record.title}
              </Title>
              <Story trial={record.found} />
            </article>
          ),
      )}
    </Section>
  );
}

function Gauges({ verdict, level, gauges, rejected }: GaugesOverview): VNode {
  const rows = gauges.map((gauge) => [
    <code>{gauge.name}</code>,
    <Badge word={gauge.status} />,
    <progress class={words.toneOf(gauge.status)} value={gauge.measured} max={gauge.target} />,
    <small>{words.gaugeDetail(gauge)}</small>,
  ]);
  return (
    <Section title="Gauges" aside={`${verdict} · level ${level}`}>
      <Table head={['Gauge', 'Status', 'Progress', 'Counted']} rows={rows} />
      {rejected.map(({ path, message }) => (
        <p class="notice bad">
          <b>Rejected</b> {path}: {message}
        </p>
      ))}
    </Section>
  );
}

function Small({ run: { notes, turns } }: { run: Pick<RunOverview, 'notes' | 'turns'> }): VNode | null {
  if (notes.length + turns.length === 0) return null;
  return (
    <Section title="Notes">
      <ul>
        {notes.map((note) => (
          <li>{note}</li>
        ))}
      </ul>
      <Fold label={count(turns.length, 'turn')}>
        <Table head={['Round', 'Agent', 'Time', 'Cost']} rows={turns.map(words.turnCells)} />
      </Fold>
    </Section>
  );
}
