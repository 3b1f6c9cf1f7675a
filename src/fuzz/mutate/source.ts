import type { Random } from '../../core/random.ts';
import type { Slot } from '../input/value.ts';
import type { Trace } from '../worker/protocol.ts';
import type { Dictionary } from './dictionary.ts';

/** All that a mutation draws on. */
export interface Source {
  random: Random;
  dictionary: Dictionary;
  /** The slots of the input being changed. */
  slots: Slot[];
  /** What the target did with that input's parent. */
  trace: Trace;
  /** The slots of the same argument in another input of the corpus. */
  donor(): Slot[];
}
