import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { installSkill } from '../agents/skill.ts';
import { CONFIG_FILE } from '../config/config.ts';
import { detectEcosystems, type Ecosystem } from '../config/ecosystems.ts';
import { openProject } from '../config/project.ts';
import { configJsonSchema, SCHEMA_FILE, starterConfig } from '../config/starter.ts';
import type { Context } from '../core/context.ts';
import { createAtomic, readIfPresent, storedJson } from '../core/files.ts';
import { keyStatus, type KeyStatus } from '../evidence/keys.ts';
import { githubWorkflow } from '../gate/workflow.ts';

export interface InitOptions {
  /** Also install the `attack-loop` skill for Claude Code and Codex. */
  skill?: boolean;
  /** Also write a GitHub workflow that runs the gate. */
  ci?: boolean;
}

export interface InitResult {
  root: string;
  detected: Ecosystem['name'][];
  /** Root-relative. */
  written: string[];
  /** Files that were there already, and are as they were. */
  kept: string[];
  key: KeyStatus;
  next: string[];
}

/** Overwrites nothing, so it can be run again. Whatever can refuse does so before the first write. */
export async function init(options: InitOptions & Context = {}): Promise<InitResult> {
  const project = openProject(options);
  const { root } = project;
  const ecosystems = detectEcosystems(root);
  const key = keyStatus(project.config);
  const workflow = options.ci ? githubWorkflow(root) : undefined;
  const existing = readIfPresent(join(root, CONFIG_FILE));
  const config = existing ?? starterConfig(ecosystems, {});
  const schema = storedJson(configJsonSchema());

  const written: string[] = [];
  const kept: string[] = [];
  const create = (path: string, content: string | Uint8Array): void => {
    (createAtomic(join(root, path), content) ? written : kept).push(path);
  };
  create(CONFIG_FILE, config);
  if (config.includes(SCHEMA_FILE)) create(SCHEMA_FILE, schema);
  if (workflow) create(workflow.path, workflow.text);
  if (options.skill) {
    const skill = installSkill(root);
    written.push(...skill.written);
    kept.push(...skill.kept);
  }

  const outdated =
    kept.includes(SCHEMA_FILE) && readIfPresent(join(root, SCHEMA_FILE))?.toString().replaceAll('\r', '') !== schema;
  const next = [
    !existsSync(join(root, '.git')) && 'Run `git init`: the code that proofhouse attacks is a git working tree.',
    !existing && `Read ${CONFIG_FILE}, and add the rules that your project must keep.`,
    outdated && `${SCHEMA_FILE} differs from this proofhouse's. To renew it, delete it and run \`proofhouse init\`.`,
    ...(workflow?.next ?? []),
    'Run `proofhouse doctor` to check this machine.',
  ].filter((step) => typeof step === 'string');
  return { root, detected: ecosystems.map(({ name }) => name), written, kept, key, next };
}
