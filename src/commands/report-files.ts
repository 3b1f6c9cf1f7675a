// The files that `gate` and `review` write for CI.
import { accessSync, constants, existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { explain, MachineError, UsageError } from '../core/errors.ts';

/** Files to write the result to. The Markdown summary is appended. */
export interface ReportFileOptions {
  junit?: string;
  sarif?: string;
  summary?: string;
  /** GitHub's workflow commands, which a job prints to mark lines. */
  annotations?: string;
  /** GitLab's Code Quality report. */
  codeQuality?: string;
}

/** Each format is loaded only when it is asked for. */
export type Formats<Result> = Record<keyof ReportFileOptions, () => Promise<(result: Result) => string>>;

const KINDS = ['junit', 'sarif', 'summary', 'annotations', 'codeQuality'] as const;
const flagOf = (kind: string): string => `--${kind.replace(/[A-Z]/, (capital) => `-${capital.toLowerCase()}`)}`;

/** The same files by their absolute paths. One that cannot be written is refused now, before a run that may take long. */
export function reportFiles(cwd: string, options: ReportFileOptions): ReportFileOptions {
  const files: ReportFileOptions = {};
  for (const kind of KINDS) {
    if (options[kind] !== undefined) requireWritable(flagOf(kind), (files[kind] = resolve(cwd, options[kind])));
  }
  return files;
}

export async function writeReportFiles<Result extends { verdict: string }>(
  files: ReportFileOptions,
  formats: Formats<Result>,
  result: Result,
): Promise<void> {
  for (const kind of KINDS) {
    const file = files[kind];
    if (file === undefined) continue;
    const text = (await formats[kind]())(result);
    try {
      mkdirSync(dirname(file), { recursive: true });
      // Written in place, since CI may hand over a device or a file that other steps write too.
      writeFileSync(file, text, { flag: kind === 'summary' ? 'a' : 'w' });
    } catch (error) {
      const message = `The verdict was ${result.verdict}, but ${flagOf(kind)} ${file} could not be written: ${explain(error)}`;
      throw new MachineError('unwritable-file', message, 'Name another file.');
    }
  }
}

function requireWritable(flag: string, file: string): void {
  let existing = file;
  while (!existsSync(existing)) existing = dirname(existing);
  const isFolder = statSync(existing).isDirectory();
  if (existing === file && isFolder)
    throw new UsageError('not-a-file', `${flag} names the folder ${file}.`, 'Name a file.');
  const refusal = (why: string): UsageError =>
    new UsageError('unwritable-file', `${flag} ${file} cannot be written: ${existing} ${why}.`, 'Name another file.');
  if (existing !== file && !isFolder) throw refusal('is not a folder');
  try {
    accessSync(existing, constants.W_OK);
  } catch {
    throw refusal('is read-only');
  }
}
