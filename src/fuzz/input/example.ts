// An example from the config, as an input.
import type { Json } from '../../core/digest.ts';
import { bigintAtom, bytesAtom, dateAtom } from './atoms.ts';
import { atom, fromNumber, type Value } from './value.ts';

/** The maps that config/sections/example.ts makes of YAML's tags. */
function fromTagged(tag: string, content: Json | undefined): Value | undefined {
  if (typeof content === 'string') {
    if (tag === '!!bigint' && /^-?\d+$/.test(content)) return bigintAtom(BigInt(content));
    if (tag === '!!binary') return bytesAtom('Buffer.from', Buffer.from(content, 'base64'));
    if (tag === '!!timestamp') return dateAtom(Date.parse(content));
    if (tag === '!!float') return fromNumber(Number(content));
  } else if (Array.isArray(content)) {
    if (tag === '!!set') return { kind: 'set', items: content.map(fromJson) };
    if (tag === '!!omap' && content.every((pair) => Array.isArray(pair) && pair.length === 2)) {
      return { kind: 'map', items: (content as Json[][]).flatMap((pair) => pair.map(fromJson)) };
    }
  }
  return undefined;
}

export function fromJson(json: Json | undefined): Value {
  if (json === undefined) return atom('undefined');
  if (typeof json === 'number') return fromNumber(json);
  if (json === null || typeof json !== 'object') return json;
  if (Array.isArray(json)) return { kind: 'array', items: json.map(fromJson) };
  const members = Object.entries(json);
  const tagged = members.length === 1 ? fromTagged(...members[0]!) : undefined;
  return tagged ?? { kind: 'object', items: members.flatMap(([key, item]) => [key, fromJson(item)]) };
}
