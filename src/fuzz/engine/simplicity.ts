import { ingredientsOf } from '../input/ingredients.ts';
import { candidatesFor, complexity } from '../input/simpler.ts';
import type { Input } from '../input/value.ts';

/** What a search shrinks toward, and how it tells two shrunk inputs apart. */
export interface Simplicity {
  complexity(input: Input): number;
  candidates(input: Input): Iterable<Input>;
  ingredients(input: Input): Set<string>;
}

export const SMALLEST: Simplicity = { complexity, candidates: candidatesFor, ingredients: ingredientsOf };
