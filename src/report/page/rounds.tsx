import type { VNode } from 'preact';
import { stringify } from 'yaml';
import { clip, count } from '../../core/text.ts';
import type { Trial } from '../../core/types.ts';
import type { FindingReport, RoundReport } from '../../loop/summary.ts';
import { Diff } from './diff.tsx';
import type { RecordOverview } from './overview.ts';
import { Badge, Fold, Rows, Section, SideBySide, Timeline } from './parts.tsx';
import { besideTimeline, changeRows, findingRows, findingsShown, findingWord, tally } from './wording.ts';

const MAX_TRANSCRIPT = 20_000;
/** A longer list of attacks starts folded. */
const OPEN_ATTACKS = 10;

export function Round({ round, records }: { round: RoundReport; records: RecordOverview[] }): VNode {
  const { attacks, gaps } = round;
  const results = tally(attacks.map(({ result }) => result)) || 'no attack ran';
  const list = (
    <div class="attacks">
      {attacks.map((attack) => (
        <Attack attack={attack} />
      ))}
    </div>
  );
  return (
    <Section title={`Round ${round.round}`} aside={`${results} · authority ${round.authority}`}>
      {attacks.length > OPEN_ATTACKS ? <Fold label={count(attacks.length, 'attack')}>{list}</Fold> : list}
      {findingsShown(round).map((finding) => (
        <Finding finding={finding} records={records} />
      ))}
      {gaps.map(({ attack, blocker, blocking }) => (
        <p class={`notice ${blocking ? 'unsure' : 'plain'}`}>
          <b>{blocking ? 'Blocking gap' : 'Gap'}</b> {attack}: {blocker}
        </p>
      ))}
    </Section>
  );
}

function Attack({ attack }: { attack: Trial }): VNode {
  const label = (
    <>
      <Badge word={attack.result} />
      <span class="title">{attack.title}</span>
      <small>{attack.category}</small>
    </>
  );
  return (
    <Fold label={label}>
      <SideBySide {...attack} />
    </Fold>
  );
}

function Finding({ finding, records }: { finding: FindingReport; records: RecordOverview[] }): VNode {
  return (
    <article>
      <Title id={[finding.id, finding.exploit].filter(Boolean).join(' · ')} word={findingWord(finding)}>
        {finding.title}
      </Title>
      <Rows rows={findingRows(finding, records)} />
      <Story trial={finding} />
      {finding.repairs.map((repair, at) => (
        <div class="repair">
          <h4>
            Repair, try {at + 1} <Badge word={repair.verified ? 'verified' : 'refused'} />
          </h4>
          <Rows rows={changeRows(repair)} />
          <Diff text={repair.diff} folded={!repair.verified} />
        </div>
      ))}
    </article>
  );
}

export function Title({ id, word, children }: { id: string; word: string; children: string }): VNode {
  return (
    <header>
      <code>{id}</code>
      <Badge word={word} />
      <h3>{children}</h3>
    </header>
  );
}

/** What a transcript did: its moves where it has a timeline, and what was expected beside what was seen. */
export function Story({ trial }: { trial: Trial }): VNode {
  return (
    <>
      <Timeline timeline={trial.timeline} />
      <SideBySide {...trial} observed={besideTimeline(trial)} />
      <Fold label="Transcript">
        <pre>{clip(stringify(trial.transcript, { lineWidth: 0 }), MAX_TRANSCRIPT)}</pre>
      </Fold>
    </>
  );
}
