// The process in which a law and its target run during a search.
import { Socket } from 'node:net';
import { resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { linesOf } from '../../core/lines.ts';
import { explain } from '../../core/errors.ts';
import { lawCaller } from './calls.ts';
import { loadLaw } from './load-law.ts';
import type { Batch, WorkerMessage, WorkerSetup } from './protocol.ts';
import { hasTarget, importCallsSoFar, sensors, takeHarvests, takeSites } from './sensors.ts';
import { SENSORS } from './sites.ts';

// Inlining a sensor at every branch makes V8 spend a short search compiling. This saves a quarter on large targets.
setFlagsFromString('--max-inlined-bytecode-size-cumulative=200');

const setup = JSON.parse(process.argv.splice(2)[0] ?? '') as WorkerSetup;
setup.file = resolve(setup.file);
const exit = process.exit.bind(process);
const { parse, stringify } = JSON;
const messages = new Socket({ fd: 4, readable: false }).on('error', () => exit());
const send = (message: WorkerMessage): unknown => messages.write(`${stringify(message)}\n`);
const batches = linesOf(new Socket({ fd: 3, writable: false })).on('end', () => exit());
Object.defineProperty(globalThis, SENSORS, { value: sensors });

try {
  const call = lawCaller(await loadLaw(setup), setup);
  // Errors are most of what a parser costs, and a signature needs only the first frame outside Node.
  Error.stackTraceLimit = 6;
  batches.on('data', (line: string) => {
    call(parse(line) as Batch).then(
      (outcomes) =>
        send({ kind: 'done', outcomes, harvests: takeHarvests(), importCalls: importCallsSoFar(), sites: takeSites() }),
      // The target broke this process itself, and the search starts another.
      () => exit(1),
    );
  });
  send({ kind: 'ready', hasTarget: hasTarget() });
} catch (error) {
  send({ kind: 'unloadable', reason: explain(error) });
}
