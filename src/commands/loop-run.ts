// What `loop` and `submit` share: a run's parts, opened the same way in every process that goes on with it.
import { join } from 'node:path';
import { agentScript, pickAgent, type AgentOptions } from '../agents/pick.ts';
import { parseConfig, CONFIG_FILE } from '../config/config.ts';
import { decodeText } from '../config/decode.ts';
import { openProject } from '../config/project.ts';
import { silent, type Context } from '../core/context.ts';
import { MachineError } from '../core/errors.ts';
import { storedJson, writeAtomic, readIfPresent } from '../core/files.ts';
import { shellWord } from '../core/text.ts';
import type { Agent } from '../core/turn.ts';
import type { Changes } from '../gate/changes.ts';
import { openLedger } from '../ledger/ledger.ts';
import { masked } from '../loop/masked.ts';
import { reviewResult, type ReviewReport } from '../loop/review-result.ts';
import { readRunFiles } from '../loop/run-files.ts';
import type { Driver, Surroundings } from '../loop/driver.ts';
import { runDir } from '../loop/runs.ts';
import type { Session } from '../loop/session.ts';
import type { Start } from '../loop/state.ts';
import { resumeCommand } from '../loop/stop-rules.ts';
import { loopReport, type LoopReport, type Waiting } from '../loop/summary.ts';
import { progressNotes } from '../report/loop-progress.ts';
import { reviewScope } from '../review/scope.ts';
import { Workspace } from '../workspace/workspace.ts';
import { writeReportFiles, type Formats, type ReportFileOptions } from './report-files.ts';
import { pickTarget, policyFiles, targetsOf, type TargetChoice } from './targets.ts';

/** A finished run's report, or the turn that it waits for. */
export type LoopResult = LoopReport | Waiting;

export type ReviewResult = ReviewReport | Waiting;

export interface Setting {
  /** The config's text when the run started. Policy is fixed from then on. */
  config: string;
  /** With absolute paths. */
  choice: TargetChoice;
  agentOptions: AgentOptions;
  /** With 0, no round runs the checks of the change. */
  reviewSeconds?: number;
  /** For compared calls and mutants. A run of an earlier release has none. */
  checkSeconds?: number;
  /** `tip` is the commit whose policy counts. */
  review?: { tip: string; trust?: string; attackers: string[]; files: ReportFileOptions };
}

type Opening = Pick<Start, 'run' | 'root' | 'agents'>;

/** `policy` is what a change under review does to policy and the ledger. */
export function openSession(start: Opening, setting: Setting, context: Context): Session & { policy?: Changes } {
  const runFiles = readRunFiles(runDir(start.run));
  const tree = { ...openProject({ ...context, cwd: start.root }, parseConfig(Buffer.from(setting.config))), runFiles };
  const scope = setting.review && reviewScope(tree, setting.review, policyFiles);
  const project = scope?.workspace ?? new Workspace(tree);
  const targets = targetsOf(project);
  const target = pickTarget(project, setting.choice, runDir(start.run));
  const pick = (name: string): Agent => pickAgent(name, project, target, setting.agentOptions);
  const attackers = setting.review?.attackers ?? [start.agents.attacker];
  const scripts = [...attackers, start.agents.judge].flatMap((name) => agentScript(name, project) ?? []);
  const checkChange: Session['checkChange'] = async (change) =>
    (await import('../review/check-change.ts')).checkChange(
      project,
      { ...change, seconds: setting.checkSeconds },
      scope?.faults ?? [],
    );
  const mutants = () => import('../review/mutants/check-mutants.ts');
  const deadline = (): number => performance.now() + (setting.checkSeconds ?? 0) * 1000;
  return {
    project,
    target,
    ledger: openLedger(project, targets, scope?.entries),
    agents: { builder: pick(start.agents.builder), attackers: attackers.map(pick), judge: pick(start.agents.judge) },
    policyFiles: () => [...new Set([...policyFiles(project), ...target.policyFiles(), ...scripts])],
    checkChange: target.code && setting.reviewSeconds !== 0 ? checkChange : undefined,
    checkRegressionTest:
      target.code &&
      (async (repair) => (await import('../review/tests/regression-test.ts')).checkRegressionTest(project, repair)),
    mutants:
      target.code && setting.checkSeconds
        ? {
            withProbes: async (...given) => (await mutants()).withProbes(project, ...given, deadline()),
            linesUnreached: async (...given) => (await mutants()).linesUnreached(project, ...given, deadline()),
          }
        : undefined,
    writeReports:
      target.kernel &&
      (async (version, amendments) => {
        const loop = { stateDir: runDir(start.run), tournaments: setting.choice.config, version, amendments };
        return (await import('./tournament-report.ts')).writeLoopReports(project, target, loop);
      }),
    map: (items, job) => project.pool.map(items, job),
    runDir: runDir(start.run),
    runFiles,
    policy: scope?.changes,
  };
}

