import type { Readable } from 'node:stream';
import split from 'split2';

/** For lines of JSON. From version 24, Node's readline also ends a line at U+2028, which JSON may hold. */
export const linesOf = (stream: Readable): Readable => stream.pipe(split());
