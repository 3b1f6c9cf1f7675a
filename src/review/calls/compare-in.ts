// Compared calls in one language: record, find the entries, search, and confirm.
import { lentSecrets } from '../../config/secrets.ts';
import { parseJson } from '../../core/json.ts';
import { oneLine } from '../../core/text.ts';
import { calleeOf, EXPORTS_MARK, type Call, type Example, type Exports } from '../../fuzz/compare/call.ts';
import { rankDifferences } from '../../fuzz/compare/grouping.ts';
import type { Language, Package } from '../../fuzz/compare/language.ts';
import { Pair } from '../../fuzz/compare/pair.ts';
import { modulesOf } from '../../fuzz/compare/print-steps.ts';
import { exportsSchema } from '../../fuzz/compare/schema.ts';
import { searchPair } from '../../fuzz/compare/search.ts';
import { openSide } from '../../fuzz/compare/side.ts';
import { Unloadable } from '../../fuzz/engine/law-process.ts';
import { remember } from '../../core/memo.ts';
import { runCommand } from '../../workspace/command.ts';
import type { Ready } from '../../workspace/stage/stage.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { squeezed } from '../diff/edits.ts';
import { gap } from '../tests/gaps.ts';
import type { Side } from '../tests/side.ts';
import type { CallsChecked, CallsToCheck } from './check-calls.ts';
import { confirmed, removal } from './confirm.ts';
import { withDefaults } from './defaults.ts';
import { removedFunctions, router, type Versions } from './entries.ts';
import { examplesIn } from './examples.ts';
import { draftOf, type Scene } from './findings.ts';
import { recordCalls } from './record.ts';
import { seedsOf } from './seeds.ts';

export interface Comparing extends CallsToCheck {
  language: Language;
  /** The changed paths that are no tests. */
  product: string[];
  staged: { base: Ready; change: Ready };
}

/** Of the time: the most for recording, and what is kept back for shrinking and confirming. */
const SHARE = { recording: 0.4, ending: 0.15 };
/** However little time there is, a small suite gets to start. */
const MIN_RECORDING_MS = 3000;
const MAX_MODULES = 200;
const DATA = /(?<!package|package-lock|[jt]sconfig.*)\.(json|ya?ml|csv|txt)$/;

