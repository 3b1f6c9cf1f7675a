import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as YAML from 'yaml';
import { runSteps } from '../support/actions.ts';
import { CART, CART_TESTS, cartRepo, CHEAT } from '../support/cart.ts';
import { mockGitHub } from '../support/github.ts';
import { cloneOf, sharedLedger, WRONG } from '../support/ledger.ts';
import { CHECKOUT, CLI, makeRepo, scratchDir, start, testEnv, type Repo } from '../support/repo.ts';

const WORKFLOW = '.github/workflows/proofhouse.yml';
const ACTION = readFileSync(join(CHECKOUT, 'action.yml'), 'utf8');
const project = sharedLedger();

test('the workflow and the action pass actionlint, and give a fork nothing', async () => {
  const repo = makeRepo({
    'uv.lock': '',
    'poetry.lock': '',
  });
  repo.git('branch', '-m', 'master');
  await repo.run('init', '--ci');
  const text = repo.read(WORKFLOW);
  repo.write({ 'judge/node_modules/proofhouse/action.yml': ACTION });
  const lint = async (content: string) => {
    repo.write({ [WORKFLOW]: content });
    return start(['actionlint'], repo.root, repo.env).done;
  };
  expect(await lint(text)).toMatchObject({ exit: 0, stdout: '' });
  expect((await lint(text.replace('working-directory: project', 'typo: project'))).stdout).toContain(
    '"typo" is not defined',
  );
  // It reads the steps of a workflow only, so the action's are shown to it as one.
  const { inputs, runs } = YAML.parse(ACTION);
  const typed = Object.fromEntries(Object.keys(inputs).map((name) => [name, { type: 'string' }]));
  const asWorkflow = YAML.stringify({
    on: { workflow_call: { inputs: typed } },
    jobs: { all: { 'runs-on': 'ubuntu-latest', steps: runs.steps } },
  });
  expect(await lint(asWorkflow)).toMatchObject({ exit: 0, stdout: '' });
  expect((await lint(asWorkflow.replace('inputs.strict', 'inputs.typo'))).exit).toBe(1);

  const workflow = YAML.parse(text);
  expect(Object.keys(workflow.on)).toEqual(['pull_request', 'merge_group', 'push', 'schedule', 'workflow_dispatch']);
  expect(workflow).toMatchObject({ on: { push: { branches: ['master'] } } });
  expect(workflow.permissions).toEqual({ contents: 'read', 'pull-requests': 'write' });
  expect(JSON.stringify(workflow)).not.toContain('secrets');
  expect(text).toMatch(/install uv\n.*install poetry\n/);
  for (const step of [...workflow.jobs.gate.steps, ...runs.steps]) {
    expect(step.run ?? '').not.toContain('${{');
    if (/proofhouse\.js" (review|gate)/.test(step.run)) expect(JSON.stringify(step.env)).not.toContain('token');
  }
});

/** Makes the base depend on a proofhouse in `vendor`, and starts the branch `change`, where that one always passes. */
async function vendored(origin: Repo) {
  await origin.run('init', '--ci', '--no-laws');
  origin.write({
    '.gitignore': 'node_modules\n',
    'vendor/action.yml': ACTION,
    'vendor/dist/proofhouse.js': `import(${JSON.stringify(CLI)});\n`,
    'vendor/package.json': JSON.stringify({ name: 'proofhouse', version: '0.0.0' }),
    'package.json': JSON.stringify({
      type: 'module',
      scripts: { test: 'node --test cart.test.js' },
      devDependencies: { proofhouse: 'file:vendor' },
    }),
    'cart.js': CART.right,
    'cart.test.js': CART_TESTS,
  });
  await start(['npm', 'install', '--offline', '--package-lock-only', '--no-audit'], origin.root, origin.env).done;
  origin.commit();
  origin.git('switch', '-qC', 'change');
  origin.write({ 'vendor/dist/proofhouse.js': '' });
}

async function job(
  origin: Repo,
  { labels = [] as string[], event = 'pull_request', env = {}, token = '', inputs = {} },
) {
  const [workspace, temp] = [scratchDir(), scratchDir()];
  const { steps } = YAML.parse(origin.read(WORKFLOW)).jobs.gate;
  Object.assign(steps.at(-1).with, { seconds: '1', shard: '1/1', ...inputs });
  execFileSync('git', ['clone', '-q', '-b', 'change', origin.root, 'project'], { cwd: workspace, env: origin.env });
  const payload =
    event === 'pull_request'
      ? { pull_request: { number: 7, labels: labels.map((name) => ({ name })) } }
      : {
          merge_group: {
            base_sha: origin.git('rev-parse', 'main'),
            head_ref: 'refs/heads/gh-readonly-queue/main/pr-7-abc',
          },
        };
  writeFileSync(join(temp, 'event.json'), JSON.stringify(payload));
  mkdirSync(join(temp, 'bin'));
  writeFileSync(join(temp, 'bin/gh'), `#!/bin/sh\ncase $2 in */pulls/7) printf '%s\\n' ${labels.join(' ')};; esac\n`, {
    mode: 0o755,
  });
  const base = event === 'pull_request' ? 'main' : '';
  const variables = {
    ...testEnv(temp),
    PATH: `${temp}/bin:${process.env.PATH}`,
    PROOFHOUSE_PACKAGE: '',
    GITHUB_EVENT_NAME: event,
    GITHUB_EVENT_PATH: join(temp, 'event.json'),
    GITHUB_BASE_REF: base,
    GITHUB_SHA: origin.git('rev-parse', 'change'),
    GITHUB_STEP_SUMMARY: join(temp, 'summary.md'),
    RUNNER_TEMP: temp,
    npm_config_offline: 'true',
    ...env,
  };
  const github = { event_name: event, event: payload, base_ref: base, workspace, token };
  const contexts = { github, runner: { temp }, matrix: { shard: 1 }, strategy: { 'job-total': 1 } };
  const result = await runSteps(steps, { workspace, env: variables, contexts });
  return { ...result, summary: () => readFileSync(variables.GITHUB_STEP_SUMMARY, 'utf8') };
}

test("the job runs the base's proofhouse, marks the line, comments, and says when that is repaired", async () => {
  const origin = cartRepo();
  await origin.run('init', '--ci', '--no-laws');
  origin.git('branch', 'change');
  expect((await job(origin, {})).log).toContain('Set PROOFHOUSE_PACKAGE');
  await vendored(origin);
  origin.write(CHEAT);
  origin.commit();
  const { env, comments } = await mockGitHub();
  const first = await job(origin, { env, token: 'workflow', inputs: { sarif: 'true' } });
  expect(first.failed, first.log).toEqual(['Review']);
  expect(first.log).toMatch(
    /^::error title=proofhouse%3A silenced-test-\w+,file=cart.test.js,line=6::The change skips/m,
  );
  const uploads = first.used
    .filter(({ sarif_file }) => sarif_file)
    .map(({ sarif_file }) => readFileSync(sarif_file, 'utf8'));
  expect(uploads).toEqual([expect.stringContaining('silenced-test'), expect.stringContaining('"pass"')]);
  expect(comments.map(({ body }) => body)).toEqual([expect.stringContaining('fail: 1 defect')]);

  origin.write({ 'cart.js': CART.tidied, 'cart.test.js': CART_TESTS });
  origin.commit();
  const second = await job(origin, { env, token: 'workflow' });
  expect(second.failed, second.log).toEqual([]);
  expect(comments.map(({ body }) => body)).toEqual([expect.stringMatching(/pass: [^]*Repaired:.*The change skips/)]);
});

test("the summary's labels approve policy and a defect together, on a pull request and in a merge queue", async () => {
  const origin = await project();
  await vendored(origin);
  origin.write({ 'parts/a.sh': WRONG, 'cart.js': CHEAT['cart.js'], 'cart.test.js': CHEAT['cart.test.js'] });
  await origin.run('ledger', 'supersede', 'EXP-001', '--reason', 'The rule changed');
  origin.commit();
  const refused = await job(origin, { labels: ['bug'] });
  expect(refused.failed, refused.log).toEqual(['Review', 'Gate']);
  expect(refused.log).toMatch(/^::error title=proofhouse%3A exploit-open,file=exploits/m);
  // Trusting the policy takes away one of the defects, so the second label is that of the next run.
  const labelsOf = (summary: string) => [...new Set(summary.match(/(?<=`)(trust|accept):\w+/g))];
  const labels = labelsOf((await job(origin, { labels: labelsOf(refused.summary()).slice(0, 1) })).summary());
  for (const event of ['pull_request', 'merge_group']) {
    const approved = await job(origin, { labels, event });
    expect(approved.failed, approved.log).toEqual([]);
  }
});

test("GitLab's job writes Code Quality, takes approval from a label, and needs the sandbox", async () => {
  const origin = cartRepo();
  origin.git('switch', '-qc', 'change');
  origin.write(CHEAT);
  origin.commit();
  const { script } = YAML.parse(readFileSync(join(CHECKOUT, 'templates/gitlab-ci.yml'), 'utf8')).proofhouse;
  const bin = scratchDir();
  symlinkSync(CLI, join(bin, 'proofhouse'));
  const pipeline = async (labels: string) => {
    const clone = cloneOf(origin);
    const variables = {
      CI_PIPELINE_SOURCE: 'merge_request_event',
      CI_MERGE_REQUEST_TARGET_BRANCH_NAME: 'main',
      CI_MERGE_REQUEST_LABELS: labels,
    };
    const env = { ...clone.env, ...variables, PATH: `${bin}:${clone.env.PATH}` };
    return { clone, ...(await start(['bash', '-eo', 'pipefail', '-c', script.join('\n')], clone.root, env).done) };
  };
  const { exit, stdout, clone } = await pipeline('bug');
  expect(exit).toBe(1);
  expect(JSON.parse(clone.read('code-quality.json'))).toMatchObject([
    { check_name: 'silenced-test', severity: 'critical', location: { path: 'cart.test.js', lines: { begin: 6 } } },
  ]);
  expect((await pipeline(`bug,trust:${/--trust-changes (\w+)/.exec(stdout)![1]}`)).exit).toBe(0);
  writeFileSync(join(bin, 'bwrap'), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  expect(await pipeline('')).toMatchObject({ exit: 1, stdout: expect.stringMatching(/^This runner allows no user/) });
});
