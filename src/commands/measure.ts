import { CONFIG_FILE } from '../config/config.ts';
import { suggest } from '../config/schema-errors.ts';
import type { Context } from '../core/context.ts';
import { UsageError } from '../core/errors.ts';
import { oneLine } from '../core/text.ts';
import type { Version } from '../core/types.ts';
import { keyStatus } from '../evidence/keys.ts';
import { runArms } from '../gauge/arms.ts';
import { definitions, type Definition } from '../gauge/definition.ts';
import { checkCanSign, readReceipts, writeReceipt } from '../gauge/receipts.ts';
import { score, type GaugeStatus } from '../gauge/score.ts';
import { stateOf, type GaugeState } from '../gauge/verdict.ts';
import { openWorkspace, type Workspace } from '../workspace/workspace.ts';

export interface MeasureOptions {
  /** One gauge. Default: all. */
  name?: string;
}

export interface MeasureResult {
  /** The worst status of this measurement. */
  verdict: GaugeStatus;
  level: 'recorded';
  version: Version;
  gauges: GaugeState[];
}

/** Runs each probe on both arms, and signs a receipt for every gauge that passed or failed. */
export async function measure(options: MeasureOptions & Context = {}): Promise<MeasureResult> {
  const project = openWorkspace(options);
  const defined = chosen(project, options.name);
  checkCanSign(project);
  const version = project.snapshot();
  const gauges: GaugeState[] = [];
  for (const gauge of defined) {
    const arms = await runArms(project, gauge, version);
    const scored = score(arms.readings, gauge.target);
    // What is void, or what the machine could not run, is no result, and must not outweigh a later one.
    const path = scored.status === 'unmeasured' ? undefined : writeReceipt(project, gauge, version, arms);
    gauges.push({ ...stateOf(gauge, { ...scored, path }), observed: arms.observed });
    if (!path) for (const { message } of scored.problems) project.progress.warn(`${gauge.name}: ${message}`);
  }
  if (gauges.some(({ evidence }) => evidence !== null)) warnIfOverruled(project, defined, gauges, version);
  const verdict = (['fail', 'unmeasured'] as const).find((worst) => gauges.some(({ status }) => status === worst));
  return { verdict: verdict ?? 'pass', level: 'recorded', version, gauges };
}

function chosen(project: Workspace, name: string | undefined): Definition[] {
  const defined = definitions(project, name);
  if (defined.length > 0) return defined;
  const names = Object.keys(project.config.gauges);
  if (name !== undefined && names.length > 0) {
    const message = `There is no gauge "${name}".${suggest(name, names)}`;
    throw new UsageError('no-gauge', message, `The gauges are ${names.join(', ')}.`);
  }
  const example = 'gauges:\n  commands:\n    probes: [probes/*.yaml]\n    target: 1\n    control: { without: [src] }';
  throw new UsageError('no-gauge', `${CONFIG_FILE} defines no gauge.`, `Add one, such as:\n${example}`);
}

/** Says now why `gauge` will not repeat this result. */
function warnIfOverruled(project: Workspace, defined: Definition[], gauges: GaugeState[], version: Version): void {
  const { trust, advice } = keyStatus(project.config);
  if (trust === 'unlisted' || trust === 'retired') {
    project.progress.warn(`The config does not trust the key that signed this, so it will not count. ${advice}`);
  }
  const { worst, rejected } = readReceipts(project, defined, version);
  const stray = rejected.find(({ code }) => code === 'not-a-receipt');
  if (stray) {
    const advice = 'Move it, or name another folder as `evidence` in the config.';
    project.progress.warn(`${oneLine(stray.path, 400)} is no receipt, so \`gauge\` will fail. ${advice}`);
  }
  for (const { name, status } of gauges) {
    const earlier = worst.get(name);
    if (status !== 'pass' || earlier?.status !== 'fail') continue;
    project.progress.warn(`${name} failed on this same version in ${earlier.path}, and the worst receipt counts.`);
  }
}
