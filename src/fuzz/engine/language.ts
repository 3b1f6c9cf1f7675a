// What differs between laws in JavaScript and in Python, outside their workers.
import { printPythonCall, printPythonModule } from '../input/print-python.ts';
import { printCall, printModule } from '../input/print.ts';
import type { Input } from '../input/value.ts';

export interface LawLanguage {
  name: 'JavaScript' | 'Python';
  /** The two files of a probe: the template that calls the law, and the arguments. */
  caller: string;
  input: string;
  /** What a probe runs its caller with. */
  program: string[];
  printCall: (name: string, input: Input) => string;
  printModule: (name: string, calls: Input[]) => string;
  /** What a failing call does, and how a law that returns false should be written. */
  throws: string;
  falseAdvice: string;
}

const JAVASCRIPT: LawLanguage = {
  name: 'JavaScript',
  caller: 'call-law.mjs',
  input: 'input.mjs',
  program: ['node'],
  printCall,
  printModule,
  throws: 'throws',
  falseAdvice: 'Throw for the first, as with assert.ok(...), and return nothing for the second.',
};

const PYTHON: LawLanguage = {
  name: 'Python',
  caller: 'call-law.py',
  input: 'input.py',
  // Isolated, so that none of the project's code runs in the process that gives the verdict.
  program: ['python3', '-I'],
  printCall: printPythonCall,
  printModule: printPythonModule,
  throws: 'raises',
  falseAdvice: 'Use assert for the first, and return nothing for the second.',
};

export const isPython = (file: string): boolean => file.endsWith('.py');

export const languageOf = (file: string): LawLanguage => (isPython(file) ? PYTHON : JAVASCRIPT);

/** A shell command that succeeds where Python laws can run, and what to say where they cannot. */
export const PYTHON_CHECK = {
  command: "python3 -I -c 'import sys; sys.exit(sys.version_info < (3, 9))'",
  problem: 'A Python law needs python3, version 3.9 or later, and the sandbox has none.',
  fix: "Put it on PATH, or make the project's .venv with it.",
};
