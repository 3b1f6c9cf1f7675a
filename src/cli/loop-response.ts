import type { LoopResult } from '../commands/loop-run.ts';
import { loopText } from '../report/loop.ts';
import { EXIT, type Response } from './respond.ts';

const EXITS = { clean: EXIT.good, 'limit-reached': EXIT.bad, blocked: EXIT.noVerdict } as const;

export function loopResponse(result: LoopResult): Response {
  return { json: result, text: loopText(result), exit: 'waiting' in result ? EXIT.waiting : EXITS[result.outcome] };
}
