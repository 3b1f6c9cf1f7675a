import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { installSkill } from '../agents/skill.ts';
import { draftLaws, type Draft } from '../fuzz/draft/draft-laws.ts';
import { CONFIG_FILE, parseConfig } from '../config/config.ts';
import { managerInstalls } from '../ecosystems/ci-tools.ts';
import { detectEcosystems, folderAt, type Ecosystem } from '../ecosystems/ecosystems.ts';
import { openProject, type Project } from '../config/project.ts';
import { proposedServices } from '../ecosystems/proposed-services.ts';
import { configJsonSchema, SCHEMA_FILE, starterConfig } from '../ecosystems/starter-config.ts';
import type { Context } from '../core/context.ts';
import { explain, ProofhouseError, unlessMistaken } from '../core/errors.ts';
import { createAtomic, readIfPresent, storedJson, writeAtomic } from '../core/files.ts';
import { shellWord } from '../core/text.ts';
import { keyStatus, type KeyStatus } from '../evidence/keys.ts';
import { isIgnored } from '../git/git.ts';
import { githubWorkflow } from '../gate/workflow.ts';
import { hookSettings } from '../hook/install.ts';
import { storedData } from '../ledger/folder.ts';
import { ignoredFiles } from '../ledger/ignored.ts';
import { RECORD_SCHEMA_FILE, recordJsonSchema } from '../ledger/record.ts';
import { Workspace } from '../workspace/workspace.ts';
import { formatWritten } from './format-written.ts';
import { policyFiles, targetsOf } from './targets.ts';

export interface InitOptions {
  /** Also install the `attack-loop` skill for Claude Code and Codex. */
  skill?: boolean;
  /** Also write a GitHub workflow that runs the review and the gate. */
  ci?: boolean;
  /** Also have Claude Code and Codex review their work when they stop. */
  hook?: boolean;
  /** Also write the JSON Schemas of the config and of a record. */
  schema?: boolean;
  /** `false` drafts no laws, so that nothing of the project is run. */
  laws?: boolean;
}

export interface InitResult {
  root: string;
  detected: Ecosystem['name'][];
  /** Root-relative. */
  written: string[];
  /** Files that were there already, and are as they were. */
  kept: string[];
  /** The files that judge, or are of the ledger, and that git ignores. */
  ignored: string[];
  key: KeyStatus;
  next: string[];
}

