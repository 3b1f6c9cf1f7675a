import { closeSync, fstatSync, lstatSync, openSync, readSync } from 'node:fs';
import { systemCode } from '../core/errors.ts';
import { READ_PLAIN } from '../core/files.ts';
import { MAX_RECEIPT_BYTES } from './format.ts';

export interface FileRefusal {
  status: 'refused';
  code: 'linked' | 'not-a-file' | 'unreadable';
  message: string;
}

/** Reads a file that anyone may have planted: it follows no link, waits on no pipe, and stops one byte past the limit. */
export function readReceiptFile(file: string): Buffer | FileRefusal {
  try {
    const stat = lstatSync(file);
    if (stat.isSymbolicLink()) return { status: 'refused', code: 'linked', message: 'It is a link.' };
    if (!stat.isFile()) return { status: 'refused', code: 'not-a-file', message: 'It is not a regular file.' };
    const descriptor = openSync(file, READ_PLAIN);
    try {
      const bytes = Buffer.alloc(Math.min(fstatSync(descriptor).size, MAX_RECEIPT_BYTES + 1));
      return bytes.subarray(0, readSync(descriptor, bytes));
    } finally {
      closeSync(descriptor);
    }
  } catch (error) {
    if (systemCode(error) === undefined) throw error;
    return { status: 'refused', code: 'unreadable', message: `It cannot be read (${systemCode(error)}).` };
  }
}
