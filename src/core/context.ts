/** Where a command says what it is doing. Results never go here. */
export interface Progress {
  note(text: string): void;
  warn(text: string): void;
  /** What is under way now. It replaces the last status, and `undefined` clears it. */
  status(text: string | undefined, detail?: string): void;
}

/** What every command function takes beside its own options. */
export interface Context {
  /** Relative paths start here, and the project is the repository around it. Default: the process's folder. */
  cwd?: string;
  progress?: Progress;
  /** Aborting ends every process that the command started. */
  signal?: AbortSignal;
}

export const silent: Progress = { note() {}, warn() {}, status() {} };
