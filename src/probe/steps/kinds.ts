// The one place that tells the kinds of step apart.
import type { BrowserStep, HttpStep, RunStep, ServeStep } from '../schema.ts';
import { browse } from './browser.ts';
import { onBase, withCost } from './cost.ts';
import { request } from './http.ts';
import { run } from './run.ts';
import type { Scene, StepResult } from './scene.ts';
import { serve } from './serve.ts';

/** `line` is what a person would type in a shell for it. */
type Action = { line: string; cwd?: string; perform: (scene: Scene) => Promise<StepResult> } & (
  | { kind: 'run'; step: RunStep }
  | { kind: 'serve'; step: ServeStep }
  | { kind: 'http'; step: HttpStep }
  | { kind: 'browser'; step: BrowserStep }
);

function actionOf(step: Action['step']): Action {
  if ('run' in step) return { kind: 'run', step, line: step.run, cwd: step.cwd, perform: (on) => run(on, step) };
  if ('serve' in step)
    return { kind: 'serve', step, line: `${step.serve} &`, cwd: step.cwd, perform: (on) => serve(on, step) };
  if ('browser' in step)
    return {
      kind: 'browser',
      step,
      line: `# browser ${JSON.stringify(step.browser)}`,
      perform: (on) => browse(on, step),
    };
  return { kind: 'http', step, line: `# http ${JSON.stringify(step.http)}`, perform: (on) => request(on, step) };
}

export function actionsOf(steps: Action['step'][] = []): Action[] {
  return steps.map(actionOf).map((action) => {
    const { perform } = action;
    const cost = action.kind === 'run' || action.kind === 'http' ? action.step.expect?.cost : undefined;
    if (action.step.on === 'base')
      return { ...action, perform: async (scene) => onBase(await perform({ ...scene, isOnBase: true })) };
    return cost
      ? { ...action, perform: (scene) => withCost(scene, cost.atMost, action.kind === 'http', perform) }
      : action;
  });
}
