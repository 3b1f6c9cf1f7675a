import type { LoopResult, ReviewResult } from '../commands/loop-run.ts';
import { loopText } from '../report/loop.ts';
import { reviewText } from '../report/review.ts';
import { EXIT, type Response } from './respond.ts';

const EXITS = {
  clean: EXIT.good,
  'limit-reached': EXIT.bad,
  blocked: EXIT.noVerdict,
  pass: EXIT.good,
  fail: EXIT.bad,
  inconclusive: EXIT.noVerdict,
} as const;

export function runResponse(result: LoopResult | ReviewResult, verbose = false): Response {
  if ('verdict' in result) return { json: result, text: reviewText(result, verbose), exit: EXITS[result.verdict] };
  return {
    json: result,
    text: loopText(result, verbose),
    exit: 'waiting' in result ? EXIT.waiting : EXITS[result.outcome],
  };
}
