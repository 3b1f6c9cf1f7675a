// What a model service's failure means for the turn.
import { oneLine } from '../core/text.ts';
import type { TurnResult } from '../core/turn.ts';

/** A failure that the agent program itself reported. */
export interface Fault {
  message: string;
  /** The HTTP status, where the program gives one. */
  status?: number;
  /** When the limit lifts, where the program says. */
  seconds?: number;
}

const STATUS_IN_TEXT = /\b(?:status(?: ?code)?|http|error|code)\W{0,3}([45]\d\d)\b/i;

/** For programs whose error events carry only a sentence. The first match counts. */
const WORDINGS: [RegExp, number][] = [
  [/out of credits|spend(ing)? cap|upgrade to (plus|pro)\b(?!.*try again)/i, 402],
  [/rate.?limit|usage limit|too many requests|resource.exhausted/i, 429],
  [/unauthori[sz]ed|authenticat|not logged in|(log|sign) ?in again|\/login|api.?key|refresh token/i, 401],
  [/billing|credit balance|payment required|insufficient.quota/i, 402],
  [/quota/i, 429],
  [/overloaded|high demand|at capacity|server error|service unavailable|bad gateway/i, 500],
  [/stream disconnected|error while reading the server response|connection failed|request timed out/i, 503],
];

/** Codex says "Try again at 3:40 PM" for today, and "at Jan 5th, 2027 3:40 PM" for a later day, in local time. */
function secondsUntil(message: string, now: Date): number | undefined {
  const [, day = now.toDateString(), time] =
    /try again at (?:(\w{3} \d+\w\w, \d{4}) )?(\d+:\d\d [AP]M)/i.exec(message) ?? [];
  const at = time === undefined ? NaN : Date.parse(`${day.replace(/(?<=\d)[a-z]{2},/, '')} ${time}`);
  // The time is cut to its minute.
  return Number.isNaN(at) ? undefined : Math.max(0, (at - now.getTime()) / 1000) + 60;
}

export function resultOfFault(fault: Fault, agent: string, login: string, now = new Date()): TurnResult {
  const { message, seconds = secondsUntil(message, now) } = fault;
  const stated = fault.status ?? Number(STATUS_IN_TEXT.exec(message)?.[1]);
  const worded = WORDINGS.find(([wording]) => wording.test(message))?.[1];
  // Some services refuse a bad key, or an empty account, as a bad request.
  const status = (stated === 400 ? worded : stated || worded) ?? 0;
  const said = oneLine(message, 300);
  if (status === 401 || status === 403)
    return { kind: 'blocked', reason: `${agent} could not log in (${status}): ${said}`, fix: login };
  if (status === 402)
    return { kind: 'blocked', reason: `${agent} has no credit: ${said}`, fix: 'Add credit to its account.' };
  if (status === 429) return { kind: 'wait', reason: `${agent} hit a rate limit (429): ${said}`, seconds };
  if (status === 408 || status >= 500)
    return { kind: 'wait', reason: `the model service of ${agent} failed (${status}): ${said}`, seconds };
  return { kind: 'failed', reason: said };
}
