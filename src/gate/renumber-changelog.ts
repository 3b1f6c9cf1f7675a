// git cannot merge two branches that each add a line at one place, so the moved lines go where it can.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readSection, withoutSection, withSection } from '../config/changelog-section.ts';
import { unlessNone } from '../config/own-files.ts';
import type { Project } from '../config/project.ts';
import { readIfPresent, writeAtomic } from '../core/files.ts';
import { comparable } from '../exec/base-policy.ts';
import { tryGit } from '../exec/git.ts';
import { changelogObstacle, linesIn, sectionOf } from '../ledger/changelog.ts';
import type { Base } from './base.ts';

/** Each place that is tried costs one call to git. */
const MAX_PLACES = 40;

/** `ids` maps the id of each of the branch's own records to the one it has now. */
export function moveChangelogLines({ root, config, progress }: Project, base: Base, ids: Map<string, string>): void {
  const path = unlessNone(config.changelog);
  const ours = path === undefined || changelogObstacle(root, path) ? undefined : readIfPresent(join(root, path));
  if (path === undefined || ours === undefined || readSection(ours) === undefined) return;
  const lines = linesIn(ours);
  const texts = lines.map(({ id, text }) => text.replace(id, ids.get(id) ?? id));
  const moved = texts.filter((_, at) => ids.has(lines[at]?.id ?? ''));
  const kept = texts.filter((text) => !moved.includes(text));
  const inPlace = withSection(ours, sectionOf(texts));

  function* placings(): Generator<Buffer> {
    yield inPlace;
    for (let at = kept.length - 1; at >= Math.max(0, kept.length - MAX_PLACES); at--)
      yield withSection(ours, sectionOf(kept.toSpliced(at, 0, ...moved)));
    // Where both branches began the section, this one's goes elsewhere in the file. The next write joins the two.
    const rest = ours && withoutSection(ours);
    if (kept.length > 0 || !rest) return;
    const headings = [...rest.toString('latin1').matchAll(/(?<=\n)#/g)].map(({ index }) => index);
    for (const offset of [...headings.reverse().slice(0, MAX_PLACES), rest.indexOf('\n') + 1, 0])
      yield withSection(rest, sectionOf(moved), offset);
  }

  const clean = firstThatMerges(placings(), base.fork()?.read(path), base.files.read(path));
  if (!ours.equals(clean ?? inPlace)) writeAtomic(join(root, path), clean ?? inPlace);
  if (!clean) {
    progress.warn(
      `git will still see a conflict in ${path}. When it does, "proofhouse generate-tests" settles the list of exploits.`,
    );
  }
}

function firstThatMerges(placings: Iterable<Buffer>, fork?: Buffer, theirs?: Buffer): Buffer | undefined {
  const dir = mkdtempSync(join(tmpdir(), 'proofhouse-merge-'));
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
