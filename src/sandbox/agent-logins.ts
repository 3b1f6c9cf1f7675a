// A refresh token works once, and programs replace their login file by a rename. So a turn gets a copy of the file,
// and whichever side refreshes it passes that on to the other.
import * as fs from 'node:fs';
import { systemCode } from '../core/errors.ts';
import { READ_PLAIN, writeAtomic } from '../core/files.ts';

export interface Login {
  real: string;
  copy: string;
}

const POLL_MS = 200;
const MAX_BYTES = 2 ** 20;

/** The agent can put a link or a pipe in the copy's place. An empty file is one that is being written. */
function contentOf(file: string): string | undefined {
  let fd: number | undefined;
  try {
    fd = fs.openSync(file, READ_PLAIN);
    const stat = fs.fstatSync(fd);
    return stat.isFile() && stat.size <= MAX_BYTES ? fs.readFileSync(fd, 'latin1') || undefined : undefined;
  } catch (error) {
    if (systemCode(error)) return undefined;
    throw error;
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
}

/** Gives the function that ends it, after one last look. */
export function keepLoginsInStep(logins: Login[]): () => void {
  const agreed = new Map(logins.map(({ copy }) => [copy, contentOf(copy)]));
  const look = (): void => {
    for (const { real, copy } of logins) {
      const [outside, inside] = [contentOf(real), contentOf(copy)];
      // Where both have changed, the user's own session wins. One who has logged out stays so.
      const [to, content] = outside === agreed.get(copy) ? [real, inside] : [copy, outside];
      if (content === undefined || content === agreed.get(copy)) continue;
      try {
        writeAtomic(to, Buffer.from(content, 'latin1'), 0o600);
        agreed.set(copy, content);
      } catch (error) {
        if (!systemCode(error)) throw error;
      }
    }
  };
  const timer = setInterval(look, POLL_MS).unref();
  return () => {
    clearInterval(timer);
    look();
  };
}
