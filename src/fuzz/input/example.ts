// An example from the config, as an input.
import type { Json } from '../../core/digest.ts';
import { bigintAtom, bytesAtom, dateAtom, decimalAtom, floatAtom, momentAtom } from './atoms.ts';
import { atom, fromNumber, type Value } from './value.ts';

const DAY_MS = 86_400_000;

type Read = (json: Json | undefined) => Value;
type ReadTag = (tag: string, content: Json | undefined, read: Read) => Value | undefined;

/** The maps that config/sections/example.ts makes of YAML's tags. */
const fromTagged: ReadTag = (tag, content, read) => {
  if (typeof content === 'string') {
    if (tag === '!!bigint' && /^-?\d+$/.test(content)) return bigintAtom(BigInt(content));
    if (tag === '!!binary') return bytesAtom('Buffer.from', Buffer.from(content, 'base64'));
    if (tag === '!!timestamp') return dateAtom(Date.parse(content));
    if (tag === '!!float') return fromNumber(Number(content));
  } else if (Array.isArray(content)) {
    if (tag === '!!set') return { kind: 'set', items: content.map(read) };
    if (tag === '!!omap' && content.every((pair) => Array.isArray(pair) && pair.length === 2)) {
      return { kind: 'map', items: (content as Json[][]).flatMap((pair) => pair.map(read)) };
    }
  }
  return undefined;
};

/** Maps of the same form, for the types that only Python has. */
const fromPythonTagged: ReadTag = (tag, content, read) => {
  if (tag === '!!tuple' && Array.isArray(content)) return { kind: 'tuple', items: content.map(read) };
  if (typeof content !== 'string') return fromTagged(tag, content, read);
  const [number, days] = [Number(content), Date.parse(content) / DAY_MS];
  if (tag === '!!float' && Number.isInteger(number) && !Object.is(number, -0)) return floatAtom(number);
  if (tag === '!!date' && Number.isInteger(days)) return momentAtom({ type: 'date', numbers: [days] });
  if (tag === '!!decimal' && /^-?\d+(\.\d+)?$/.test(content)) return decimalAtom(content);
  if (tag === '!!timedelta' && Number.isFinite(number)) {
    const seconds = Math.floor(number);
    return momentAtom({ type: 'timedelta', numbers: [seconds, Math.round((number - seconds) * 1e6)] });
  }
  return fromTagged(tag, content, read);
};

function reader(readTag: ReadTag): Read {
  const read: Read = (json) => {
    if (json === undefined) return atom('undefined');
    if (typeof json === 'number') return fromNumber(json);
    if (json === null || typeof json !== 'object') return json;
    if (Array.isArray(json)) return { kind: 'array', items: json.map(read) };
    const members = Object.entries(json);
    const tagged = members.length === 1 ? readTag(...members[0]!, read) : undefined;
    return tagged ?? { kind: 'object', items: members.flatMap(([key, item]) => [key, read(item)]) };
  };
  return read;
}

export const fromJson: Read = reader(fromTagged);
export const fromPythonJson: Read = reader(fromPythonTagged);
