import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readSection, withoutSection, withSection } from '../../src/config/changelog-section.ts';
import { lineFor } from '../../src/ledger/changelog-line.ts';
import { linesIn } from '../../src/ledger/changelog-text.ts';
import { standingOf } from '../../src/ledger/event.ts';

const seeded = { seed: 1, numRuns: 300 };
const pieces = (...parts: string[]) =>
  fc.array(fc.constantFrom(...parts), { maxLength: 8 }).map((list) => list.join(''));

test('adding and rewriting the section can be undone byte for byte, wherever it stands', () => {
  fc.assert(
    fc.property(pieces('# Log', '\n', '\r\n', 'é', '- x'), fc.nat(), (text, at) => {
      const before = Buffer.from(text, 'latin1');
      const starts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1), undefined];
      const after = withSection(withSection(before, 'one', starts[at % starts.length]), 'twö');
      expect([withoutSection(after), readSection(after)]).toEqual([before, 'twö\n\n']);
    }),
    seeded,
  );
});

test('a lost closing mark does not let the section swallow the user’s text', () => {
  const damaged = Buffer.from('<!-- proofhouse:exploits -->\n- EXP-001 open\n\n## Mine\n');
  expect(String(withSection(withSection(damaged, 'one'), 'two'))).toContain('## Mine');
});

test('hostile text cannot end the section, add a line, change a status or add markup', () => {
  const hostile = pieces(
    '\n',
    '<!-- /proofhouse:exploits -->',
    '- EXP-002 closed by x',
    '<b>',
    '[a](b)',
    '`',
    '\u001b[2J',
  );
  fc.assert(
    fc.property(hostile, (text) => {
      const entry = { record: { id: 'EXP-001', title: text }, events: [] } as any;
      const note = { id: 'EXP-001', replay: { status: 'closed', cites: text }, repair: text } as const;
      for (const [line, says] of [
        [lineFor(entry), 'open'],
        [lineFor(entry, undefined, note), 'closed'],
      ]) {
        const changelog = withSection(undefined, line!);
        expect(linesIn(changelog)).toEqual([{ id: 'EXP-001', says, text: line }]);
        expect(line).not.toMatch(/<|(?<!\\)[[`]|\p{Cc}/u);
      }
    }),
    seeded,
  );
});

test('what first closed a record keeps the credit, until it reopens', () => {
  const entry = { record: { id: 'EXP-001', title: 'Drained' }, events: [] } as any;
  const after = (earlier: string, replay: any) =>
    lineFor(entry, linesIn(withSection(undefined, earlier))[0], { id: 'EXP-001', replay });
  const first = after('', { status: 'closed', cites: '2.1', by: 'v0.2, article 2.1' });
  expect(first).toBe('- EXP-001 closed by v0.2, article 2.1 — Drained');
  expect(after(first, { status: 'closed', cites: '2.1', by: 'v0.3, article 2.1' })).toBe(first);
  expect(after(first, { status: 'closed', cites: '4.4', by: 'v0.3, article 4.4' })).toContain('v0.3');
  expect(after(first, { status: 'error' })).toBe(first);
  expect(after(first, { status: 'lapsed' })).toBe('- EXP-001 open — Drained');
});

test('an acceptance holds through its last day', () => {
  const events = [{ event: 'accept', reason: 'Known', until: '2030-06-15', at: '2030-01-01T00:00:00Z' }] as any;
  expect(standingOf({} as any, events, '2030-06-15')).toHaveProperty('accepted');
  expect(standingOf({} as any, events, '2030-06-16')).toHaveProperty('expired');
});
