// The last step of a run: the changelog, the signed receipt, and a kernel's reports.
import { join } from 'node:path';
import { digestOf, sha256, type Json } from '../core/digest.ts';
import { writeAtomic } from '../core/files.ts';
import { mutantsLine } from '../core/mutants.ts';
import { signReceipt } from '../evidence/receipt.ts';
import { removeTurnFolder } from './ask.ts';
import type { Event } from './events.ts';
import { journalFile } from './journal.ts';
import { reviewResult } from './review-result.ts';
import type { Session } from './session.ts';
import { authorityOf, findingsOf, type State } from './state.ts';
import { examinedIn } from './summary.ts';
import { readFileSync } from 'node:fs';

export async function finish(session: Session, state: State): Promise<Event> {
  const { project, target, runDir } = session;
  if (state.repairDir) removeTurnFolder(state.repairDir);
  if (state.start.purpose === 'attack') return { type: 'finished', extra: {} };
  if (authorityOf(state) !== 'read-only') noteChangelog(session, state);

  const receipt = join(runDir, 'receipt.sigstore.json');
  const policy = session.policyFiles().map((path) => [path, sha256(project.policy.read(path) ?? '')]);
  const predicate = {
    run: state.start.run,
    outcome: state.start.review ? reviewResult(state).verdict : state.halt?.outcome,
    startingVersion: state.start.version,
    contract: digestOf(state.contract),
    policy: digestOf(policy),
    journal: sha256(readFileSync(journalFile(runDir))),
    stopEvidence: { result: state.standing?.evidence?.result, control: state.stop.control?.result },
    examined: examinedFor(state),
    rounds: state.rounds.map(({ standing, trials = [] }) => ({
      version: standing.version,
      probes: digestOf(trials.map(({ transcript }) => transcript)),
      results: Object.fromEntries(
        trials.map(({ result }) => [result, trials.filter((trial) => trial.result === result).length]),
      ),
    })),
  };
  writeAtomic(
    receipt,
    signReceipt({ kind: 'loop', subject: { name: `run ${state.start.run}`, version: state.version }, predicate }),
  );
  const extra = target.kernel?.result() ?? {};
  // A run that found nothing changes nothing, and leaves the last analysis of a capture where it is.
  const hasNews = authorityOf(state) !== 'read-only' && findingsOf(state).some(({ trial }) => trial.result === 'broke');
  const attacked = state.rounds[0]?.standing.version;
  const reports = hasNews && attacked ? await session.writeReports?.(attacked, extra.amendments) : undefined;
  return { type: 'finished', receipt, extra: { ...extra, reports } };
}

/** A receipt may be published, so it places the survivors and quotes no code. */
function examinedFor(state: State): Json | undefined {
  const examined = examinedIn(state);
  const figure = examined?.mutants;
  if (!figure) return examined && { unattacked: examined.unattacked };
  const survivors = figure.survivors.map(({ file, line }) => ({ file, line }));
  return { unattacked: examined.unattacked, mutants: { ...figure, survivors }, summary: mutantsLine(figure) };
}

function noteChangelog({ ledger }: Session, state: State): void {
  const findings = findingsOf(state);
  const replays = (state.standing?.records ?? []).flatMap(({ id, replay }) => {
    const at = findings.findLastIndex(({ exploit }) => exploit === id);
    // One that was closed along the way was closed by a repair before it.
    const repair = findings
      .slice(0, at + 1)
      .findLast(({ closed }) => closed === 'repaired')
      ?.tries.at(-1);
    return at < 0
      ? []
      : [{ id, replay, repair: repair && (repair.summary || `a change to ${repair.paths.join(', ')}`) }];
  });
  if (replays.length > 0) ledger.noteReplays(replays);
}
