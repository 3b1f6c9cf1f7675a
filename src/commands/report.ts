import { statSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import type { Project } from '../config/project.ts';
import { secretsOf } from '../config/secrets.ts';
import type { Context } from '../core/context.ts';
import { sha256 } from '../core/digest.ts';
import { userHome } from '../core/environment.ts';
import { explain, ProofhouseError, UsageError } from '../core/errors.ts';
import { writeAtomic } from '../core/files.ts';
import { home } from '../core/home.ts';
import { isInside } from '../core/paths.ts';
import { count } from '../core/text.ts';
import type { Trial } from '../core/types.ts';
import { isIgnored } from '../git/git.ts';
import { standingNow } from '../ledger/folder.ts';
import { readLedger } from '../ledger/ledger.ts';
import type { ExploitRecord } from '../ledger/record.ts';
import { discoveryVersion, replayer } from '../ledger/replay.ts';
import type { ReviewReport } from '../loop/review-result.ts';
import { runDir, runsOf } from '../loop/runs.ts';
import { reportHtml } from '../report/page/html.tsx';
import { reportMarkdown } from '../report/page/markdown.ts';
import type { Overview, RecordOverview, RunOutcome, RunOverview } from '../report/page/overview.ts';
import { forPublishing } from '../report/page/publish.ts';
import { verdictOf } from '../report/page/wording.ts';
import { openWorkspace, type Workspace } from '../workspace/workspace.ts';
import { gauge } from './gauge.ts';
import { runOverview } from './report-run.ts';
import { targetsOf } from './targets.ts';

export interface ReportOptions {
  /** Default: the latest loop or review in this tree. Where there is none, the report holds the ledger and the gauges. */
  run?: string;
  /** The folder for `report.html` and `report.md`. Default: the run's own, outside the repository. */
  out?: string;
  /** A file for the page, in place of the one in `out`. */
  html?: string;
  /** A file for the Markdown, in place of the one in `out`. */
  markdown?: string;
  /** `false` lists the records without running them. */
  replay?: boolean;
}

export interface ReportResult {
  run?: string;
  /** A loop's outcome, or why a loop or a review has none yet. */
  outcome?: RunOutcome;
  /** A review's, once it has ended. */
  verdict?: ReviewReport['verdict'];
  level?: RunOverview['level'];
  /** What a reader of the verdict must also know, such as that the files have changed since. */
  warnings: string[];
  /** Absolute paths. */
  html: string;
  markdown: string;
}

/** Telling a record means running it again on its discovery version, so only the latest are told. */
const MAX_RECORDS_TOLD = 12;

export async function report(options: ReportOptions & Context): Promise<ReportResult> {
  const project = openWorkspace(options);
  const kept = readLedger(project).ids.length + Object.keys(project.config.gauges).length;
  const ledgerOnly = options.run === undefined && kept > 0 && runsOf(project.root, ['loop', 'review']).length === 0;
  const told = ledgerOnly ? {} : await runOverview(project, options.run);
  const run = told.run ?? told.review;
  const { html, markdown } = destinations(project, options, run?.run ?? `ledger-${sha256(project.root).slice(0, 12)}`);

  const { records, problems } = await ledgerOverview(project, options.replay ?? true, ledgerOnly);
  const gauged = await gaugesOverview(project);
  const overview: Overview = {
    project: basename(project.root),
    madeAt: new Date().toISOString(),
    ...told,
    records,
    gauges: gauged.gauges,
    problems: [...problems, ...gauged.problems],
  };
  const places = { [userHome()]: '~', [home().runs]: 'RUNS', [project.root]: '.' };
  const published = forPublishing(overview, places, secretsOf(project));
  writeAtomic(html, reportHtml(published));
  writeAtomic(markdown, reportMarkdown(published));
  for (const file of [html, markdown]) warnIfInVersion(project, file);
  const { warnings } = verdictOf(overview);
  return { run: run?.run, ...endingOf(run?.outcome), level: run?.level, warnings, html, markdown };
}

function endingOf(word: ReportResult['outcome' | 'verdict']): Pick<ReportResult, 'outcome' | 'verdict'> {
  return word === 'pass' || word === 'fail' || word === 'inconclusive' ? { verdict: word } : { outcome: word };
}

function destinations({ cwd }: Project, options: ReportOptions, run: string): Pick<ReportResult, 'html' | 'markdown'> {
  const dir = resolve(cwd, options.out ?? runDir(run));
  if (statSync(dir, { throwIfNoEntry: false })?.isFile())
    throw new UsageError('usage', `${options.out} is a file.`, 'Give --out a folder, or use --html or --markdown.');
  const html = resolve(cwd, options.html ?? join(dir, 'report.html'));
  const markdown = resolve(cwd, options.markdown ?? join(dir, 'report.md'));
  if (html === markdown) throw new UsageError('usage', `Both reports would go to ${html}.`, 'Name two files.');
  for (const file of [html, markdown]) {
    if (statSync(file, { throwIfNoEntry: false })?.isFile() === false)
      throw new UsageError('not-a-file', `${file} is not a plain file.`, 'Name a file, or give --out a folder.');
  }
  return { html, markdown };
}

async function ledgerOverview(
  project: Workspace,
  replay: boolean,
  tell: boolean,
): Promise<Pick<Overview, 'records' | 'problems'>> {
  const folder = readLedger(project);
  const targets = targetsOf(project);
  const replays = replayer(folder, targets, project.signal);
  const problems = folder.faults.map(({ code, message }) => ({ code, message }));
  const asFound = async (record: ExploitRecord): Promise<Trial | undefined> => {
    try {
      const target = targets.of(record.target);
      const version = await discoveryVersion(folder, target, record);
      return (await target.trial([record.transcript], version, { authority: 'read-only', rules: [record.rule] }))[0];
    } catch (error) {
      if (!(error instanceof ProofhouseError)) throw error;
      project.progress.warn(`${record.id} is not shown as it was found: ${explain(error)}`);
      return undefined;
    }
  };
  const records: RecordOverview[] = [];
  for (const [at, entry] of folder.entries.entries()) {
    const { id, title, rule } = entry.record;
    if (replay) project.progress.status(`Replaying ${count(folder.entries.length, 'record')}`, id);
    const now = replay ? await replays.current(entry.record, standingNow(entry)) : undefined;
    const told = now && now.status !== 'superseded' && tell && folder.entries.length - at <= MAX_RECORDS_TOLD;
    records.push({ id, title, rule, now, found: told ? await asFound(entry.record) : undefined });
  }
  return { records, problems };
}

async function gaugesOverview({
  config,
  cwd,
  progress,
  signal,
}: Project): Promise<Pick<Overview, 'gauges' | 'problems'>> {
  if (Object.keys(config.gauges).length === 0) return { problems: [] };
  try {
    return { gauges: await gauge({ cwd, progress, signal }), problems: [] };
  } catch (error) {
    if (!(error instanceof ProofhouseError)) throw error;
    return { problems: [{ code: error.code, message: `The gauges could not be judged: ${error.message}` }] };
  }
}

function warnIfInVersion({ root, progress }: Project, file: string): void {
  const path = relative(root, file);
  if (!isInside(path) || isIgnored(root, path)) return;
  progress.warn(`${path} is in the repository, so it changes the version. Ignore it in git, or write it elsewhere.`);
}
