// The arguments that callers use, learnt from those that they did use. Two honest versions are free to differ on any other.
import { familyOf } from '../input/ingredients.ts';
import { isAtom, isGroup, isRecord, sizeOf, type Group, type Input, type Value } from '../input/value.ts';
import type { Dictionary } from '../mutate/dictionary.ts';

/** `loose` has the right types, but an object's keys are not as in any recorded call. */
export type Fit = 'fits' | 'loose' | 'outside';

/** All that was seen at one place of an input. */
class Place {
  types = new Set<string>();
  atoms = new Set<string>();
  largest = 0;
  members = new Map<string, Place>();
  keySets: string[][] = [];
  lengths = new Set<number>();
  /** Whether a list held several types at once, as a pair of a name and a number does. */
  isMixed = false;

  /** `*` stands for every member. */
  member(key: string): Place {
    if (!this.members.has(key)) this.members.set(key, new Place());
    return this.members.get(key)!;
  }
}

/** A hang, or a crash for want of room, counts only within this many times what was recorded. */
const NEAR = 10;
/** Numbers are varied up to this many times what was recorded. */
const FAR = 1e4;
/** A place that held a whole number this large holds a quantity, which may have a fraction, and no count or index. */
const QUANTITY = 100;
const MAX_SIZE = 6000;
/** Text that code handles by accident. Almost any rewrite handles it by another. */
const ACCIDENTS = /[^\P{C}\t\n\r]|[^\P{Z} ]|__proto__|constructor|prototype|toString|valueOf|hasOwnProperty|toJSON/gu;

export function typeOf(value: Value): string {
  if (typeof value === 'number') return Number.isInteger(value) ? 'integer' : 'fraction';
  if (isAtom(value)) return value.source.startsWith('new Number(') ? 'fraction' : familyOf(value.source);
  return isGroup(value) ? value.kind : value === null ? 'null' : typeof value;
}

