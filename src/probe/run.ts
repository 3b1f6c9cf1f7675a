// One run of a probe, in a box of its own.
import { suggest } from '../config/schema-errors.ts';
import { lentSecrets } from '../config/secrets.ts';
import { sha256 } from '../core/digest.ts';
import { MachineError } from '../core/errors.ts';
import { clip, indent } from '../core/text.ts';
import type { Comparison } from '../core/types.ts';
import { sandbox } from '../sandbox/sandbox.ts';
import { withSession, type Files } from '../sandbox/session.ts';
import { boxFor, unavailable, type NotReady, type Ready } from '../workspace/stage/stage.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { errorLine, normalise } from './normalise.ts';
import { bytesOf, type Detector, type Probe, type ServeStep } from './schema.ts';
import { actionsOf } from './steps/kinds.ts';
import type { Scene, StepResult } from './steps/scene.ts';

export const NETWORK = 'network';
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
    const services = servicesOf(staged, probe);
    const steps = actionsOf([...services, ...(probe.steps ?? [])]);
    const files = filesOf(probe);
    const box = boxFor(staged, files);
    const sharesPorts = options.network === true || sandbox().name !== 'bubblewrap';
    const start = (): Promise<Run> =>
      withSession(
        { ...box, env: { ...box.env, ...options.env }, network: options.network === true },
        files,
        options.signal ?? workspace.signal,
        async (session) => {
          const scene: Scene = { session, services: [], sharesPorts };
          const results: StepResult[] = [];
          for (const step of steps) {
            const result = await step.perform(scene);
            results.push(result);
            if (result.failed !== undefined) break;
          }
          return conclude(withoutLentSecrets(workspace, results), services.length, steps.length, session.root);
        },
      );
    const inPool = (): Promise<Run> => workspace.pool.run(start);
    return await (sharesPorts && steps.some(({ kind }) => kind !== 'run') ? inTurn(inPool) : inPool());
  } catch (error) {
    return notReady(unavailable(error));
  }
}

let serving: Promise<unknown> = Promise.resolve();

/** Boxes that share the machine's ports serve one at a time, or one version's server would answer for another. */
function inTurn(start: () => Promise<Run>): Promise<Run> {
  const turn = serving.then(start, start);
  serving = turn;
  return turn;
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

export function servicesOf({ services }: Pick<Ready, 'services'>, { needs = [] }: Probe): ServeStep[] {
  return [...new Set(needs)]
    .filter((name) => name !== NETWORK)
    .map((name) => {
      if (Object.hasOwn(services, name)) return services[name] as ServeStep;
      const near = suggest(name, [...Object.keys(services), NETWORK]);
      throw new MachineError(
        'no-service',
        `The probe needs "${name}", which is not under \`services\` in proofhouse.yaml.${near}`,
      );
    });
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
  if (last.cause === 'precondition')
    return { kind: 'stopped', cause: last.cause, expected: `${expected}, as a precondition`, observed };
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
    observed,
  };
}
