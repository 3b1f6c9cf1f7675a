import { existsSync, mkdirSync, mkdtempSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { CONFIG_FILE, parseConfig } from '../config/config.ts';
import { locate, openProject, type Project } from '../config/project.ts';
import type { Context } from '../core/context.ts';
import { explain, ProofhouseError, systemCode, unlessMistaken } from '../core/errors.ts';
import { home } from '../core/home.ts';
import { isWithin } from '../core/paths.ts';
import { count, versionNumberIn } from '../core/text.ts';
import { keyStatus } from '../evidence/keys.ts';
import { whyUnconfined } from '../sandbox/agent-sandbox.ts';
import { git, tryGit } from '../git/git.ts';
import { ignoredFiles } from '../ledger/ignored.ts';
import { sandbox } from '../sandbox/sandbox.ts';
import type { Diagnosis } from '../report/doctor.ts';
import { Workspace } from '../workspace/workspace.ts';
import { agentChecks } from './doctor-agents.ts';
import { copyChecks } from './doctor-copy.ts';
import { policyFiles } from './targets.ts';

export interface DoctorOptions {
  /** Agents to check beside those of the config. No other agent's program is started. */
  agents?: string[];
  /** Also run the config's `checks` in the sandbox. */
  checks?: boolean;
}

export interface DoctorResult {
  /** Whether no check failed. */
  ready: boolean;
  checks: Diagnosis[];
  publicKey?: string;
}

/** `--end-of-options` in `rev-parse` came with this version. */
const MIN_GIT = '2.30';

export async function doctor(options: DoctorOptions & Context = {}): Promise<DoctorResult> {
  const checks: Diagnosis[] = [];
  /** One failure hides no other. Says whether the check found none. */
  const look = async (name: string, check: () => Diagnosis[] | Promise<Diagnosis[]>): Promise<boolean> => {
    const found = await Promise.resolve()
      .then(check)
      .catch((error: unknown) => [failure(name, error)]);
    options.signal?.throwIfAborted();
    checks.push(...found);
    return found.every(({ status }) => status !== 'failed');
  };
  let opened: Project | undefined;
  let publicKey: string | undefined;
  await look('config', () => [configCheck((opened = openProject(options)))]);
  // A stray config keeps the project from being located at all, so the machine is then checked from the top folder.
  const project = opened ?? withoutConfig(options);
  const hasGit = await look('git', () => [gitCheck(project.root, opened !== undefined)]);
  if (opened && hasGit) await look('ignored', () => ignoredChecks(project));
  const hasHome = await look('home', () => [homeCheck(project.root)]);
  await look('sandbox', sandboxChecks);
  await look('key', () => {
    const key = keyStatus(project.config);
    publicKey = key.publicKey;
    const status = key.trust === 'unlisted' || key.trust === 'retired' ? 'warning' : 'ok';
    const shown = { name: 'key', detail: `${key.publicKey} (as PEM: ${key.publicKeyFile})` };
    return [key.advice === undefined ? { ...shown, status: 'ok' } : { ...shown, status, fix: key.advice }];
  });
  if (opened && hasGit && hasHome) await look('copy', () => copyChecks(new Workspace(project), options.checks));
  for (const name of new Set([...Object.keys(project.config.agents), ...(options.agents ?? [])])) {
    await look(`agent ${name}`, () => agentChecks(project, name));
  }
  return { ready: checks.every(({ status }) => status !== 'failed'), checks, publicKey };
}

function failure(name: string, error: unknown): Diagnosis {
  if (error instanceof ProofhouseError) {
    return { name, status: 'failed', detail: error.message, fix: error.hint ?? 'Correct that, and run this again.' };
  }
  if (!systemCode(error)) throw error;
  const fix = 'Check the permissions and free space there. PROOFHOUSE_HOME moves the keys, runs and caches.';
  return { name, status: 'failed', detail: explain(error), fix };
}

function withoutConfig(context: Context): Project {
  try {
    locate(context);
  } catch {
    return openProject({ ...context, cwd: '/' }, parseConfig(undefined));
  }
  return openProject(context, parseConfig(undefined));
}

function configCheck(project: Project): Diagnosis {
  const { root, config, policy } = project;
  if (!policy.read(CONFIG_FILE)) {
    return { name: 'config', status: 'ok', detail: `There is no ${CONFIG_FILE}. \`proofhouse init\` writes one.` };
  }
  const missing = [...policyFiles(project), config.kernel ?? '.'].filter((path) => !existsSync(join(root, path)));
  if (missing.length > 0) {
    const detail = `${CONFIG_FILE} names files that do not exist: ${missing.join(', ')}`;
    return { name: 'config', status: 'failed', detail, fix: 'Add them, or correct the paths.' };
  }
  const amounts = { rule: config.rules, check: config.checks, gauge: config.gauges };
  const detail = Object.entries(amounts).map(([noun, entries]) => count(Object.keys(entries).length, noun));
  return { name: 'config', status: 'ok', detail: `${CONFIG_FILE}: ${detail.join(', ')}` };
}

function ignoredChecks(project: Project): Diagnosis[] {
  // The check of the config has reported a policy file that cannot be read.
  const ignored = ignoredFiles(project, unlessMistaken(() => policyFiles(project)) ?? [CONFIG_FILE]);
  return ignored ? [{ name: 'ignored', status: 'warning', detail: ignored.message, fix: ignored.fix }] : [];
}

function gitCheck(root: string, needsRepository: boolean): Diagnosis {
  const version = versionNumberIn(git(root, ['--version']).toString()) ?? '0';
  const failed = (detail: string, fix: string): Diagnosis => ({ name: 'git', status: 'failed', detail, fix });
  if (version.localeCompare(MIN_GIT, 'en', { numeric: true }) < 0) {
    return failed(`git ${version} is too old.`, `Install git ${MIN_GIT} or later.`);
  }
  if (needsRepository && !tryGit(root, ['rev-parse', '--git-dir'])) {
    return existsSync(join(root, '.git'))
      ? failed(`git cannot open the repository in ${root}.`, 'Run `git status` there, and do as it says.')
      : failed(`${root} is not in a git repository.`, 'Run `git init` at the top of the project.');
  }
  return { name: 'git', status: 'ok', detail: version };
}

function homeCheck(root: string): Diagnosis {
  const folders = home();
  const inside = Object.values(folders).find((dir: string) => isWithin(dir, root));
  if (inside && existsSync(join(root, '.git'))) {
    const detail = `${inside} is inside the repository, where a key could be committed.`;
    return { name: 'home', status: 'failed', detail, fix: 'Set PROOFHOUSE_HOME to a folder outside it.' };
  }
  for (const dir of [folders.runs, folders.cache]) {
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    rmdirSync(mkdtempSync(join(dir, 'doctor-')));
  }
  return { name: 'home', status: 'ok', detail: `runs in ${folders.runs}, caches in ${folders.cache}` };
}

function sandboxChecks(): Diagnosis[] {
  const name = 'sandbox';
  const found = sandbox();
  if (found.name === 'unconfined') {
    return [{ name, status: 'failed', detail: `Probes and agents run unconfined: ${found.reason}.`, fix: found.fix }];
  }
  const agents = whyUnconfined();
  if (agents !== undefined || found.name !== 'bubblewrap') {
    const detail = `Probes run in ${found.name}, but agents run unconfined: ${agents}`;
    return [{ name, status: 'warning', detail, fix: 'Run agents that you do not trust on Linux, with bubblewrap.' }];
  }
  const detail = `bubblewrap ${found.version}`;
  if (found.overlays) return [{ name, status: 'ok', detail: `${detail}, with overlays` }];
  const fix = 'For speed, use bubblewrap 0.11 or later, on Linux 5.11 or later.';
  return [{ name, status: 'warning', detail: `${detail} has no overlays here, so each run copies the tree.`, fix }];
}
