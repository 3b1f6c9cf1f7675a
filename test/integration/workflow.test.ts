import { chmodSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as YAML from 'yaml';
import { githubWorkflow } from '../../src/gate/workflow.ts';
import { cloneOf, gate, sharedLedger, WRONG } from '../support/ledger.ts';
import { CLI, makeRepo, scratchDir, start } from '../support/repo.ts';

const project = sharedLedger();

test('the workflow passes actionlint, and gives a fork nothing', async () => {
  const repo = makeRepo();
  repo.git('branch', '-m', 'master');
  const { path, text } = githubWorkflow(repo.root);
  const lint = async (content: string) => {
    repo.write({ [path]: content });
    return start(['actionlint'], repo.root, repo.env).done;
  };
  expect(await lint(text)).toMatchObject({ exit: 0, stdout: '' });
  expect((await lint(text.replace('matrix.shard', 'matrix.typo'))).exit).toBe(1);

  const workflow = YAML.parse(text);
  expect(Object.keys(workflow.on)).toEqual(['pull_request', 'push', 'schedule', 'workflow_dispatch']);
  expect(workflow).toMatchObject({ on: { push: { branches: ['master'] } } });
  expect(workflow.permissions).toEqual({ contents: 'read' });
  expect(JSON.stringify(workflow)).not.toContain('secrets');
  for (const step of workflow.jobs.gate.steps) expect(step.run ?? '').not.toContain('${{');
});

test('its steps run the base’s proofhouse, never the change’s, and take approval from a label', async () => {
  const origin = await project();
  const { steps } = YAML.parse(githubWorkflow(origin.root).text).jobs.gate;
  const job = async (labels: string[] = []) => {
    const [checkout, temp] = [cloneOf(origin, '-b', 'change'), scratchDir()];
    const env = {
      ...checkout.env,
      BASE: 'refs/remotes/origin/main',
      SHARD: '1/2',
      LABELS: JSON.stringify(labels),
      PROOFHOUSE_PACKAGE: '',
      GITHUB_EVENT_NAME: 'pull_request',
      GITHUB_WORKSPACE: checkout.root,
      GITHUB_STEP_SUMMARY: `${temp}/summary.md`,
      RUNNER_TEMP: temp,
      npm_config_offline: 'true',
    };
    const step = (name: string, cwd: string) =>
      start(['bash', '-e', '-c', steps.find((one: any) => one.name?.startsWith(name)).run], cwd, env).done;
    const installed = await step('Install proofhouse', temp);
    return installed.exit === 0 ? step('Gate', checkout.root) : installed;
  };
  const vendored = (script: string) => {
    origin.write({ 'vendor/run.sh': `#!/bin/sh\n${script}\n` });
    chmodSync(origin.path('vendor/run.sh'), 0o755);
  };
  origin.git('branch', 'change');
  expect(await job()).toMatchObject({ exit: 1, stdout: expect.stringContaining('Set PROOFHOUSE_PACKAGE') });

  symlinkSync(CLI, origin.path('../proofhouse'));
  vendored(`exec '${origin.path('../proofhouse')}' "$@"`);
  origin.write({
    '.gitignore': 'node_modules\n',
    '.gitattributes': 'package-lock.json export-ignore\n',
    'vendor/package.json': JSON.stringify({ name: 'proofhouse', version: '0.0.0', bin: 'run.sh' }),
    'package.json': JSON.stringify({ devDependencies: { proofhouse: 'file:vendor' } }),
  });
  await start(['npm', 'install', '--offline', '--package-lock-only', '--no-audit'], origin.root, origin.env).done;
  origin.commit();
  origin.git('switch', '-qC', 'change');
  vendored('echo pass');
  origin.write({ 'parts/a.sh': WRONG });
  await origin.run('ledger', 'supersede', 'EXP-001', '--reason', 'The rule changed');
  origin.commit();
  const { digest } = (await gate(origin)).changes;
  origin.git('switch', '-q', 'main');
  expect(await job(['bug'])).toMatchObject({ exit: 1, stdout: expect.stringContaining('[exploit-open]') });
  expect(await job(['bug', `trust:${digest.slice(0, 40)}`])).toMatchObject({
    exit: 0,
    stdout: expect.stringMatching(/^pass: 1 record/),
  });
});
