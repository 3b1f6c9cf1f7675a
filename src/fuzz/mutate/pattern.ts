// Text that a regular expression of the target matches, or nearly does.
import { parseRegExpLiteral, type AST } from '@eslint-community/regexpp';
import type { Random } from '../../core/random.ts';
import { CONTROLS, SIGNS, UNICODE } from './awkward.ts';

export type Sampler = (random: Random) => string;

const MAX_SAMPLE = 300;
const POOL = [...Array.from('abcxyzAZ0123456789_ \t\n\r'), ...SIGNS, ...CONTROLS, ...UNICODE].filter(
  (text) => Array.from(text).length === 1,
);

/** `undefined` for a literal that does not parse. Assertions are ignored, so a sample may miss: that is useful too. */
export function samplerFor(literal: string): Sampler | undefined {
  let parsed: AST.RegExpLiteral;
  try {
    parsed = parseRegExpLiteral(literal);
  } catch {
    return undefined;
  }
  const flags = parsed.flags.raw.replace(/[^suv]/g, '');
  const members = new Map<AST.Node, string[]>();

  /** The characters of the pool that a class matches, with the characters it names and the ends of its ranges. */
  const membersOf = (node: AST.CharacterClass | AST.CharacterSet | AST.ExpressionCharacterClass): string[] => {
    const named = (node.type === 'CharacterClass' ? node.elements : []).flatMap((element) => {
      if (element.type === 'Character') return [element.value, element.value];
      if (element.type !== 'CharacterClassRange') return [];
      const [min, max] = [element.min.value, element.max.value];
      return [min, max, (min + max) >> 1, Math.max(0, min - 1), Math.min(0x10ffff, max + 1)];
    });
    const pattern = new RegExp(`^${node.raw}$`, flags);
    const chars = named.map((code) => String.fromCodePoint(code));
    const matching = [...POOL, ...chars].filter((char) => pattern.test(char));
    // What a negated class excludes is what the code is about.
    return node.type === 'CharacterClass' && node.negate ? [...matching, ...chars] : matching;
  };

  return (random) => {
    const captured = new Map<AST.Node, string>();
    let room = MAX_SAMPLE;
    const either = (alternatives: AST.Alternative[]): string => random.pick(alternatives).elements.map(sample).join('');
    const sample = (node: AST.Element): string => {
      if (room-- <= 0) return '';
      switch (node.type) {
        case 'Character':
          return String.fromCodePoint(node.value);
        case 'CharacterClass':
        case 'CharacterSet':
        case 'ExpressionCharacterClass': {
          const chars = members.get(node) ?? membersOf(node);
          members.set(node, chars);
          if (chars.length === 0) return '';
          return chars[0] === 'a' && random.chance(0.5) ? 'a' : random.pick(chars);
        }
        case 'Group':
        case 'CapturingGroup': {
          const text = either(node.alternatives);
          captured.set(node, text);
          return text;
        }
        case 'Quantifier': {
          const usual = node.min + random.few(6) - (node.max === 1 || random.chance(0.6) ? 1 : 0);
          const isAtLimit = random.chance(node.max > 1 && node.max < Infinity ? 0.25 : 0.04);
          const most = Math.min(node.max + Number(random.chance(0.3)), node.min + random.pick([8, 20, 40]));
          const times = Math.min(isAtLimit ? most : Math.min(node.max, usual), MAX_SAMPLE);
          // A run of one character is the largest or the smallest number of its length, or a pump for backtracking.
          if (times > 2 && random.chance(0.3)) return sample(node.element).repeat(times).slice(0, MAX_SAMPLE);
          return Array.from({ length: times }, () => sample(node.element)).join('');
        }
        case 'Backreference':
          return captured.get([node.resolved].flat()[0]!) ?? '';
        case 'Assertion':
          return 'alternatives' in node && random.chance(0.5) ? either(node.alternatives) : '';
      }
    };
    return either(parsed.pattern.alternatives);
  };
}
