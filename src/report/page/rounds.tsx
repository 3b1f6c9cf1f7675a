import type { VNode } from 'preact';
import { stringify } from 'yaml';
import { count } from '../../core/text.ts';
import type { Gap, Trial } from '../../core/types.ts';
import type { ReviewedFinding } from '../../loop/review-result.ts';
import type { FindingReport, RoundReport } from '../../loop/summary.ts';
import { findingsShown, findingWord, unjudged } from '../loop-finding.ts';
import { Diff } from './diff.tsx';
import type { RecordOverview } from './overview.ts';
import { Badge, Fold, Output, Rows, Screenshot, Section, SideBySide, Timeline } from './parts.tsx';
import { reviewedRows } from './review-wording.ts';
import { beforeAndAfter, changeRows, checkedRows, findingRows, gapRows, sidesOf, tally } from './wording.ts';

/** A longer list of attacks starts folded. */
const OPEN_ATTACKS = 10;

export function Round({ round, records }: { round: RoundReport; records: RecordOverview[] }): VNode {
  const { attacks, gaps, review } = round;
  const results = tally(attacks.map(({ result }) => result)) || 'no attack ran';
  return (
    <Section title={`Round ${round.round}`} aside={`${results} · authority ${round.authority}`}>
      <Rows rows={checkedRows(round)} />
      <Attacks attacks={attacks} />
      {findingsShown(round).map((finding) => (
        <Finding finding={finding} records={records} />
      ))}
      {unjudged(round).map((finding) => (
        <Reviewed finding={finding} />
      ))}
      <Gaps gaps={[...gaps, ...(review?.gaps ?? [])]} />
    </Section>
  );
}

export function Gaps({ gaps }: { gaps: Gap[] }): VNode {
  return (
    <>
      {gapRows(gaps).map(([label, text], at) => (
        <p class={`notice ${gaps[at]?.blocking ? 'unsure' : 'plain'}`}>
          <b>{label}</b> {text}
        </p>
      ))}
    </>
  );
}

export function Attacks({ attacks }: { attacks: Trial[] }): VNode {
  const list = (
    <div class="attacks">
      {attacks.map((attack) => (
        <Attack attack={attack} />
      ))}
    </div>
  );
  return attacks.length > OPEN_ATTACKS ? <Fold label={count(attacks.length, 'attack')}>{list}</Fold> : list;
}

export function Reviewed({ finding }: { finding: ReviewedFinding }): VNode {
  return (
    <article>
      <Title id={finding.id} word={finding.level}>
        {finding.title}
      </Title>
      <Rows rows={reviewedRows(finding)} />
      <SideBySide sides={beforeAndAfter(finding)} word={finding.level} />
      <Screenshot screenshot={finding.screenshot} />
      <Transcript label="Probe" value={finding.probe} />
    </article>
  );
}

function Transcript({ label, value }: { label: string; value: unknown }): VNode | null {
  if (value === undefined) return null;
  return (
    <Fold label={label}>
      <Output text={stringify(value, { lineWidth: 0 })} />
    </Fold>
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
      <SideBySide sides={sidesOf({ ...attack, timeline: undefined })} word={attack.result} />
      <Screenshot screenshot={attack.screenshot} />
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
export function Story({ trial }: { trial: Trial & Partial<FindingReport> }): VNode {
  const { timeline, result, onBase, review, transcript } = trial;
  return (
    <>
      <Timeline timeline={timeline} />
      <SideBySide sides={sidesOf(trial)} word={result} />
      <Screenshot screenshot={trial.screenshot} />
      {onBase && (
        <Fold label="On the base">
          <Output text={onBase} />
        </Fold>
      )}
      <Transcript label="Transcript" value={review ? review.probe : transcript} />
    </>
  );
}
