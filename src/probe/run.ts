// One run of a probe, in a box of its own.
import { lentSecrets } from '../config/secrets.ts';
import { sha256 } from '../core/digest.ts';
import { clip, indent } from '../core/text.ts';
import type { Comparison } from '../core/types.ts';
import { sandbox } from '../sandbox/sandbox.ts';
import { withSession, type Files } from '../sandbox/session.ts';
import { boxFor, unavailable, type NotReady, type Ready } from '../workspace/stage/stage.ts';
import { toolchainOf } from '../workspace/stage/toolchain.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { besideBase, usesBase } from './base.ts';
import { errorLine, normalise } from './normalise.ts';
import { bytesOf, type Detector, type Probe } from './schema.ts';
import { boxWith, inTurn, servicesNamed, startService } from './services/services.ts';
import { withBrowser } from './steps/browser.ts';
import { actionsOf } from './steps/kinds.ts';
import type { Scene, StepResult } from './steps/scene.ts';

const MAX_OBSERVED = 12_000;

/** Why a run says nothing about an expectation. Only `machine` is no property of the version. */
export type Cause = 'machine' | 'build' | NonNullable<StepResult['cause']>;

export type Run = Comparison &
  (
    | { kind: 'held' }
    /** `seen` is a digest of the failing step's normalised output, and `printed` is the end of it. */
    | { kind: 'broke'; detector: Detector; seen: string; printed: string }
    | { kind: 'stopped'; cause: Cause }
  );

export interface RunOptions {
  env?: Record<string, string>;
  network?: boolean;
  /** In place of the workspace's. */
  signal?: AbortSignal;
}

export async function runOnce(
  workspace: Workspace,
  probe: Probe,
  staged: Ready | NotReady,
  options: RunOptions = {},
): Promise<Run> {
  if (staged.kind !== 'ready') return notReady(staged);
  try {
    const services = servicesNamed(staged.services, probe.needs);
    const actions = actionsOf(probe.steps);
    const files = filesOf(probe);
    const own = boxFor(staged, files);
    let box = boxWith(
      { ...own, env: { ...own.env, ...(await nodeOptionsFor(workspace, files, own.env)), ...options.env } },
      services,
    );
    if (usesBase(probe)) box = await besideBase(workspace, probe, box, files);
    if (actions.some(({ kind }) => kind === 'browser')) box = withBrowser(box);
    const steps = [
      ...services.map((service) => (scene: Scene) => startService(scene, box, service)),
      ...actions.map(({ perform }) => perform),
    ];
    const sharesPorts = options.network === true || sandbox().name !== 'bubblewrap';
    const start = (): Promise<Run> =>
      withSession(
        { ...box, network: options.network === true },
        files,
        options.signal ?? workspace.signal,
        async (session) => {
          const scene: Scene = { session, services: [], ports: {}, sharesPorts };
          const results: StepResult[] = [];
          for (const step of steps) {
            const result = await step(scene);
            results.push(result);
            if (result.failed !== undefined) break;
          }
          return conclude(withoutLentSecrets(workspace, results), services.length, steps.length, session.root);
        },
      );
    const inPool = (): Promise<Run> => workspace.pool.run(start);
    const serves = services.length > 0 || actions.some(({ kind }) => kind !== 'run');
    return await (sharesPorts && serves ? inTurn(inPool) : inPool());
  } catch (error) {
    return notReady(unavailable(error));
  }
}

/**
 * The scripts that call a law or a compared call hand TypeScript to our compiler when Node refuses it. From 22.6 Node may
 * take it, and then fails on an enum or an import with no ending. Records carry their script, so it is told from outside.
 */
async function nodeOptionsFor(
  workspace: Workspace,
  files: Files,
  env: Record<string, string>,
): Promise<Record<string, string>> {
  if (!Object.keys(files).some((path) => /^\.probe\/call(-law)?\.mjs$/.test(path))) return {};
  const { node = '0' } = await toolchainOf(workspace);
  if (node.localeCompare('22.6', 'en', { numeric: true }) < 0) return {};
  return { NODE_OPTIONS: `${env.NODE_OPTIONS ?? ''} --no-experimental-strip-types` };
}

function notReady({ kind, observed }: NotReady): Run {
  return kind === 'build-failed'
    ? { kind: 'stopped', cause: 'build', expected: 'The build succeeds.', observed }
    : { kind: 'stopped', cause: 'machine', expected: 'The probe can be run.', observed };
}

/** By path from the root of the copy. */
export function filesOf({ files = {}, frozen = {} }: Probe): Files {
  return Object.fromEntries([
    ...Object.entries(frozen).map(([path, content]) => [path.replace(/^\.\//, ''), bytesOf(content)] as const),
    ...Object.entries(files).map(
      ([path, content]) => [`.probe/${path.replace(/^(\.\/)?(\.probe\/)?/, '')}`, bytesOf(content)] as const,
    ),
  ]);
}

/** After the expectations are tested, and before anything is kept: a detector goes into a record that is committed. */
function withoutLentSecrets(workspace: Workspace, results: StepResult[]): StepResult[] {
  const values = lentSecrets(workspace);
  const mask = (text: string): string => values.reduce((masked, value) => masked.replaceAll(value, '[secret]'), text);
  return results.map((result) => {
    const { observed, hint, stdout, stderr } = result;
    return {
      ...result,
      observed: mask(observed),
      hint: hint && mask(hint),
      stdout: mask(stdout),
      stderr: mask(stderr),
    };
  });
}

function conclude(results: StepResult[], services: number, total: number, root: string): Run {
  const last = results.at(-1) as StepResult;
  const step = Math.max(0, results.length - services);
  const story = results
    .map(({ label, observed, hint }) => `${label}\n${indent(observed)}${hint ? `\n${hint}` : ''}`)
    .join('\n');
  const observed = clip(story, MAX_OBSERVED);
  const where = total - services > 1 && step > 0 ? `step ${step}: ` : '';
  if (last.failed === undefined) return { kind: 'held', expected: where + last.expected.join(', '), observed };
  const others = last.expected.filter((text) => text !== last.failed);
  const expected = `${where}${last.failed}${others.length > 0 ? ` (also: ${others.join(', ')})` : ''}`;
  const shown = { observed, ...(last.screenshot && { screenshot: last.screenshot }) };
  if (last.cause === 'precondition')
    return { kind: 'stopped', cause: last.cause, expected: `${expected}, as a precondition`, ...shown };
  if (last.cause)
    return { kind: 'stopped', cause: last.cause, expected: `${where}a command that the shell can find`, observed };
  // How far a step got before it was stopped is chance.
  const wasStopped = last.exit === null && last.failed !== 'a response';
  const [stdout = '', stderr = '', other = ''] = [last.stdout, last.stderr, last.other ?? ''].map((text) =>
    wasStopped ? '' : normalise(clip(text, 2 ** 18), root),
  );
  const detector = {
    step,
    expectation: last.failed,
    exit: last.exit,
    error: errorLine(stderr, last.exit === 0 ? '' : stdout),
  };
  return {
    kind: 'broke',
    detector,
    seen: sha256(JSON.stringify([step, last.exit, stdout, stderr, other])),
    printed: `${stdout.slice(-MAX_OBSERVED)}\n${stderr.slice(-MAX_OBSERVED)}`,
    expected,
    ...shown,
  };
}
