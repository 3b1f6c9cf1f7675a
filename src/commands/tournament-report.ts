// A tournament's report, as a file of the project.
import { join } from 'node:path';
import { GENERATED_MARK } from '../config/own-files.ts';
import type { Project } from '../config/project.ts';
import type { AmendmentReport } from '../core/amendment.ts';
import { readIfPresent, writeAtomic } from '../core/files.ts';
import type { Target } from '../core/target.ts';
import { UsageError } from '../core/errors.ts';
import type { Version } from '../core/types.ts';
import { tournamentsFor } from '../kernel/choice.ts';
import type { TournamentResult } from '../kernel/result.ts';
import { Versions } from '../kernel/versions.ts';
import { tournamentMarkdown } from '../report/tournament.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { resultOf } from './tournament-result.ts';

/** Gives its path. A try goes beside a report that is there, which may be the only analysis of a record. */
export function writeReport(
  { root, config, progress }: Project,
  result: TournamentResult,
  { isTry = false, amendments }: { isTry?: boolean; amendments?: AmendmentReport[] },
): string | undefined {
  const text = tournamentMarkdown(result, amendments);
  const stem = `${config.reports}/${result.tournament}`;
  const present = isTry ? readIfPresent(join(root, `${stem}.md`))?.toString() : undefined;
  // A loop's report goes on with its amendments.
  if (present?.startsWith(text)) return `${stem}.md`;
  const isTaken = present?.includes(GENERATED_MARK);
  const path = `${stem}${isTaken ? '.draft' : ''}.md`;
  if (readIfPresent(join(root, path))?.includes(GENERATED_MARK) === false) {
    progress.warn(
      `${path} was not written by proofhouse, so it is left alone. Move it, or set \`reports\` in the config.`,
    );
    return undefined;
  }
  writeAtomic(join(root, path), text);
  return path;
}

/** One for each of a loop's tournaments, on the version that it attacked first. */
export async function writeLoopReports(
  project: Workspace,
  target: Target,
  loop: { stateDir: string; tournaments?: string[]; version: Version; amendments?: AmendmentReport[] },
): Promise<string[]> {
  const edition = new Versions(loop.stateDir).get(loop.version);
  const paths = [];
  try {
    for (const rules of tournamentsFor(
      project,
      loop.tournaments?.length ? loop.tournaments : undefined,
      edition.load().name,
    ))
      paths.push(writeReport(project, await resultOf(project, target, edition, rules, { record: false }), loop));
  } catch (error) {
    // The run has told this mistake already.
    if (!(error instanceof UsageError)) throw error;
  }
  return paths.filter((path) => path !== undefined);
}
