// Which kernel and which tournaments a command is about.
import { join, relative } from 'node:path';
import { CONFIG_FILE } from '../config/config.ts';
import type { Project } from '../config/project.ts';
import { UsageError } from '../core/errors.ts';
import { readIfPresent } from '../core/files.ts';
import { configuredTournaments, readEdition, readTournament, shownPath, type Edition } from './files.ts';
import { cooperativeGame, gameOf } from './language/game.ts';
import type { Tournament } from './language/tournament.ts';
import { headerOf, type KernelSubject } from './lineage.ts';

/** The named tournaments, or else those of the config that play the kernel with this name. */
export function tournamentsFor(project: Project, files: string[] | undefined, name?: string): Tournament[] {
  const all = [...new Set(files ?? configuredTournaments(project))].map((file) => readTournament(project, file));
  const { root, config } = project;
  const plays = ({ kernel = config.kernel && join(root, config.kernel) }: Tournament): boolean =>
    name === undefined || kernel === undefined || (headerOf(readIfPresent(kernel))?.kernel ?? name) === name;
  const chosen = files ? all : all.filter(plays);
  const twin = chosen.find((one, at) => chosen.findIndex((other) => other.name === one.name) < at);
  if (twin)
    throw new UsageError(
      'bad-kernel',
      `Two tournaments are named ${twin.name}.`,
      'Give each a `tournament` of its own.',
    );
  return chosen;
}

/** Loads both and checks them against each other, so that a mistake is reported before any work. Paths are absolute. */
export function choose(
  project: Project,
  choice: { file?: string; tournaments?: string[] },
): { subject: KernelSubject; edition: Edition; tournaments: Tournament[] } {
  const file = choice.file ?? defaultKernel(project, tournamentsFor(project, choice.tournaments));
  const edition = readEdition(project, file);
  const kernel = edition.load();
  const tournaments = tournamentsFor(project, choice.tournaments, kernel.name);
  if (tournaments.length === 0) {
    const hint = `Name one with --config, or list it under \`tournaments\` in ${CONFIG_FILE}.`;
    throw new UsageError('no-tournament', `There is no tournament to play on ${edition.name}.`, hint);
  }
  for (const tournament of tournaments) {
    gameOf(kernel, tournament);
    cooperativeGame(
      kernel,
      tournament,
      [...tournament.mustAllow.values()].flatMap(({ by = [] }) => by),
    );
  }
  return { subject: { kind: 'kernel', name: kernel.name, file: relative(project.root, file) }, edition, tournaments };
}

function defaultKernel(project: Project, tournaments: Tournament[]): string {
  const pointer = project.config.kernel && join(project.root, project.config.kernel);
  const files = [...new Set(tournaments.map(({ kernel }) => kernel ?? pointer))].filter((file) => file !== undefined);
  if (files.length > 1) {
    const shown = files.map((file) => shownPath(project, file)).join(' and ');
    throw new UsageError('no-kernel', `The tournaments play different kernels: ${shown}.`, 'Name one with --kernel.');
  }
  const file = files[0] ?? pointer;
  if (file) return file;
  throw new UsageError(
    'no-kernel',
    'No kernel is named.',
    `Give --kernel, or set \`kernel\` in the tournament or in ${CONFIG_FILE}.`,
  );
}
