// The one place that tells the kinds of step apart.
import type { HttpStep, RunStep, ServeStep } from '../schema.ts';
import { request } from './http.ts';
import { run } from './run.ts';
import type { Scene, StepResult } from './scene.ts';
import { serve } from './serve.ts';

/** `line` is what a person would type in a shell for it. */
type Action = { line: string; cwd?: string; perform(scene: Scene): Promise<StepResult> } & (
  | { kind: 'run'; step: RunStep }
  | { kind: 'serve'; step: ServeStep }
  | { kind: 'http'; step: HttpStep }
);

export function actionsOf(steps: Action['step'][] = []): Action[] {
  return steps.map((step): Action => {
    if ('run' in step) return { kind: 'run', step, line: step.run, cwd: step.cwd, perform: (on) => run(on, step) };
    if ('serve' in step)
      return { kind: 'serve', step, line: `${step.serve} &`, cwd: step.cwd, perform: (on) => serve(on, step) };
    return { kind: 'http', step, line: `# http ${JSON.stringify(step.http)}`, perform: (on) => request(on, step) };
  });
}
