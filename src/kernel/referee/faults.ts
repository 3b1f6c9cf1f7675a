import { UsageError } from '../../core/errors.ts';
import { indent } from '../../core/text.ts';
import { showMoves, type Move } from '../language/model.ts';
import { Fault } from './evaluate.ts';

/** Tells a fault in this work with the moves that led to it. */
export function during<T>(moves: Move[] | (() => Move[]), work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof Fault ? withMoves(error, Array.isArray(moves) ? moves : moves()) : error;
  }
}

function withMoves(fault: Fault, moves: Move[]): UsageError {
  const hint = 'Guard the move with `when`, clamp the value with min or max, or widen the range.';
  return new UsageError(
    'kernel-fault',
    `${fault.message} The moves that led to it:\n${indent(showMoves(moves))}`,
    hint,
  );
}
