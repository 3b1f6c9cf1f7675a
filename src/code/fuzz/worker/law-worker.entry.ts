// The process in which a law and its target run during a search.
import { explain } from '../../../core/errors.ts';
import { lawCaller } from './calls.ts';
import { loadLaw } from './load-law.ts';
import type { Batch, WorkerMessage, WorkerSetup } from './protocol.ts';
import { endCall, sensors, takeHarvests } from './sensors.ts';
import { SENSORS } from './sites.ts';

const setup = JSON.parse(process.argv.splice(2)[0] ?? '') as WorkerSetup;
const send: (message: WorkerMessage) => void = process.send!.bind(process);
const exit = process.exit.bind(process);
process.on('disconnect', () => exit());
Object.defineProperty(globalThis, SENSORS, { value: sensors });

try {
  const call = lawCaller(await loadLaw(setup), setup.file);
  endCall();
  process.on('message', (batch: Batch) => {
    call(batch).then(
      (outcomes) => send({ kind: 'done', outcomes, harvests: takeHarvests() }),
      // The target broke this process itself, and the search starts another.
      () => exit(1),
    );
  });
  send({ kind: 'ready' });
} catch (error) {
  send({ kind: 'unloadable', reason: explain(error) });
}
