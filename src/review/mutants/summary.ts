// From the results of the mutants to the figure, the marks on the lines, and the findings.
import type { ChangedPlace, LineMark, MutantCheck, MutantFigure, Survivor } from '../../core/mutants.ts';
import { survivorText } from '../../core/mutants.ts';
import type { ReviewFinding } from '../../core/review.ts';
import { count, listed, oneLine } from '../../core/text.ts';
import { findingId } from '../finding-id.ts';
import type { Mutant, Unit } from './mutant.ts';
import type { Results } from './results.ts';

const MAX_SHOWN = 5;
const MAX_CODE = 200;
/** One mutant that survives is often an equivalent one, and a lone constant has two. */
const ENOUGH = { inFunction: 2, inStatement: 3 };

export interface Summary {
  mutants: MutantCheck;
  findings: ReviewFinding[];
}

interface Told {
  unit: Unit;
  place: ChangedPlace;
  deciding: Mutant[];
  counted: Mutant[];
  survivors: Survivor[];
}

export function summaryOf(
  results: Results,
  ran: Pick<MutantFigure, 'tests' | 'probes'>,
  doubtOf: (unit: Unit, isRun: boolean) => string | undefined,
): Summary {
  const runFiles = new Set(
    results.plan.mutants.filter((one) => results.of(one).isReached).map(({ file }) => file.path),
  );
  const told = [...results.deciding()].map(([unit, deciding]): Told => {
    const { file, name, line, isFunction } = unit;
    const status = results.statusOf(deciding);
    const doubt = status === 'unguarded' ? doubtOf(unit, runFiles.has(file)) : undefined;
    const counted = results.counted(unit, deciding);
    const survivors = results.having('survived', counted).map((mutant): Survivor => ({
      file,
      line: mutant.line,
      from: oneLine(mutant.from, MAX_CODE),
      to: oneLine(mutant.to, MAX_CODE),
      ...(results.of(mutant).isReached === false && { notRun: true }),
    }));
    const place = { file, name, line, isFunction, status, ...(doubt !== undefined && { doubt }) };
    return { unit, place, deciding, counted, survivors: survivors.toSorted((a, b) => a.line - b.line) };
  });
  const counted = told.flatMap((one) => one.counted);
  const [survivors, noticed] = [told.flatMap((one) => one.survivors), results.having('noticed', counted).length];
  const lines = byLine(counted);
  const figure: MutantFigure = {
    total: noticed + survivors.length,
    noticed,
    survivors,
    lines: lines.length,
    ...ran,
    discarded: results.having('discarded', counted).length,
    untried: results.having('untried', counted).length,
    unread: results.plan.unread,
  };
  const marks = lines.flatMap((mutants) => {
    const [mark, { file, line }] = [markOf(mutants, results), mutants[0] as Mutant];
    return mark ? [{ file: file.path, line, mark }] : [];
  });
  return {
    mutants: { figure, places: told.map(({ place }) => place), marks, results: results.all },
    findings: findingsOf(told),
  };
}

/** The emptied body speaks for a line only where it has no mutant of its own. */
function byLine(mutants: Mutant[]): Mutant[][] {
  const lines = new Map<string, Mutant[]>();
  for (const mutant of mutants) {
    const key = `${mutant.line} ${mutant.file.path}`;
    if (!lines.get(key)?.push(mutant)) lines.set(key, [mutant]);
  }
  return [...lines.values()]
    .map((own) => (own.length > 1 ? own.filter(({ isBody }) => !isBody) : own))
    .filter((own) => own.length > 0);
}

function markOf(mutants: Mutant[], results: Results): LineMark | undefined {
  const known = mutants.map((mutant) => results.of(mutant));
  if (known.every(({ status }) => status === 'noticed')) return 'guarded';
  if (known.some(({ status, isReached }) => status === 'noticed' || isReached)) return 'run';
  return known.every(({ isReached }) => isReached === false) ? 'not run' : undefined;
}

/** A reverted hunk that only rewrote code may well behave as before. */
function isQuestioned({ unit, place, deciding }: Told): boolean {
  if (place.status !== 'unguarded' || place.doubt !== undefined) return false;
  if (!deciding[0]?.file.language) return deciding.some(({ isAdded }) => isAdded);
  if (!unit.isFunction) return deciding.length >= ENOUGH.inStatement;
  return unit.edit === 'new' || deciding.length >= ENOUGH.inFunction;
}

/** One question for the whole change, led by the unit with the most code at stake, and one note for the other survivors. */
function findingsOf(told: Told[]): ReviewFinding[] {
  const questioned = told.filter(isQuestioned).toSorted((one, other) => other.deciding.length - one.deciding.length);
  const noted = told.filter((one) => one.survivors.length > 0 && !questioned.includes(one));
  return [...(questioned.length > 0 ? [questionOf(questioned)] : []), ...(noted.length > 0 ? [noteOf(noted)] : [])];
}

function questionOf(group: Told[]): ReviewFinding {
  const { place, deciding } = group[0] as Told;
  const places = group.map(({ place: { file, name } }) => ({ file, name }));
  const survivors = group.flatMap((one) => one.survivors);
  const names = listed([...new Set(places.map(({ name }) => oneLine(name, 60)))], 3);
  const isRun = survivors.some(({ notRun }) => !notRun);
  return {
    // The id covers every place, so that dismissing it does not quiet one that a later push adds.
    id: findingId('untested-change', ...places.map(({ file, name }) => `${file}\n${name}`).toSorted()),
    kind: 'untested-change',
    level: 'question',
    title: isRun ? `No test notices a fault in what changed in ${names}` : `No test runs what changed in ${names}`,
    file: place.file,
    line: Math.min(...deciding.map(({ line }) => line)),
    after: survivorLines(group.length > 1 ? group.flatMap((one) => one.survivors.slice(0, 1)) : survivors),
    advice: 'Add a test that fails when this code is wrong.',
    places,
  };
}

function noteOf(group: Told[]): ReviewFinding {
  const survivors = group.flatMap((one) => one.survivors);
  const names = listed([...new Set(group.map(({ place }) => oneLine(place.name, 60)))], 3);
  const doubt = group.map(({ place }) => place.doubt).find(Boolean);
  return {
    id: findingId('untested-change', 'survivors'),
    kind: 'untested-change',
    level: 'note',
    title: `${count(survivors.length, 'mutant')} of ${names} survived${doubt ? `, but ${oneLine(doubt)}` : ''}`,
    file: survivors[0]?.file,
    line: survivors[0]?.line,
    after: survivorLines(survivors),
  };
}

function survivorLines(survivors: Survivor[]): string {
  const shown = survivors.slice(0, MAX_SHOWN).map((one) => `${oneLine(one.file)}:${one.line}: ${survivorText(one)}`);
  return [...shown, ...(survivors.length > MAX_SHOWN ? [`and ${survivors.length - MAX_SHOWN} more`] : [])].join('\n');
}
