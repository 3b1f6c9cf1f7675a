// One long-lived program in a box of its own, which proofhouse talks to while it runs.
import type { Readable, Writable } from 'node:stream';
import type { Box } from './box.ts';
import { startProcess, type Ending } from './process.ts';
import { prelude, withBox, type Files } from './session.ts';

export interface Conversation {
  /** Shell text for the program. It reads descriptor 3 and writes descriptor 4. Its standard streams lead nowhere. */
  command: string;
  /** Variables, as shell text. */
  env: string[];
  onStart(toProgram: Writable, fromProgram: Readable): void;
}

/** Settles when the program has ended, or was ended by the signal, and nothing of its box is left. */
export function converse(box: Box, files: Files, signal: AbortSignal, talk: Conversation): Promise<Ending> {
  return withBox(box, files, async ({ launch, namespace }) => {
    if (signal.aborted) return { exit: null, signal: 'SIGKILL' };
    const script = `${prelude(box)}${talk.env.join(' ')} exec ${talk.command} 3<&0 4>&1 </dev/null >/dev/null`;
    const argv = [...launch.argv, ...(namespace ? ['--new-session'] : []), '/bin/sh', '-c', script];
    const { child, ended, kill } = startProcess({ ...launch, argv }, ['pipe', 'pipe', 'ignore']);
    signal.addEventListener('abort', kill);
    try {
      talk.onStart(child.stdin!, child.stdout!);
      return await ended;
    } finally {
      signal.removeEventListener('abort', kill);
    }
  });
}
