// The atoms that have an inside to vary and to shrink: big integers, dates and bytes.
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
