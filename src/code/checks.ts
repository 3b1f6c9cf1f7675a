// Commands that must exit 0: the config's `checks`, and the user's `--stop-check`.
import type { Authority, GuardResult, Trial, Version } from '../core/types.ts';
import { indent } from '../core/text.ts';
import { runBesideServices, servicesOfChecks } from '../probe/services/services.ts';
import { describeOutput, missingCommand } from '../sandbox/describe-output.ts';
import { stage } from '../workspace/stage/stage.ts';
import type { Workspace } from '../workspace/workspace.ts';

const CHECK_SECONDS = 1800;

async function check(workspace: Workspace, version: Version, command: string, network = false): Promise<GuardResult> {
  const result = await runBesideServices(workspace, version, { command, network, timeoutMs: CHECK_SECONDS * 1000 });
  if (result.kind !== 'ran')
    return {
      name: command,
      status: result.kind === 'build-failed' ? 'failed' : 'unavailable',
      observed: result.observed,
    };
  // A script that the version lacks is the version's failure. A program that the machine lacks is not.
  const failure = missingCommand(command, result, workspace.root)?.cause === 'no-command' ? 'unavailable' : 'failed';
  return {
    name: command,
    status: result.exit === 0 ? 'passed' : failure,
    observed: `$ ${command}\n${indent(describeOutput(result))}`,
  };
}

export async function guard(workspace: Workspace, version: Version): Promise<GuardResult[]> {
  const { build, checks } = workspace.config;
  const results: GuardResult[] = [];
  if (build !== undefined) {
    const staged = await stage(workspace, version);
    const status = ({ ready: 'passed', 'build-failed': 'failed', unavailable: 'unavailable' } as const)[staged.kind];
    results.push({ name: `build: ${build}`, status, observed: staged.kind === 'ready' ? 'exit 0' : staged.observed });
  }
  for (const command of checks) results.push(await check(workspace, version, command));
  return results;
}

/** It is the user's own command, often a whole test suite, so it runs once. */
export async function stopCheck(
  workspace: Workspace,
  version: Version,
  command: string,
  authority: Authority,
): Promise<Trial> {
  const { status, observed } = await check(workspace, version, command, authority === 'full');
  const needs = servicesOfChecks(workspace, version).map(([name]) => name);
  return {
    result: ({ passed: 'held', failed: 'broke', unavailable: 'unavailable' } as const)[status],
    title: command,
    category: 'real-caller',
    cites: 'stop',
    expected: 'exit 0',
    observed,
    transcript: {
      rule: 'stop',
      ...(needs.length > 0 && { needs }),
      steps: [{ run: command, timeout: CHECK_SECONDS, expect: { exit: 0 } }],
    },
    unrecordable: 'it is the stop check',
  };
}
