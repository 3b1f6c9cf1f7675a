// The atoms that have an inside to vary and to shrink: big integers, dates, bytes, and the numbers of Python.
import { atom, type Atom } from './value.ts';

export type BytesKind = 'Buffer.from' | 'new Uint8Array';

export const bigintAtom = (value: bigint): Atom => atom(`${value}n`);
export const dateAtom = (time: number): Atom => atom(`new Date(${time})`);
export const bytesAtom = (kind: BytesKind, bytes: Iterable<number>): Atom =>
  atom(`${kind}([${[...bytes].join(', ')}])`);

export function bigintOf({ source }: Atom): bigint | undefined {
  return /^-?\d+n$/.test(source) ? BigInt(source.slice(0, -1)) : undefined;
}

export function timeOf({ source }: Atom): number | undefined {
  const time = /^new Date\(([^()]+)\)$/.exec(source)?.[1];
  return time === undefined ? undefined : Number(time);
}

export function bytesOf({ source }: Atom): { kind: BytesKind; bytes: number[] } | undefined {
  const [, kind, list = ''] = /^(Buffer\.from|new Uint8Array)\(\[([\d, ]*)\]\)$/.exec(source) ?? [];
  return kind ? { kind: kind as BytesKind, bytes: list ? list.split(',').map(Number) : [] } : undefined;
}

/** In Python, a float that is whole. A plain number would be an int there. */
export const floatAtom = (number: number): Atom => atom(`new Number(${number})`);

export function floatOf({ source }: Atom): number | undefined {
  const digits = /^new Number\(([\d.e+-]+)\)$/.exec(source)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** Only Python has these. */
export const decimalAtom = (digits: string): Atom => atom(`Decimal('${digits}')`);
export const decimalOf = ({ source }: Atom): string | undefined => /^Decimal\('([\w.+-]+)'\)$/.exec(source)?.[1];

/** A type of Python's `datetime`. A date is days since 1970. The others are seconds, microseconds and any offset. */
export interface Moment {
  type: string;
  numbers: number[];
}

export const momentAtom = ({ type, numbers }: Moment): Atom => atom(`${type}(${numbers.join(', ')})`);

export function momentOf({ source }: Atom): Moment | undefined {
  const [, type, list = ''] = /^(date|datetime|time|timedelta)\((-?\d+(?:, -?\d+)*)\)$/.exec(source) ?? [];
  return type ? { type, numbers: list.split(',').map(Number) } : undefined;
}