/** Of a number, or of the first number that an atom is made from. */
function magnitudeOf(value: Value): number {
  if (typeof value === 'number') return Math.abs(value);
  return isAtom(value) ? Number(/^[\w ]*\(?'?-?([\d.e+]+)/.exec(value.source.replace(/^(\d)/, '($1'))?.[1]) || 0 : 0;
}

const pairsOf = ({ items }: Group): [string, Value][] =>
  items.flatMap((key, at): [string, Value][] => (at % 2 === 0 ? [[key as string, items[at + 1] ?? null]] : []));

export class Domain {
  #root = new Place();
  #accidents = new Set<string>();
  #size = 0;
  #dictionary: Dictionary;
  #hasOneNumberType: boolean;

  constructor(recorded: Input[], dictionary: Dictionary, hasOneNumberType: boolean) {
    this.#dictionary = dictionary;
    this.#hasOneNumberType = hasOneNumberType;
    for (const input of recorded) {
      this.#size = Math.max(this.#size, sizeOf(input));
      for (const [at, value] of input.entries()) this.#learn(value, this.#root.member(String(at)));
    }
  }

  fit(input: Input): Fit {
    if (sizeOf(input) > Math.max(MAX_SIZE, this.#size)) return 'outside';
    return worst(input.map((value, at) => this.#fit(value, this.#root.members.get(String(at)))));
  }

  isNear(input: Input): boolean {
    const isSmall = (value: Value, place: Place | undefined): boolean =>
      isGroup(value)
        ? value.items.every((item) => isSmall(item, place?.members.get('*')))
        : magnitudeOf(value) <= NEAR * Math.max(1, place?.largest ?? 0);
    return (
      sizeOf(input) <= NEAR * this.#size &&
      input.every((value, at) => isSmall(value, this.#root.members.get(String(at))))
    );
  }

  #learn(value: Value, place: Place): void {
    place.types.add(typeOf(value));
    place.largest = Math.max(place.largest, magnitudeOf(value));
    if (isAtom(value)) place.atoms.add(value.source);
    if (typeof value === 'string') for (const [accident] of value.matchAll(ACCIDENTS)) this.#accidents.add(accident);
    if (!isGroup(value)) return;
    const { items, kind } = value;
    const isPositional = kind === 'map' || items.length <= 4;
    const members = isRecord(value)
      ? pairsOf(value)
      : items.map((item, at): [string, Value] => [String(kind === 'map' ? at % 2 : at), item]);
    for (const [key, item] of members) {
      // Each level of depth would otherwise double the work.
      const places = isRecord(value) || isPositional ? [place.member(`.${key}`)] : [];
      if (!isGroup(item) || places.length === 0 || sizeOf([item]) < 200) places.push(place.member('*'));
      for (const one of places) this.#learn(item, one);
    }
    if (isRecord(value)) place.keySets.push(members.map(([key]) => key));
    else place.lengths.add(items.length);
    place.isMixed ||=
      !isRecord(value) && new Set(items.map((item) => typeOf(item).replace('fraction', 'integer'))).size > 1;
  }

  #fit(value: Value, place: Place | undefined): Fit {
    if (!place) return 'outside';
    if (!isGroup(value)) return this.#admits(value, place) ? 'fits' : 'outside';
    if (!place.types.has(value.kind)) return 'outside';
    if (isRecord(value)) return this.#fitRecord(value, place);
    const { items, kind } = value;
    const [length = 0] = place.lengths;
    const isTuple = place.lengths.size === 1 && length <= 4 && (place.isMixed || kind === 'tuple');
    if (kind !== 'map' && isTuple && items.length !== length) return 'outside';
    const keyOf = (at: number): string => (kind === 'map' ? `.${at % 2}` : isTuple ? `.${at}` : '*');
    return worst(items.map((item, at) => this.#fit(item, place.members.get(keyOf(at)))));
  }

  #fitRecord(record: Group, place: Place): Fit {
    const { names, options, valuesOf } = this.#dictionary;
    const members = pairsOf(record);
    const keys = members.map(([key]) => key);
    if (new Set(keys).size < keys.length) return 'outside';
    const fits = members.map(([key, item]): Fit => {
      const known = place.members.get(`.${key}`);
      if (known) return this.#fit(item, known);
      if (!this.#isOrdinary(key)) return 'outside';
      if (!names.includes(key)) return worst(['loose', this.#fit(item, place.members.get('*'))]);
      // The code reads this key, and only its source says what may be there.
      const types = valuesOf.get(key)?.map((one) => typeOf(one)) ?? (options.includes(key) ? ['boolean'] : []);
      return types.includes(typeOf(item)) &&
        (typeof item === 'string' ? this.#isOrdinary(item) : magnitudeOf(item) <= FAR)
        ? 'loose'
        : 'outside';
    });
    return worst([...fits, place.keySets.some((set) => set.every((key) => keys.includes(key))) ? 'fits' : 'loose']);
  }

  #admits(value: Value, { types, atoms, largest }: Place): boolean {
    if (isAtom(value) && atoms.has(value.source)) return true;
    const type = typeOf(value);
    const isKin =
      type === 'integer' ? types.has('fraction') : type === 'fraction' && types.has('integer') && largest >= QUANTITY;
    if (!types.has(type) && !(isKin && this.#hasOneNumberType && !isAtom(value))) return false;
    if (typeof value === 'string') return this.#isOrdinary(value);
    if (isAtom(value) && /^\/|NaN|Inf/.test(value.source)) return false;
    const magnitude = magnitudeOf(value);
    if (magnitude > 0 && magnitude < 1e-6) return false;
    // The years at the calendar's ends are no caller's.
    if (/^date/i.test(type)) return magnitude <= 3 * largest;
    return (
      magnitude <= FAR * Math.max(1, largest) ||
      this.#dictionary.changedNumbers.some((number) => magnitude <= 2 * Math.abs(number))
    );
  }

  #isOrdinary(text: string): boolean {
    const isUsed = (accident: string): boolean =>
      this.#accidents.has(accident) || this.#dictionary.changedTexts.some((word) => word.includes(accident));
    return (text.match(ACCIDENTS) ?? []).every(isUsed);
  }
}

function worst(fits: Fit[]): Fit {
  return fits.includes('outside') ? 'outside' : fits.includes('loose') ? 'loose' : 'fits';
}
