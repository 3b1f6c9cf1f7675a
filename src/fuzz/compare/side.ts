// One version's worker, in a box of its own. Both boxes have the project at the same path, with the version's own dependencies.
import { shellWord } from '../../core/text.ts';
import { converse } from '../../sandbox/conversation.ts';
import { boxFor, type Ready } from '../../workspace/stage/stage.ts';
import { hearLines, workerArgv, type Launch } from '../engine/launch.ts';
import { LawProcess } from '../engine/law-process.ts';
import { HANG, type Harvest } from '../worker/protocol.ts';

const TOOLS = '$PROOFHOUSE_TOOLS';
/** For the recorded calls. The search then sets its own. */
const LIMITS = { steps: 30_000_000, milliseconds: 1000 };

export interface Side {
  worker: LawProcess;
  harvests: Harvest[];
  /** Settles when nothing of its boxes is left. */
  close(): Promise<void>;
}

export function openSide(staged: Ready, law: { file: string; text: string }, env: string[], signal: AbortSignal): Side {
  const files = { [law.file]: law.text };
  const setup = { file: law.file, name: 'call', cache: '', observes: true };
  const command = workerArgv(setup, TOOLS)
    .map((word) => (word.startsWith(TOOLS) ? `"${word}"` : shellWord(word)))
    .join(' ');
  const boxes: Promise<unknown>[] = [];
  const launch: Launch = (hear) => {
    const stop = new AbortController();
    let send = (_line: string): unknown => undefined;
    const ended = converse(boxFor(staged, files), files, AbortSignal.any([signal, stop.signal]), {
      command,
      env,
      onStart(batches, messages) {
        send = (line) => batches.write(line);
        hearLines(messages, hear);
      },
    });
    const died = (): void => hear({ kind: 'died', signature: HANG });
    boxes.push(ended.then(died, died));
    return { send: (batch) => void send(`${JSON.stringify(batch)}\n`), kill: () => stop.abort() };
  };
  const harvests: Harvest[] = [];
  const worker = new LawProcess(launch, { ...LIMITS }, (harvest) => harvests.push(harvest));
  return {
    worker,
    harvests,
    async close() {
      worker.stop();
      await Promise.all(boxes);
    },
  };
}
