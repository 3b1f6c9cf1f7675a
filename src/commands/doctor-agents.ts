// Whether an agent that the user named could be started. No model is asked anything.
import { delimiter } from 'node:path';
import { agentNeeds } from '../agents/pick.ts';
import type { Project } from '../config/project.ts';
import { environment } from '../core/environment.ts';
import { oneLine } from '../core/text.ts';
import { runProcess } from '../sandbox/process.ts';
import { findProgram, searchPath } from '../sandbox/programs.ts';
import type { Diagnosis } from '../report/doctor.ts';

const VERSION_MS = 30_000;

export async function agentChecks({ config, root, signal }: Project, agent: string): Promise<Diagnosis[]> {
  const name = `agent ${oneLine(agent, 40)}`;
  const needs = agentNeeds(agent, config);
  if (!needs) return [{ name, status: 'ok', detail: 'It needs no program.' }];
  const path = config.agents[agent]?.env.PATH;

  if ('command' in needs) {
    // Running the command would be a turn, so the shell only looks up its first word.
    const word = /^(?:\w+=\S*\s+)*([\w./+-]+)(?:\s|$)/.exec(needs.command)?.[1];
    if (word === undefined) return [{ name, status: 'ok', detail: 'It is a shell command, which was not run.' }];
    const argv = ['/bin/sh', '-c', 'command -v -- "$0" && case $0 in */*) test -x "$0"; esac', word];
    const { exit } = await runProcess({ argv, cwd: root, env: { PATH: path ?? environment().PATH }, signal });
    if (exit === 0) return [{ name, status: 'ok', detail: `${word} is there. It was not run.` }];
    const fix = 'Install it, or correct the command. A relative path starts at the top of the project.';
    return [{ name, status: 'failed', detail: `The shell finds no program ${word}.`, fix }];
  }

  const fix = `npm install --global ${needs.from}`;
  const folders = path?.split(delimiter) ?? searchPath();
  const program = findProgram(needs.program, folders);
  if (!program) return [{ name, status: 'failed', detail: `${needs.program} is not on PATH.`, fix }];
  // Not in the project, whose settings it might obey, and with no key.
  const env = { PATH: folders.join(delimiter), HOME: environment().HOME };
  const asked = await runProcess({ argv: [program, '--version'], cwd: '/', env, timeoutMs: VERSION_MS, signal });
  if (asked.exit !== 0) {
    const why = asked.stopped ? 'it did not end' : oneLine(asked.stderr.toString()) || `exit ${asked.exit}`;
    return [{ name, status: 'failed', detail: `${program} --version failed: ${why}`, fix }];
  }
  const detail = `${oneLine(asked.stdout.toString(), 80)} (${program}). Its login was not tried.`;
  return [{ name, status: 'ok', detail, fix: `If a run is refused: ${needs.login}` }];
}
