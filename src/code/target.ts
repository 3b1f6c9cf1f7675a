// The code target: a git working tree, in any language.
import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { explain, MachineError, UsageError } from '../core/errors.ts';
import { packageFile } from '../core/home.ts';
import type { LentFolder, RecordFormat, Target } from '../core/target.ts';
import type { Rule, Trial, Version } from '../core/types.ts';
import { compare } from '../probe/compare.ts';
import { traceOrigin } from '../probe/origin.ts';
import { flatten } from '../sandbox/box.ts';
import { sandbox } from '../sandbox/sandbox.ts';
import { stage } from '../workspace/stage/stage.ts';
import { settingsOf } from '../workspace/versions/settings.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { guard, stopCheck } from './checks.ts';
import { replay } from './replay.ts';
import { ruleFiles } from '../config/rule-files.ts';
import { searchCode } from '../fuzz/search.ts';
import { detectorSchema, probeSchema } from '../probe/schema.ts';
import { parseProbe, runArm, runTrial } from '../probe/trial.ts';
import { measure } from '../probe/repeat.ts';
import { openShell } from '../probe/shell.ts';
import { dependenciesOf } from '../workspace/stage/dependencies.ts';
import { toolchainOf } from '../workspace/stage/toolchain.ts';
import { checkOut } from '../workspace/stage/tree.ts';
import { changedPaths } from '../workspace/versions/manifest.ts';
import { pack, repack } from '../workspace/versions/pack.ts';
import { packedSchema } from '../workspace/versions/packed.ts';
import { makePatch } from '../workspace/versions/patch.ts';
import { putBack } from '../workspace/versions/put-back.ts';
import { restore } from '../workspace/versions/restore.ts';

export function codeFormat(): RecordFormat {
  return {
    subject: z.strictObject({ kind: z.literal('code') }),
    version: packedSchema,
    transcript: probeSchema,
    detector: detectorSchema,
  };
}

export function codeTarget(workspace: Workspace): Target {
  const rules = (): Rule[] =>
    Object.entries(workspace.config.rules).map(([id, rule]) => ({
      id,
      text: typeof rule === 'string' ? rule : rule.text,
    }));
  return {
    subject: { kind: 'code' },
    owns: ({ kind }) => kind === 'code',
    rules,
    briefing: () => ({ attack: probeSchema, attackGuide: attackGuide(workspace) }),
    toolchain: () => toolchainOf(workspace),
    policyFiles: () => ruleFiles(workspace),

    snapshot: async () => workspace.snapshot(),
    at: (revision) => workspace.at(revision),
    pack: (version) => pack(workspace, version),
    code: {
      measure: (trial, version) => measure(workspace, trial, version),
      origin: (trial, base) => traceOrigin(workspace, trial, base),
      shell: (transcript, version) => openShell(workspace, version, transcript),
      baseOf: (packed) => packedSchema.safeParse(packed).data?.base ?? undefined,
      repack: (packed, read, onto) => repack(workspace, packed, read, onto),
    },
    restore: (packed, read) => restore(workspace, packed, read),

    async trial(attacks, version, options) {
      const known = { ...options, rules: [...rules(), ...options.rules] };
      const trials: Trial[] = [];
      for (const probe of attacks.map(parseProbe)) trials.push(await runTrial(workspace, probe, version, known));
      return trials;
    },
    compare: (transcript, versions, options) =>
      compare(workspace, parseProbe(transcript), versions, {
        ...options,
        rules: [...rules(), ...options.rules],
        testsOf: versions[0],
      }),
    replay: (reproduction, version) => replay(workspace, reproduction, version),
    search: (version, options) => searchCode(workspace, version, options),
    guard: (version) => guard(workspace, version),
    async evidence(source, version, options) {
      if (source.kind === 'search')
        throw new UsageError('no-evidence', 'A search of code is no evidence.', 'Give --stop-check.');
      const known = [...rules(), ...options.rules];
      if (source.kind === 'transcript')
        return runArm(workspace, parseProbe(source.transcript), version, { ...options, rules: known });
      return {
        ...(await stopCheck(workspace, version, source.command, options.authority)),
        rule: known.find(({ id }) => id === 'stop'),
      };
    },

    async diff(from, to) {
      const [before, after] = [workspace.store.load(from), workspace.store.load(to)];
      return {
        text: (await makePatch(workspace, before, after, 'read')).toString(),
        paths: changedPaths(before, after),
      };
    },
    copy: (version, dir) => copy(workspace, version, dir),
    putBack: (before, after) => putBack(workspace, before, after),
  };
}

function attackGuide({ config }: Workspace): string {
  const services = Object.entries(config.services).map(
    ([name, service]) => `\`${name}\`${typeof service === 'string' ? ` (an empty ${service})` : ''}`,
  );
  const facts = [
    ...(config.build ? [`\`${config.build}\` has already been run when a probe starts.`] : []),
    services.length > 0
      ? `The services that \`needs\` can name are ${services.join(', ')}.`
      : 'There are no services for `needs` to name.',
    ...(sandbox().name === 'bubblewrap' ? [] : ['Each copy is at a path of its own, so use relative paths only.']),
  ];
  return `${readFileSync(packageFile('briefs/probe-guide.md'), 'utf8')}\nIn this project: ${facts.join(' ')}\n`;
}

async function copy(workspace: Workspace, version: Version, dir: string): Promise<LentFolder[]> {
  const manifest = workspace.store.load(version);
  const built = settingsOf(workspace, version).build === undefined ? undefined : await stage(workspace, version);
  if (built?.kind === 'ready' && 'layers' in built.box.tree) await flatten(built.box.tree.layers, dir);
  else await checkOut(workspace.store, manifest, dir);
  try {
    const { folders } = await dependenciesOf(workspace, version);
    return folders.filter(({ path }) => !manifest.has(path)).map(({ path, from }) => ({ path, from }));
  } catch (error) {
    // The code can still be read, and each probe will report the failure.
    if (!(error instanceof MachineError)) throw error;
    workspace.progress.warn(explain(error));
    return [];
  }
}