export async function compareIn(workspace: Workspace, job: Comparing): Promise<CallsChecked> {
  const { base, change, language, product, paths, staged, deadline } = job;
  const allowed = deadline - Date.now();
  const source = product.filter((path) => language.source.test(path));
  const result = (more: Partial<CallsChecked>): CallsChecked => ({
    findings: [],
    gaps: [],
    calls: { functions: 0, compared: 0 },
    ...more,
  });

  workspace.progress.status("Recording the tests' calls");
  const secrets = lentSecrets(workspace);
  const record = async (side: Side, ready: Ready): Promise<Call[]> => {
    const limitMs = Math.max(MIN_RECORDING_MS, allowed * SHARE.recording);
    const calls = await recordCalls(workspace, { side, staged: ready, language, changed: new Set(paths), limitMs });
    return calls.filter((call) => !secrets.some((secret) => JSON.stringify(call).includes(secret)));
  };
  const [news, olds] = await Promise.all([
    record(change, staged.change),
    product.length < paths.length ? record(base, staged.base) : undefined,
  ]);

  const packages = new Map<string, Package>();
  const packageOf = (module: string): Package =>
    remember(packages, module, () => language.packageOf(module, change.sources));
  const called = modulesOf([...news, ...(olds ?? [])].map(({ shape }) => shape)).slice(0, MAX_MODULES);
  const owners = source.slice(0, MAX_MODULES).map((path) => packageOf(language.moduleOf(path, change.sources)));
  const mains = [...new Set(owners.flatMap(({ entries, isPublished }) => (isPublished ? entries.slice(0, 1) : [])))];
  const modules = [...new Set([...mains, ...called.flatMap((module) => packageOf(module).entries), ...called])];
  if (modules.length === 0) return result({});
  const began = Date.now();
  const [before, after] = await Promise.all([
    exportsOf(workspace, base, language, { modules, examples: [] }),
    exportsOf(workspace, change, language, { modules, examples: examplesIn(change.sources, source, owners[0]?.name) }),
  ]);
  const loadMs = Date.now() - began;
  const versions: Versions = { base: before, change: after, packageOf };
  const [routeNew, routeOld] = [router(after, versions), router(before, versions)];
  const routed = news.flatMap((call) => routeNew(call) ?? []);
  const documented = after.examples.flatMap((call) => routeNew(call) ?? []);
  const seeds = seedsOf({
    change: routed,
    base: olds?.flatMap((call) => routeOld(call) ?? []),
    examples: [...documented, ...withDefaults([...routed, ...documented], versions)],
    hasNewExpectations: job.known.some(({ kind }) => kind === 'changed-expectation'),
  });
  const removed = removedFunctions(mains, versions);
  const gone = new Set(removed.map(({ from, path }) => calleeOf([{ from, path, args: [] }])));
  const kept = seeds.filter(({ shape }) => !shape.some((_, at) => gone.has(calleeOf(shape, at))));
  const confirming = { ...job, loadMs, secrets };
  const removals = await removal(workspace, confirming, removed);
  if (kept.length === 0) {
    const unloaded = called.find(
      (module) => !after.modules[module] && news.some(({ shape }) => shape[0]?.from === module),
    );
    return result({
      findings: removals,
      gaps: unloaded ? [gap('Compared calls', `${oneLine(unloaded)} does not load outside its test runner.`)] : [],
    });
  }

  workspace.progress.status('Comparing calls on the base and the change');
  const law = language.law(kept.map(({ shape }) => shape));
  const sides = [
    openSide(staged.base, law, language.env(base.sources), workspace.signal),
    openSide(staged.change, law, language.env(change.sources), workspace.signal),
  ] as const;
  const pair = new Pair(...sides);
  const searched = await searchPair(pair, kept, {
    deadline: deadline - allowed * SHARE.ending,
    hasOneNumberType: language.name === 'javascript',
    hasUnseenChanges: product.some((path) => DATA.test(path)),
    signal: workspace.signal,
  })
    .catch((error: unknown) => (error instanceof Unloadable ? error : Promise.reject(error as Error)))
    .finally(() => Promise.all(sides.map((side) => side.close())));
  workspace.signal.throwIfAborted();
  if (searched instanceof Unloadable)
    return result({
      findings: removals,
      gaps: [gap('Compared calls', `The project does not load. ${oneLine(searched.message)}`)],
    });

  const oldLines = new Set(source.flatMap((path) => base.sources.text(path).split('\n').map(squeezed)));
  const scene: Scene = {
    language,
    sites: pair.changed,
    refusals: searched.refusals,
    has: (file) => change.sources.has(file),
    isFresh: (file, line) =>
      source.includes(file) && !oldLines.has(squeezed(change.sources.text(file).split('\n')[line - 1] ?? '')),
  };
  const drafts = rankDifferences(searched.differences, searched.tally).flatMap((difference) =>
    draftOf(difference, scene),
  );
  workspace.progress.status('Repeating the differences');
  const functions = new Set(searched.shapes.map((shape) => calleeOf(shape))).size;
  return result({
    findings: [...removals, ...(await confirmed(workspace, confirming, drafts, removals.length))],
    calls: { functions, compared: functions > 0 ? pair.compared : 0 },
  });
}

async function exportsOf(
  workspace: Workspace,
  { version, sources }: Side,
  language: Language,
  job: { modules: string[]; examples: Example[] },
): Promise<Exports> {
  const command = [...language.env(sources), language.exportsCommand].join(' ');
  const output = await runCommand(workspace, version, { command, stdin: JSON.stringify(job), timeoutMs: 60_000 });
  const line =
    output.kind === 'ran' ? output.stdout.split('\n').findLast((one) => one.startsWith(EXPORTS_MARK)) : undefined;
  return (
    exportsSchema.safeParse(parseJson(line?.slice(EXPORTS_MARK.length) ?? '')).data ?? {
      modules: {},
      required: {},
      examples: [],
    }
  );
}
