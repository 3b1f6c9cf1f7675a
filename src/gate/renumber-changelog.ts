// git cannot merge two branches that each add a line at one place, so the moved lines go where it can.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readSection, withoutSection, withSection } from '../config/changelog-section.ts';
import { unlessNone } from '../config/own-files.ts';
import type { Project } from '../config/project.ts';
import { tempDir } from '../core/environment.ts';
import { readIfPresent } from '../core/files.ts';
import { comparable } from '../git/base-policy.ts';
import { tryGit } from '../git/git.ts';
import { piecesOf, sectionOf, settled, type Piece } from '../ledger/changelog-text.ts';
import { changelogObstacle, writeChangelog } from '../ledger/changelog.ts';
import type { Base } from './base.ts';

/** Each place that is tried costs one call to git. */
const MAX_PLACES = 40;

/** `ids` maps the id of each of the branch's own records to the one it has now. */
export function moveChangelogLines(project: Project, base: Base, ids: Map<string, string>): void {
  const { root, config, progress } = project;
  const path = unlessNone(config.changelog);
  if (path === undefined) return;
  const obstacle = changelogObstacle(root, path);
  if (obstacle) return progress.warn(obstacle);
  const found = readIfPresent(join(root, path));
  const ours = found && settled(found);
  if (ours === undefined || readSection(ours) === undefined) return;
  const pieces = piecesOf(readSection(ours)).map(({ line, rest }): Piece => ({
    line: line && { ...line, text: line.text.replace(line.id, ids.get(line.id) ?? line.id) },
    rest,
  }));
  const moved = pieces.filter(({ line }) => line && ids.has(line.id));
  const kept = pieces.filter((piece) => !moved.includes(piece));
  const places = kept.flatMap(({ line }, at) => (line ? at : []));
  const inPlace = withSection(ours, sectionOf(pieces));

  function* placings(): Generator<Buffer> {
    yield inPlace;
    for (const at of places.toReversed().slice(0, MAX_PLACES))
      yield withSection(ours, sectionOf(kept.toSpliced(at, 0, ...moved)));
    // Where both branches began the section, this one's goes elsewhere in the file. The next write joins the two.
    const rest = ours && withoutSection(ours);
    if (places.length > 0 || !rest) return;
    const headings = [...rest.toString('latin1').matchAll(/(?<=\n)#/g)].map(({ index }) => index);
    for (const offset of [...headings.reverse().slice(0, MAX_PLACES), rest.indexOf('\n') + 1, 0])
      yield withSection(rest, sectionOf(pieces), offset);
  }

  const clean = firstThatMerges(placings(), base.fork()?.read(path), base.files.read(path));
  writeChangelog(project, path, clean ?? inPlace);
  if (!clean) {
    progress.warn(
      `git will still see a conflict in ${path}. When it does, "proofhouse generate-tests" settles the list of exploits.`,
    );
  }
}

function firstThatMerges(placings: Iterable<Buffer>, fork?: Buffer, theirs?: Buffer): Buffer | undefined {
  const dir = mkdtempSync(join(tempDir(), 'proofhouse-merge-'));
  const write = (name: string, content?: Buffer): void =>
    writeFileSync(join(dir, name), comparable(content) ?? '', 'latin1');
  try {
    write('fork', fork);
    write('theirs', theirs);
    for (const ours of placings) {
      write('ours', ours);
      if (tryGit(dir, ['merge-file', '--quiet', '--stdout', 'ours', 'fork', 'theirs'])) return ours;
    }
    return undefined;
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
