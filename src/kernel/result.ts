import type { GuardResult, Trial } from '../core/types.ts';
import type { Move } from './language/model.ts';

export interface ObjectiveResult {
  reached: boolean;
  /** `unfinished` is neither reached nor ruled out. */
  status: 'reached' | 'unreachable' | 'unfinished';
  text: string;
  length?: number;
  /** False for a path from past the budget, or from an agent. */
  shortest?: boolean;
  /** Who made it, where the coalition is `any`. */
  coalition?: string[];
  moves?: Move[];
  timeline?: Trial['timeline'];
  exploit?: string;
  /** That record reaches the same objective by other moves than these. */
  otherPath?: boolean;
}

export interface TournamentResult {
  verdict: 'held' | 'broke' | 'unfinished';
  tournament: string;
  kernel: { name: string; version: string; file: string; digest: string };
  states: number;
  transitions: number;
  /** The search ended by itself: every objective was reached, or no state was left. */
  complete: boolean;
  /** No state was left. */
  exhausted: boolean;
  /** Why it is not complete. */
  unfinished?: string;
  /** Where it passed its budget: an objective that was not reached takes more moves than this. */
  depth?: number;
  objectives: Record<string, ObjectiveResult>;
  /** `scope` says for whom and from where, unless that is all actors from the start. */
  mustAllow: Record<string, Omit<GuardResult, 'name'> & { scope?: string }>;
  /** What was taken for granted about the actors outside the coalition. */
  assumptions: string[];
  /** Given only where no state was left. */
  neverFired: string[];
  /** The groups of actors that were searched once. */
  symmetric: string[][];
  /** How each proposed transcript that reached nothing ended. */
  rejected: string[];
  warnings: string[];
  report?: string;
  receipt?: string;
}