/** Overwrites nothing, so it can be run again. Whatever can refuse does so before the first write. */
export async function init(options: InitOptions & Context = {}): Promise<InitResult> {
  const project = openProject(options);
  const { root } = project;
  const inGit = existsSync(join(root, '.git'));
  const ecosystems = detectEcosystems(root, (name) => inGit && isIgnored(root, name));
  const subfolder = subfolderHint(project);
  const key = keyStatus(project.config);
  const folder = folderAt(root, () => false);
  const proposed = proposedServices(folder);
  const services = [...Object.values({ ...proposed.services, ...project.config.services }), ...proposed.missing];
  const workflow = options.ci ? githubWorkflow(root, managerInstalls(folder, ecosystems, services)) : undefined;
  const settings = options.hook ? hookSettings(root) : [];
  const existing = readIfPresent(join(root, CONFIG_FILE));
  const wantsLaws = options.laws !== false && !existing && inGit;
  const draft = wantsLaws ? await firstDraft(project, ecosystems) : undefined;
  const pointer = options.schema ? `# yaml-language-server: $schema=./${SCHEMA_FILE}\n` : '';
  const config =
    existing ?? pointer + starterConfig(ecosystems, draft?.kind === 'drafted' ? draft.rules : {}, proposed);
  const schema = storedJson(configJsonSchema());

  const written: string[] = [];
  const kept: string[] = [];
  const create = (path: string, content: string | Uint8Array): void => {
    (createAtomic(join(root, path), content) ? written : kept).push(path);
  };
  create(CONFIG_FILE, config);
  if (draft?.kind === 'drafted') create(draft.file, draft.text);
  if (options.schema || config.includes(SCHEMA_FILE)) create(SCHEMA_FILE, schema);
  if (options.schema) {
    const { formats } = targetsOf(new Workspace(project));
    create(`${project.config.exploits}/${RECORD_SCHEMA_FILE}`, storedJson(recordJsonSchema(formats)));
  }
  if (workflow) create(workflow.path, workflow.text);
  if (options.skill) {
    const skill = installSkill(root);
    written.push(...skill.written);
    kept.push(...skill.kept);
  }
  for (const { path, text } of settings) {
    if (text !== undefined) writeAtomic(join(root, path), text);
    (text === undefined ? kept : written).push(path);
  }
  if (options.laws !== false && inGit) await formatWritten(new Workspace(project), written);

  const outdated =
    kept.includes(SCHEMA_FILE) &&
    storedData(readIfPresent(join(root, SCHEMA_FILE))) !== storedData(Buffer.from(schema));
  const judging = unlessMistaken(() => policyFiles(openProject(options))) ?? [CONFIG_FILE];
  const ignored = inGit ? ignoredFiles(project, [...judging, ...(workflow ? [workflow.path] : [])]) : undefined;
  const next = [
    ignored && `${ignored.message} ${ignored.fix}`,
    !inGit && 'Run `git init`: the code that proofhouse attacks is a git working tree.',
    !existing && subfolder,
    ...(existing ? [] : proposed.missing).map(
      (name) => `The project seems to need ${name}. Install it, and add \`${name}: ${name}\` under \`services\`.`,
    ),
    !existing && `Read ${CONFIG_FILE}, and add the rules that your project must keep.`,
    draft?.kind === 'drafted' && `Review ${draft.file}, whose laws are guesses. Then run \`proofhouse attack\`.`,
    draft?.kind === 'none' && `No laws were drafted. ${draft.reason}`,
    draft?.kind === 'none' && `Once that is mended, \`proofhouse init\` tries again if you delete ${CONFIG_FILE}.`,
    outdated && `${SCHEMA_FILE} differs from this proofhouse's. To renew it, delete it and run \`proofhouse init\`.`,
    ...(workflow?.next ?? []),
    settings.some(({ text }) => text) && 'Start a new session of your agent. In Codex, approve the hook with /hooks.',
    'Run `proofhouse doctor` to check this machine.',
  ].filter((step) => typeof step === 'string');
  return {
    root,
    detected: ecosystems.map(({ name }) => name),
    written,
    kept,
    ignored: ignored?.files ?? [],
    key,
    next,
  };
}

function subfolderHint({ root, cwd }: Project): string | undefined {
  const dir = relative(root, cwd);
  const found = dir && detectEcosystems(root).length === 0 ? detectEcosystems(cwd) : [];
  if (found.length === 0) return undefined;
  const command = found.map(({ check, build, setup }) => check ?? build ?? setup).find(Boolean) ?? 'COMMAND';
  return (
    `${dir} holds a project (${found.map(({ name }) => name).join(', ')}), but proofhouse works on the whole repository and looks only at its top. ` +
    `Write \`setup\`, \`build\` and \`checks\` from there, as in \`cd ${shellWord(dir)} && ${command}\`, or run \`git init\` in ${dir} to make it a repository of its own.`
  );
}

/** Laws for the npm package, or else for the Python one. Where neither gives any, the first says why. */
async function firstDraft(project: Project, ecosystems: Ecosystem[]): Promise<(Draft & { file: string }) | undefined> {
  const files = [
    ...(existsSync(join(project.root, 'package.json')) ? ['laws.mjs'] : []),
    ...(ecosystems.some(({ name }) => name === 'python') ? ['laws.py'] : []),
  ];
  let first: (Draft & { file: string }) | undefined;
  for (const file of files) {
    const draft = { ...(await draftFor(project, ecosystems, file)), file };
    if (draft.kind === 'drafted') return draft;
    first ??= draft;
  }
  return first;
}

/** The package is built as the new config will build it. A draft that fails is no reason to write no config. */
async function draftFor(project: Project, ecosystems: Ecosystem[], file: string): Promise<Draft> {
  if (existsSync(join(project.root, file))) return { kind: 'none', reason: `${file} is there already.` };
  const configured = new Workspace({ ...project, config: parseConfig(Buffer.from(starterConfig(ecosystems, {}))) });
  project.progress.status("Trying the package's exports, to draft laws");
  try {
    return await draftLaws(configured, configured.snapshot(), file);
  } catch (error) {
    if (!(error instanceof ProofhouseError)) throw error;
    return { kind: 'none', reason: explain(error) };
  }
}
