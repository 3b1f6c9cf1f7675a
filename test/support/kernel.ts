// Kernels and tournaments as text, the engine in this process, and repositories that hold them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { silent } from '../../src/core/context.ts';
import { explain } from '../../src/core/errors.ts';
import { listFiles } from '../../src/core/files.ts';
import { cooperativeGame, gameOf } from '../../src/kernel/language/game.ts';
import { loadKernel } from '../../src/kernel/language/kernel.ts';
import { loadTournament } from '../../src/kernel/language/tournament.ts';
import { search } from '../../src/kernel/search/search.ts';
import { CHECKOUT, makeRepo, type Repo } from './repo.ts';

export const watcher = { progress: silent, signal: new AbortController().signal };
export const checkedOut = (path: string) => readFileSync(join(CHECKOUT, path), 'utf8');

export const CLUB = checkedOut('test/fixtures/kernels/club.yaml');
export const CLUB_T1 = checkedOut('test/fixtures/tournaments/club.yaml').replace(/^kernel: .*\n/m, '');

const textOf = (file: string | object) => (typeof file === 'string' ? file : JSON.stringify(file));

export const tournamentOf = (file: string | object) =>
  loadTournament('/t.yaml', () => ({ content: Buffer.from(textOf(file)), name: 't.yaml' }));

export const gameFrom = (kernel: string | object, tournament: string | object = {}) =>
  gameOf(loadKernel(textOf(kernel), 'k.yaml'), tournamentOf(tournament));

export const searched = async (kernel: string | object, tournament: string | object = {}, settings = {}) =>
  search(gameFrom(kernel, tournament), { ...watcher, title: '', budget: tournamentOf(tournament).budget, ...settings });

export const lengthsOf = ({ paths }: Awaited<ReturnType<typeof search>>) =>
  Object.fromEntries([...paths].map(([name, { moves }]) => [name, moves.length]));

/** What the user is told about a kernel and a tournament that do not load. */
export function mistakeIn(kernel: string | object, tournament: string | object = {}) {
  try {
    cooperativeGame(gameFrom(kernel, tournament).kernel, tournamentOf(tournament));
    return 'It loads.';
  } catch (error) {
    return explain(error);
  }
}

/** Replaces text that must be there. */
export function edited(text: string, ...edits: [from: string, to: string][]) {
  return edits.reduce((result, [from, to]) => {
    if (!result.includes(from)) throw new Error(`There is no "${from}" to replace.`);
    return result.replace(from, () => to);
  }, text);
}

export const kernelRepo = (kernel = CLUB, tournament = CLUB_T1, files: Record<string, string> = {}) =>
  makeRepo({
    'proofhouse.yaml': 'kernel: rules.yaml # in force\ntournaments: [T1.yaml]\n',
    'rules.yaml': kernel,
    'T1.yaml': tournament,
    ...files,
  });

export function exampleFiles(example: string) {
  const paths = listFiles(join(CHECKOUT, 'examples', example));
  return Object.fromEntries(paths.map((path) => [path, checkedOut(`examples/${example}/${path}`)]));
}

/** An example as it stood before its loop. */
export function exampleInputs(example: string) {
  const files = exampleFiles(example);
  const inputs = Object.entries(files).filter(([path]) => /^configs\/|-v0\.1\.yaml$/.test(path));
  return { ...Object.fromEntries(inputs), 'proofhouse.yaml': files['proofhouse.yaml']!.replace('v0.2', 'v0.1') };
}

export const playT1 = (repo: Repo, ...flags: string[]) =>
  repo.run('tournament', '--config', 'T1.yaml', '--json', ...flags);

export const amendLoop = (repo: Repo, kernel: string, ...flags: string[]) =>
  repo.run(
    'loop',
    'Close every capture',
    '--rounds',
    '3',
    '--stop',
    'None is left',
    '--json',
    '--kernel',
    kernel,
    ...flags,
  );
