// What the gate asks of a kernel that changed: replay alone would miss a variant, and a kernel that forbids everything.
import { relative } from 'node:path';
import type { Project } from '../config/project.ts';
import type { Json } from '../core/digest.ts';
import { explain, unlessMistaken, UsageError } from '../core/errors.ts';
import type { GateFindings } from '../core/gate-check.ts';
import type { Subject } from '../core/target.ts';
import { count, indent, listed, shellWord } from '../core/text.ts';
import { forkPoint } from '../git/base-policy.ts';
import { openRevision } from '../git/revision.ts';
import { blindSpots } from './blind-spots.ts';
import { configuredTournaments, editionOf, readEdition, readTournament, shownPath, type Edition } from './files.ts';
import { showMoves } from './language/model.ts';
import type { Tournament } from './language/tournament.ts';
import { committedTree, currentFile, headerOf, pointsAt, subjectSchema, workingTree } from './lineage.ts';
import type { KernelSubject, Tree } from './lineage.ts';
import { pinsOn, recordedPin, WAY_FORWARD, withPins } from './meanings.ts';
import { detectorSchema, type Detector } from './referee/detector.ts';
import { stillAllowed } from './still-allowed.ts';
import { isAbout } from './target.ts';
import { playTournament, titleOf, type Played } from './tournaments.ts';
import { tallyVotes } from './votes.ts';

const REDEFINED = `The kernel changed a define, a parameter, a set, a table or an \`init\` that this objective uses, so its earlier meaning is played too.\n${WAY_FORWARD} Supersede any record that froze the old one.`;

interface Governed {
  subject: KernelSubject;
  tournaments: Tournament[];
}

/** What is needed of a record, whatever its target. */
interface Recorded {
  target: Subject;
  detector: Json;
  /** It is known to be open. */
  accepted: boolean;
}

/** `project` holds the policy that the gate trusts, and `live` the records that no trusted event has superseded.
 * With `full`, the tournaments are played on an unchanged kernel too, since they may have changed under it. */
export async function kernelFindings(
  project: Project,
  base: string | undefined,
  live: Recorded[],
  full: boolean,
): Promise<GateFindings> {
  const findings: GateFindings = { counted: [], problems: [], undecided: [] };
  const records = live.filter(({ target }) => target.kind === 'kernel');
  const { tournaments, ratification } = project.config;
  if (tournaments.length === 0 && !ratification && records.length === 0) return findings;

  const now = workingTree(project);
  const commits = base === undefined ? [] : [base, forkPoint(project.root, base) ?? base];
  const earlier = [...new Set(commits)].map((commit) => committedTree(openRevision(project.root, commit)));
  for (const governed of governedKernels(project, now, earlier[0], records)) {
    const { subject } = governed;
    // What the base's pointer named is succeeded by what the pointer names now, whatever that calls itself.
    const inForce = earlier[0] !== undefined && pointsAt(earlier[0], subject);
    const file = (inForce && now.pointer) || currentFile(now, subject);
    try {
      const edition = readEdition(project, file);
      const before = earlier.map((tree) =>
        editionOf(tree.read(currentFile(tree, subject)) ?? '', `the base's ${currentFile(tree, subject)}`),
      );
      const own = records.filter(({ target }) => isAbout(subject, target));
      if (before.some(({ version }) => version === edition.version)) {
        const known = detectorsOf(own.filter(({ accepted }) => accepted));
        if (full) await checkTournaments(project, edition, governed.tournaments, { detectors: [], known }, findings);
        else findings.counted.push(`kernel ${file} is unchanged`);
        continue;
      }
      if (edition.load().name !== subject.name && own.length > 0) {
        const message = `${file} renames the kernel ${subject.name}, whose records go by that name. Keep the name.`;
        findings.problems.push({ code: 'kernel-renamed', message });
      }
      checkVotes(project, edition, findings);
      await checkTournaments(
        project,
        edition,
        governed.tournaments,
        { start: before[0], detectors: detectorsOf(own) },
        findings,
      );
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      findings.problems.push({ code: 'bad-kernel', message: explain(error) });
    }
  }
  return findings;
}

function detectorsOf(records: Recorded[]): Detector[] {
  return records.flatMap(({ detector }) => detectorSchema.safeParse(detector).data ?? []);
}

