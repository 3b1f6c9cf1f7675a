// Changes inside big integers, dates, bytes and the numbers of Python, which keep their type.
import {
  bigintAtom,
  bigintOf,
  bytesAtom,
  bytesOf,
  dateAtom,
  timeOf,
  type BytesKind,
  decimalAtom,
  decimalOf,
  floatAtom,
  floatOf,
  momentAtom,
  momentOf,
  type Moment,
} from '../input/atoms.ts';
import { familyOf } from '../input/ingredients.ts';
import { atom, type Atom } from '../input/value.ts';
import { ATOMS, BYTES, TIMES } from './awkward.ts';
import { changeNumber, freshNumber } from './numbers.ts';
import type { Source } from './source.ts';
import { TEXT_CHANGES, token } from './text.ts';

/** An atom's size is not counted, so it is bounded here. */
const MAX_BYTES = 1100;
const MAX_BIGINT = 2n ** 1100n;
const DAY = 86_400_000;

const whole = (number: number): number => (Number.isFinite(number) ? Math.trunc(number) || 0 : 0);

function changeBigint(value: bigint, source: Source): Atom {
  const { random } = source;
  const near = random.pick([
    value,
    -value,
    value * 10n,
    BigInt(whole(freshNumber(source))),
    random.pick([1n, 1n, -1n]) << BigInt(random.pick([31, 32, 53, 53, 63, 64, 128, 1024])),
  ]);
  return bigintAtom((near + random.pick([0n, 1n, -1n])) % MAX_BIGINT);
}

function changeTime(time: number, source: Source): Atom {
  const { random } = source;
  if (random.chance(0.4) || Number.isNaN(time)) return dateAtom(random.pick(TIMES));
  const step = random.pick([1, 1000, 3_600_000, DAY, 30 * DAY, 365 * DAY]) * random.between(-12, 12);
  return dateAtom(whole(random.chance(0.7) ? time + step : changeNumber(time, source)));
}

function changeMoment({ type, numbers }: Moment, source: Source): Atom {
  const { random } = source;
  const at = random.chance(0.6) ? 0 : random.below(numbers.length);
  const [old, unit] = [numbers[at]!, type === 'date' ? DAY : 1000];
  const asTime = at === 0 && random.chance(0.5);
  const changed = asTime ? timeOf(changeTime(old * unit, source))! / unit : changeNumber(old, source);
  return momentAtom({ type, numbers: numbers.with(at, whole(changed) % 2 ** 53) });
}

function changeBytes(kind: BytesKind, bytes: number[], source: Source): Atom {
  const { random } = source;
  if (random.chance(0.4)) {
    const text = random.weighted(TEXT_CHANGES)[2](Buffer.from(bytes).toString('latin1'), source);
    return bytesAtom(kind, Buffer.from(text.slice(0, Math.max(MAX_BYTES, bytes.length)), 'latin1'));
  }
  const piece = random.chance(0.25)
    ? Buffer.from(token(source)).subarray(0, 16)
    : [random.pick([random.pick(BYTES), random.below(256), whole(freshNumber(source)) & 255])];
  const replaced = bytes.length < MAX_BYTES ? random.below(2) : piece.length;
  return bytesAtom(kind, bytes.toSpliced(random.below(bytes.length + 1), replaced, ...piece));
}

/** A value of a type, as `familyOf` names it. */
export function atomOf(family: string, { random }: Source): Atom | undefined {
  const kin = ATOMS.filter((text) => familyOf(text) === family);
  return kin.length > 0 ? atom(random.pick(kin)) : undefined;
}

/** `undefined` for an atom with no inside. */
export function changeAtom(value: Atom, source: Source): Atom | undefined {
  const [big, time, binary] = [bigintOf(value), timeOf(value), bytesOf(value)];
  if (big !== undefined) return changeBigint(big, source);
  if (time !== undefined) return changeTime(time, source);
  const [float, decimal, moment] = [floatOf(value), decimalOf(value), momentOf(value)];
  if (moment) return changeMoment(moment, source);
  if (decimal !== undefined) return decimalAtom(String(changeNumber(Number(decimal) || 0, source)));
  if (float !== undefined) {
    const changed = changeNumber(float, source);
    return Number.isFinite(changed) ? floatAtom(changed) : atom(String(changed));
  }
  return binary && changeBytes(binary.kind, binary.bytes, source);
}
