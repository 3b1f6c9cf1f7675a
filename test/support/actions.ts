// Runs the steps of a GitHub job as a runner would, as far as the workflow and the action need.
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { runInNewContext } from 'node:vm';
import * as YAML from 'yaml';
import { scratchDir, start } from './repo.ts';

interface Job {
  workspace: string;
  env: Record<string, string>;
  contexts: Record<string, unknown>;
}

export async function runSteps(steps: any[], job: Job) {
  const result = { failed: [] as string[], log: '', used: [] as any[] };
  const outputs = {} as Record<string, object>;
  const contexts = {
    ...job.contexts,
    steps: outputs,
    startsWith: (text: string, part: string) => text.startsWith(part),
  };
  const evaluate = (expression: string) => {
    const code = expression
      .replace(/format\('(.*?)\{0\}', /, "('$1' + ")
      .replace(
        /\b(github|inputs|steps|runner|matrix|strategy)((?:\.[\w-]+)+)/g,
        (_, root, path) => root + path.replace(/\.([\w-]+)/g, "?.['$1']"),
      );
    return runInNewContext(code, { ...contexts, always: () => true, cancelled: () => false }) ?? '';
  };
  const fill = (text: string) => text.replace(/\$\{\{(.*?)\}\}/g, (_, expression) => evaluate(expression));
  const filled = (values = {}) =>
    Object.fromEntries(Object.entries<string>(values).map(([key, text]) => [key, fill(String(text))]));

  for (const step of steps) {
    const condition = step.if?.slice(3, -2) ?? 'true';
    if (!evaluate(condition) || (result.failed.length > 0 && !/always|cancelled/.test(condition))) continue;
    if (step.uses?.startsWith('./')) {
      const path = join(job.workspace, step.uses);
      const action = YAML.parse(readFileSync(join(path, 'action.yml'), 'utf8'));
      const defaults = Object.fromEntries(
        Object.entries<any>(action.inputs).map(([name, input]) => [name, input.default]),
      );
      const inputs = { ...filled(defaults), ...filled(step.with) };
      const env = { ...job.env, GITHUB_ACTION_PATH: path };
      const inner = await runSteps(action.runs.steps, { ...job, env, contexts: { ...job.contexts, inputs } });
      Object.assign(result, {
        failed: inner.failed,
        log: result.log + inner.log,
        used: [...result.used, ...inner.used],
      });
    } else if (step.uses) result.used.push({ uses: step.uses, ...filled(step.with) });
    else {
      const file = join(scratchDir(), 'output');
      writeFileSync(file, '');
      const cwd = resolve(job.workspace, fill(step['working-directory'] ?? '.'));
      const env = { ...job.env, ...filled(step.env), GITHUB_OUTPUT: file };
      const { exit, stdout, stderr } = await start(['bash', '-eo', 'pipefail', '-c', step.run], cwd, env).done;
      result.log += stdout + stderr;
      if (exit !== 0) result.failed.push(step.name);
      outputs[step.id] = {
        outputs: Object.fromEntries(
          [...readFileSync(file, 'utf8').matchAll(/^(\w+)=(.*)/gm)].map((found) => found.slice(1)),
        ),
      };
    }
  }
  return result;
}