/** The kernel in force, and any other that a tournament or a record names. */
function governedKernels(project: Project, now: Tree, base: Tree | undefined, records: Recorded[]): Governed[] {
  const all: Governed[] = [];
  const add = (subject: KernelSubject): Governed => {
    const known = all.find((one) => isAbout(one.subject, subject));
    return known ?? all[all.push({ subject, tournaments: [] }) - 1]!;
  };
  const subjectAt = (file: string): KernelSubject => {
    const header = headerOf(base?.read(file)) ?? headerOf(now.read(file));
    return { kind: 'kernel', name: header?.kernel ?? file, file };
  };
  const pointer = base?.pointer ?? now.pointer;
  if (pointer !== undefined) add(subjectAt(pointer));
  for (const file of configuredTournaments(project)) {
    const tournament = readTournament(project, file);
    const played = tournament.kernel === undefined ? pointer : relative(project.root, tournament.kernel);
    if (played === undefined)
      throw new UsageError('no-kernel', `${shownPath(project, file)} names no kernel, and nor does the config.`);
    add(subjectAt(played)).tournaments.push(tournament);
  }
  for (const { target } of records) {
    const subject = subjectSchema.safeParse(target).data;
    if (subject) add(subject);
  }
  return all;
}

function checkVotes(project: Project, edition: Edition, { counted, problems }: GateFindings): void {
  const { ratification } = project.config;
  if (!ratification) return;
  const { voters, refused } = tallyVotes(project, edition.version);
  const tally = `${count(voters.length, 'vote')} of the ${ratification.threshold} needed${voters.length > 0 ? ` (${voters.join(', ')})` : ''}`;
  counted.push(`kernel ${edition.name} has ${tally}${refused.length > 0 ? `, and ${refused.length} refused` : ''}`);
  if (voters.length >= ratification.threshold) return;
  const lines = [
    `${edition.name} changed, and has ${tally}. Any edit voids the earlier votes.`,
    ...refused.map((reason) => `Not counted: ${reason}`),
    `Each voter runs: proofhouse ratify --kernel ${shellWord(edition.name)}`,
  ];
  problems.push({ code: 'not-ratified', message: lines.join('\n') });
}

/** `known` is given for an unchanged kernel: the detectors of its accepted records, whose objectives may be reached. */
async function checkTournaments(
  project: Project,
  edition: Edition,
  tournaments: Tournament[],
  { start, detectors, known }: { start?: Edition; detectors: Detector[]; known?: Detector[] },
  { counted, problems, undecided }: GateFindings,
): Promise<void> {
  const kernel = edition.load();
  const settings = { progress: project.progress, signal: project.signal };
  const earlier = unlessMistaken(() => start?.load());
  const pins = [
    ...detectors.map((detector) => recordedPin(kernel, detector)),
    ...(start ? await pinsOn(start, kernel, tournaments, settings) : []),
  ];
  const searches: Played = [];
  let [states, allowed] = [0, 0];
  for (const tournament of withPins(kernel, tournaments, pins)) {
    const config = shownPath(project, [...tournament.files.keys()][0]!);
    const again = `See it with: proofhouse tournament --config ${shellWord(config)} --kernel ${shellWord(edition.name)} --no-record`;
    const search = await playTournament(edition, tournament, settings);
    states += search.states;
    searches.push({ tournament, search });
    for (const [objective, { moves, coalition }] of search.paths) {
      if (known?.some((one) => one.tournament === tournament.name && one.objective.name === objective)) continue;
      const who = coalition ? `, with the coalition ${listed(coalition)}` : '';
      const lines = [`${titleOf(tournament)} reaches ${objective} on ${edition.name}${who}:`, indent(showMoves(moves))];
      const message = [...lines, tournament.frozen ? REDEFINED : again].join('\n');
      if (!problems.some((one) => one.message === message)) problems.push({ code: 'objective-reached', message });
    }
    if (search.unfinished)
      undecided.push({ code: 'unfinished-search', message: `${titleOf(tournament)}: ${search.unfinished}` });
    for (const { status, observed, redefined } of await stillAllowed(kernel, earlier, tournament, settings)) {
      const message = `must_allow of ${tournament.name}: ${observed}${redefined ? '' : `\n${again}`}`;
      if (status === 'passed') allowed++;
      else if (status === 'failed') problems.push({ code: 'must-allow-failed', message });
      else undecided.push({ code: 'must-allow-not-shown', message });
    }
  }
  const objectives = count(
    tournaments.reduce((total, one) => total + one.objectives.size, 0),
    'objective',
  );
  const played = `${count(tournaments.length, 'tournament')} with ${objectives} played again over ${count(states, 'state')}`;
  const none = 'the config lists no tournament for it, so no variant was searched for and no must_allow was checked';
  counted.push(
    `kernel ${edition.name} ${known ? 'is unchanged' : 'changed'}: ${tournaments.length > 0 ? `${played}, ${allowed} must_allow shown` : none}`,
    ...new Set(searches.flatMap(({ search }) => search.warnings)),
    ...(earlier && searches.length > 0 ? blindSpots(kernel, earlier, searches) : []),
  );
}
