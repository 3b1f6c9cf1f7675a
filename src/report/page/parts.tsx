// The small pieces of the page. Text only ever becomes a child, never an attribute, a link or markup.
import type { ComponentChildren, VNode } from 'preact';
import { readIfPresent } from '../../core/files.ts';
import { clip } from '../../core/text.ts';
import type { Trial } from '../../core/types.ts';
import { aroundCommands, toneOf, type Row, type Side } from './wording.ts';

const MAX_OUTPUT = 20_000;

export function Badge({ word }: { word: string }): VNode {
  return <span class={`badge ${toneOf(word)}`}>{word}</span>;
}

/** The titles of sections are our own text. */
const anchorOf = (title: string): string => title.toLowerCase().replaceAll(' ', '-');

export function Contents({ titles }: { titles: string[] }): VNode {
  return (
    <nav>
      {titles.map((title) => (
        <a href={`#${anchorOf(title)}`}>{title}</a>
      ))}
    </nav>
  );
}

export function Section(props: { title: string; aside?: ComponentChildren; children: ComponentChildren }): VNode {
  return (
    <section id={anchorOf(props.title)}>
      <div class="heading">
        <h2>{props.title}</h2>
        <span>{props.aside}</span>
      </div>
      {props.children}
    </section>
  );
}

export function Sentence({ text }: { text: string }): VNode {
  return <>{aroundCommands(text).map((part, at) => (at % 2 === 1 ? <code>{part}</code> : part))}</>;
}

export function Rows({ rows, kind = 'rows' }: { rows: Row[]; kind?: 'rows' | 'figures' }): VNode {
  return (
    <dl class={kind}>
      {rows.map(([label, text]) => (
        <div>
          <dt>{label}</dt>
          <dd>
            <Sentence text={clip(text, MAX_OUTPUT)} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** `word` gives its tone to the side that tells the change. */
export function SideBySide({ sides, word = '' }: { sides: Side[]; word?: string }): VNode | null {
  if (!sides.some(([, text]) => text)) return null;
  return (
    <div class={sides[0]?.[0] === 'Expected' ? 'comparison' : 'comparison even'}>
      {sides.map(([label, text]) => (
        <figure class={label === 'Expected' || label === 'Before' ? 'plain' : toneOf(word)}>
          <figcaption>{label}</figcaption>
          <Output text={text} />
        </figure>
      ))}
    </div>
  );
}

export function Output({ text }: { text?: string }): VNode {
  return <pre>{clip(text?.trim() || 'nothing', MAX_OUTPUT)}</pre>;
}

/** The cache may have dropped it since. */
export function Screenshot({ screenshot }: Pick<Trial, 'screenshot'>): VNode | null {
  const picture = screenshot && readIfPresent(screenshot);
  if (!picture) return null;
  return (
    <img
      class="screenshot"
      alt="The page on which the step failed"
      src={`data:image/png;base64,${picture.toString('base64')}`}
    />
  );
}

export function Timeline({ timeline }: Pick<Trial, 'timeline'>): VNode | null {
  if (!timeline?.length) return null;
  return (
    <ol class="timeline">
      {timeline.map(({ step, changes }) => (
        <li>
          <p>{step}</p>
          {changes.map((change) => (
            <code>{change}</code>
          ))}
        </li>
      ))}
    </ol>
  );
}

export function Fold(props: { label: ComponentChildren; open?: boolean; children: ComponentChildren }): VNode {
  return (
    <details open={props.open}>
      <summary>{props.label}</summary>
      {props.children}
    </details>
  );
}

export function Table({ head, rows }: { head: string[]; rows: ComponentChildren[][] }): VNode {
  return (
    <table>
      <thead>
        <tr>
          {head.map((label) => (
            <th scope="col">{label}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((cells) => (
          <tr>
            {cells.map((cell) => (
              <td>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
