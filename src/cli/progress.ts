import type { Progress } from '../core/context.ts';
import { environment } from '../core/environment.ts';
import { hanging, logText, oneLine } from '../core/text.ts';
import type { Output } from './invocation.ts';

const REDRAW_MS = 500;

/** On a terminal the status is one line that redraws with its running time. Piped, each new status is a plain line. */
export function terminalProgress(stream: Output): Progress {
  const live = stream.isTTY && environment().TERM !== 'dumb';
  let current: { text: string; detail?: string; since: number } | undefined;
  let timer: NodeJS.Timeout | undefined;

  const erase = (): void => {
    if (live && current) stream.write('\r\u001b[2K');
  };
  const draw = (): void => {
    if (!live || !current) return;
    const seconds = Math.floor((Date.now() - current.since) / 1000);
    const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
    const line = [current.text, clock, current.detail].filter(Boolean).join(' · ');
    stream.write(`\r\u001b[2K${oneLine(line, Math.max(20, (stream.columns || 80) - 1))}`);
  };
  const note = (text: string): void => {
    erase();
    stream.write(`${logText(text)}\n`);
    draw();
  };

  return {
    note,
    warn: (text) => note(`warning: ${hanging(text)}`),
    status(text, detail) {
      if (text !== undefined && text === current?.text) {
        current.detail = detail;
        return;
      }
      erase();
      clearInterval(timer);
      current = text === undefined ? undefined : { text, detail, since: Date.now() };
      if (text === undefined) return;
      if (live) timer = setInterval(draw, REDRAW_MS).unref();
      else stream.write(`${logText(oneLine(text))}\n`);
      draw();
    },
  };
}
