// A turn that a person takes, or the agent that the user is already talking to.
import { join, resolve } from 'node:path';
import { environment } from '../core/environment.ts';
import { writeAtomic } from '../core/files.ts';
import { ownCommandLine } from '../core/home.ts';
import { shellWord } from '../core/text.ts';
import type { Agent } from '../core/turn.ts';
import { lendByCopy } from '../sandbox/agent-sandbox-copy.ts';
import { writeBrief } from './prompt.ts';
import type { AgentSettings } from './settings.ts';

export function handoffAgent(settings: AgentSettings): Agent {
  return {
    name: settings.name,
    kind: 'handoff',
    limits: (role) => [
      'A handoff turn runs outside any sandbox: only its brief holds it to its folder and its authority.',
      ...(role === 'attack' ? ['With handoff, proofhouse could not check that the attacker was fresh.'] : []),
    ],
    async take(turn) {
      turn.signal.throwIfAborted();
      if (turn.copy) lendByCopy(turn.root, turn.copy);
      const files = writeBrief(turn, turn.copy?.dir ?? turn.root, settings.briefing(), {
        page: 'reply-by-handoff',
        fields: {
          submit: `cd ${shellWord(turn.root)} && ${thisProgram()} submit`,
          replyFile: shellWord(join(turn.scratch, 'reply.json')),
          attackFile: shellWord(join(turn.scratch, 'attack.json')),
        },
      });
      const prompt = join(turn.scratch, 'prompt.md');
      writeAtomic(prompt, files.prompt);
      return { kind: 'waiting', brief: files.briefFile, prompt };
    },
  };
}

/** Whoever takes the turn may have another `PATH` and another environment. */
function thisProgram(): string {
  const { PROOFHOUSE_HOME } = environment();
  const prefix = PROOFHOUSE_HOME ? `PROOFHOUSE_HOME=${shellWord(resolve(PROOFHOUSE_HOME))} ` : '';
  return prefix + ownCommandLine();
}