/** What a run must know of its agents: what they are, and what cannot be enforced with them. */
export function castOf({ agents: { builder, attackers, judge } }: Session): Pick<Start, 'kinds' | 'limits'> {
  const limits = [builder.limits('build'), ...attackers.map((agent) => agent.limits('attack')), judge.limits('judge')];
  return {
    kinds: { attackers: attackers.map(({ name, kind }) => ({ name, kind })), judge: judge.kind },
    limits: [...new Set(limits.flat())],
  };
}

export function configText(root: string): string {
  return decodeText(readIfPresent(join(root, CONFIG_FILE)) ?? Buffer.alloc(0), CONFIG_FILE);
}

/** An attacker that is not installed is named before the builder is paid. */
export function stopAtMissingAgent(driver: Driver): void {
  const obstacle = Object.values(driver.steady.agents)
    .flat()
    .map((agent) => agent.obstacle?.())
    .find(Boolean);
  if (obstacle) driver.commit({ type: 'faulted', ...obstacle });
}

/** A single round has nothing to clean up and no time limit, so it goes on with the session that it has `opened`. */
export function surroundings(start: Start, context: Context, opened?: Session): Surroundings {
  const progress = context.progress ?? silent;
  return {
    open: (signal) => opened ?? openSession(start, start.setting as Setting, { progress, signal }),
    interrupt: context.signal ?? new AbortController().signal,
    observe: (before, after) => progressNotes(before, after).forEach((note) => progress.note(note)),
  };
}

const REVIEW_FORMATS: Formats<ReviewReport> = {
  junit: async () => (await import('../report/review-junit.ts')).reviewJunit,
  sarif: async () => (await import('../report/review-located.ts')).reviewSarif,
  annotations: async () => (await import('../report/review-located.ts')).reviewAnnotations,
  codeQuality: async () => (await import('../report/review-located.ts')).reviewCodeQuality,
  summary: async () => (await import('../report/review-markdown.ts')).reviewMarkdown,
};

/** Gives the result of whichever kind of run this is. */
export async function runToRest<Result extends LoopResult | ReviewResult>(
  driver: Driver,
  context: Context,
): Promise<Result> {
  return (await restingResult(driver, context)) as Result;
}

async function restingResult(driver: Driver, context: Context): Promise<LoopResult | ReviewResult> {
  const { state } = await driver.run().catch((error: unknown) => {
    if (!context.signal?.aborted) throw error;
    throw new MachineError(
      'interrupted',
      'The run was interrupted, and its processes have ended.',
      driver.position.state.start.purpose ? undefined : `To go on: ${resumeCommand(driver.position.state)}`,
    );
  });
  const { run } = state.start;
  const { open, waiting } = state.turn;
  if (open && waiting) return { run, waiting: { role: open.role, ...waiting } };
  if (!state.halt) throw new Error(`Run ${run} came to rest with no outcome.`);
  const files = (state.start.setting as Setting).review?.files;
  const report = masked(
    files ? withProbeFiles(reviewResult(state)) : loopReport(state, state.halt),
    driver.steady.project,
  );
  writeAtomic(join(runDir(run), 'report.json'), storedJson(report));
  if (files && 'verdict' in report) await writeReportFiles(files, REVIEW_FORMATS, report);
  return report;
}

/** Keeps each probe in the run's folder, so that a finding with no command of its own has one that repeats it. */
function withProbeFiles(report: ReviewReport): ReviewReport {
  const findings = report.findings.map((finding) => {
    if (finding.probe === undefined) return finding;
    const file = join(runDir(report.run), 'probes', `${finding.id}.json`);
    writeAtomic(file, storedJson(finding.probe));
    return { ...finding, reproduce: finding.reproduce ?? `proofhouse probe ${shellWord(file)}` };
  });
  return { ...report, findings };
}
