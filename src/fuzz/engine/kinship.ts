// Whether two shrunk failures have one cause. Nothing can prove that, so each rule names its evidence.
import { ingredientsOf, isAboutShape } from '../input/ingredients.ts';
import { slotsOf } from '../input/value.ts';
import { HANG } from '../worker/protocol.ts';
import { placeOf } from '../worker/signature.ts';
import { isSubset, type Cause } from './causes.ts';

/** The errors with which JavaScript and Python report a mistake in the code. A parser's own error may have any cause. */
const RUNTIME_ERROR = /^(Type|Range|Reference|Attribute|Index|Key|Name|UnboundLocal|ZeroDivision|Overflow)Error /;

export interface Traits {
  cause: Cause;
  path: Set<number>;
  suspects: Set<number>;
  /** For each argument: its ingredients, and the texts that shrinking could not make plain. */
  needs: { ingredients: string[]; texts: string[] }[];
  /** Its ingredients, whatever argument, key or value holds them. */
  anywhere: Set<string>;
}

export function traitsOf(cause: Cause): Traits {
  const { input, failure, ingredients } = cause;
  // One line of the target that rejects a text does so whether it was a key or a value. A law's line says less.
  const placed = (item: string): string => (failure.byTarget ? item.replace(/^0 key /, '0 ') : item);
  const needs = input.map((argument) => {
    const texts = slotsOf([argument]).flatMap(({ value, isKey }) =>
      typeof value === 'string' && !/^[ab]+$/.test(value) ? [`0 ${isKey ? 'key ' : ''}${value}`] : [],
    );
    return { ingredients: [...ingredientsOf([argument])].map(placed), texts: texts.map(placed) };
  });
  const anywhere = new Set([...ingredients].map((ingredient) => ingredient.replace(/^\d+ (key )?/, '')));
  return { cause, path: new Set(failure.path), suspects: new Set(failure.suspects), needs, anywhere };
}

/** A name that failures with this cause have under any law. `undefined` where the target itself did not throw. */
export function causeKey({ input, failure: { signature, byTarget } }: Cause): string | undefined {
  if (!byTarget || !signature.includes('\n')) return undefined;
  return RUNTIME_ERROR.test(signature) ? signature : `${signature}\n${JSON.stringify(input)}`;
}

const isNested = <T>(one: Set<T>, other: Set<T>): boolean => isSubset(one, other) || isSubset(other, one);
const sharedBy = <T>(one: Set<T>, other: Set<T>): number => [...one].filter((item) => other.has(item)).length;

/** A key such as `__proto__` fails differently for each type of value under it, and is one bug all the same. */
function hasSameOddText(first: Traits, second: Traits): boolean {
  return (
    first.needs.some(({ texts }) => texts.length > 0) &&
    first.needs.every(({ ingredients, texts }, at) => {
      const needed = ingredients.filter((ingredient) => texts.length === 0 || !isAboutShape(ingredient));
      const other = second.needs[at];
      return isSubset(texts, new Set(other?.texts)) && isSubset(needed, new Set(other?.ingredients));
    })
  );
}

/** Both run the very same code that no passing input runs, on input of one sort. */
function hasSameSuspects(first: Traits, second: Traits): boolean {
  const sorts = ({ anywhere }: Traits): Set<string> =>
    new Set([...anywhere].map((item) => item.replace(/^word .*/, 'word')));
  const { size } = first.suspects;
  const isSame = size > 0 && second.suspects.size === size && isSubset(first.suspects, second.suspects);
  return isSame && (first.anywhere.size === 0 || sharedBy(sorts(first), sorts(second)) > 0);
}

/** Whether `second` needs all that `first` needs, and so may be the same bug seen further on. */
export function isVariant(first: Traits, second: Traits): boolean {
  const [one, other] = [first.cause, second.cause];
  const [place, otherPlace] = [placeOf(one.failure.signature), placeOf(other.failure.signature)];
  if (place === otherPlace && isSubset(one.ingredients, other.ingredients)) {
    return one.ingredients.size > 0 || other.ingredients.size === 0;
  }
  // A crash of its own, or a hang, is worth a finding whatever else its input shows.
  if (otherPlace === HANG || (place !== otherPlace && RUNTIME_ERROR.test(otherPlace))) return false;
  const hasOddText = first.needs.some(({ texts }) => texts.length > 0) && first.anywhere.size > 0;
  return hasOddText && isSubset(first.anywhere, second.anywhere);
}

/** One line may throw for many callers. Unless it is a mistake in that line, the branches that only failures take tell them apart. */
function isSameThrow(first: Traits, second: Traits): boolean {
  const key = causeKey(first.cause);
  if (key === undefined) return false;
  const haveSuspects = first.suspects.size > 0 && second.suspects.size > 0;
  return key === causeKey(second.cause) || (haveSuspects && isNested(first.suspects, second.suspects));
}

/** Whether a report of `first` makes one of `second` needless. */
export function isRepeat(first: Traits, second: Traits): boolean {
  const [one, other] = [first.cause.failure, second.cause.failure];
  const [isKin, isNeighbour] = [one.signature === other.signature, placeOf(one.signature) === placeOf(other.signature)];
  const extendsFirst = isSubset(first.cause.ingredients, second.cause.ingredients);
  const hasSameWay = one.byTarget && first.path.size === second.path.size;
  if (isKin && (extendsFirst || hasSameWay) && isSubset(second.path, first.path)) return true;
  if (isNeighbour && hasSameOddText(first, second)) return true;
  // It runs all the code that the first hang ran, so it is likely caught in the same loop.
  if (isKin && one.signature === HANG && first.path.size > 0 && isSubset(first.path, second.path)) return true;
  if ((isKin && isSameThrow(first, second)) || (isNeighbour && hasSameSuspects(first, second))) return true;
  return isVariant(first, second) && sharedBy(first.suspects, second.suspects) * 2 > first.suspects.size;
}
