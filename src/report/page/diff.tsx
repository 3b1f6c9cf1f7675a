// A unified diff, one fold for each file.
import type { VNode } from 'preact';
import { clip } from '../../core/text.ts';
import { Fold } from './parts.tsx';

const MAX_DIFF = 100_000;
/** A file with a longer diff starts folded. */
const OPEN_LINES = 60;
const LOCKFILE = /(\.lock|-lock\.(json|yaml)|go\.sum)$/;
const KINDS: Record<string, string | undefined> = { '+': 'added', '-': 'removed', ' ': undefined };

export function Diff({ text, folded }: { text: string; folded?: boolean }): VNode {
  const files = clip(text.trimEnd(), MAX_DIFF).split(/\n(?=diff --git )/);
  return <>{files.map((file) => file.trim() !== '' && <FileDiff lines={file.split('\n')} folded={folded} />)}</>;
}

function FileDiff({ lines, folded }: { lines: string[]; folded?: boolean }): VNode {
  const [, from, to] = /^diff --git a\/(.*) b\/(.*)$/.exec(lines[0] ?? '') ?? [];
  // What stands before the first hunk is a header, of which only a change of mode, or a binary file, is news.
  const hunk = lines.findIndex((line) => line.startsWith('@@'));
  const isNews = (line: string, at: number): boolean =>
    (hunk >= 0 && at >= hunk) || !(/^(index|---|\+\+\+) /.test(line) || (at === 0 && to !== undefined));
  const shown = lines.filter(isNews);
  const amount = (mark: string): number => shown.filter((line) => line.startsWith(mark)).length;
  const label = (
    <>
      <code>{from === to ? (to ?? 'Diff') : `${from} → ${to}`}</code> <b class="good">+{amount('+')}</b>{' '}
      <b class="bad">−{amount('-')}</b>
    </>
  );
  return (
    <Fold label={label} open={!folded && shown.length <= OPEN_LINES && !LOCKFILE.test(to ?? '')}>
      <pre class="diff">
        {shown.map((line) => (
          <span class={line.charAt(0) in KINDS ? KINDS[line.charAt(0)] : 'about'}>{`${line}\n`}</span>
        ))}
      </pre>
    </Fold>
  );
}
