// A time limit that does not count the time which a box spent waiting for a CPU. Where there is no /proc it is the clock's.
import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { MachineError } from '../core/errors.ts';

/** Linux gives CPU time in hundredths of a second. */
const TICK_MS = 10;
const LOOKS = 40;
/** A box that has still not had its time after this many times its limit gets no verdict. */
const MAX_STRETCH = 30;

/** What a box is doing at one moment. */
export interface Usage {
  /** Threads that are running or want to. */
  runnable: number;
  /** So far, with that of the processes that have ended. */
  cpuMs: number;
}

/** How often a deadline wants to be asked. A step that ends well within its limit is never looked at. */
export const lookEvery = (limitMs: number): number => Math.min(Math.max(limitMs / LOOKS, TICK_MS), 1000);

/**
 * Gives a question: is the time up? A box that sleeps wants no CPU, and one that keeps every core busy by itself gets
 * all that there is, so neither is given more time.
 */
export function deadline(
  limitMs: number,
  usage: () => Usage,
  now: () => number = () => performance.now(),
  cores: number = availableParallelism(),
): () => boolean {
  const started = now();
  let first: (Usage & { at: number }) | undefined;
  let lookedAt = started;
  let [busyMs, wantedMs, lackedShare] = [0, 0, 0];
  return () => {
    const at = now();
    if (at - lookedAt >= lookEvery(limitMs) / 2) {
      const seen = usage();
      if (first && seen.runnable > 0) {
        busyMs += at - lookedAt;
        wantedMs += (at - lookedAt) * Math.min(seen.runnable, cores);
      }
      first ??= { ...seen, at };
      const served = Math.min(1, Math.max(0, seen.cpuMs - first.cpuMs) / wantedMs);
      lackedShare = wantedMs > 0 ? ((1 - served) * busyMs) / (at - first.at) : 0;
      lookedAt = at;
    }
    // On a machine so busy that the first look comes late, one more is needed to tell why.
    if (first?.at === lookedAt && first.runnable > 0) return false;
    if ((at - started) * (1 - lackedShare) >= limitMs) return true;
    if (at - started < limitMs * MAX_STRETCH) return false;
    throw new MachineError(
      'starved',
      `The machine is too busy: in ${Math.round((at - started) / 1000)} s a command did not get its ${limitMs / 1000} s.`,
      'Run it again when the machine has less to do.',
    );
  };
}

/** Of the processes below `proc`: all of them, or those of one process group. */
export function usageIn(proc: string, group?: number): Usage {
  const usage = { runnable: 0, cpuMs: 0 };
  for (const pid of orNone(() => readdirSync(proc)).filter((name) => /^\d+$/.test(name))) {
    const fields = statFields(`${proc}/${pid}`);
    if (group !== undefined && Number(fields[2]) !== group) continue;
    for (const ticks of fields.slice(11, 15)) usage.cpuMs += Number(ticks) * TICK_MS;
    const threads = orNone(() => readdirSync(`${proc}/${pid}/task`));
    usage.runnable += threads.filter((id) => statFields(`${proc}/${pid}/task/${id}`)[0] === 'R').length;
  }
  return usage;
}

/** Those after the program's name, which may hold anything. The state is first. */
function statFields(dir: string): string[] {
  return orNone(() => {
    const text = readFileSync(`${dir}/stat`, 'latin1');
    return text.slice(text.lastIndexOf(')') + 2).split(' ');
  });
}

/** A process can end between two reads. */
function orNone(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}
