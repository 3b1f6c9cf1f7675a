// A record must not depend on a test or fixture that a later change can gut, so its probe carries a copy.
import { posix } from 'node:path';
import { canonicalJson } from '../core/digest.ts';
import { MachineError } from '../core/errors.ts';
import { listed } from '../core/text.ts';
import type { Version } from '../core/types.ts';
import { ruleFiles } from '../config/rule-files.ts';
import { remember } from '../core/memo.ts';
import { matching } from '../workspace/versions/manifest.ts';
import { hasSecretName, secretIn } from '../workspace/versions/secrets.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { reachedBy } from './reach.ts';
import { probeContent, bytesOf, type Probe } from './schema.ts';
import { fitted } from './scripts.ts';
import { testFilesOf } from './test-files.ts';

/** A record has to stay small enough to read, and each replay writes these files. */
const MAX_BYTES = 512 * 1024;
const MAX_FILES = 200;
const LIMIT = `the limit of ${MAX_FILES} files and ${MAX_BYTES / 1024} KiB`;

export interface Freezing {
  probe: Probe;
  /** One for each reason why files that the probe reaches were left out. */
  warnings: string[];
}

export function freeze(workspace: Workspace, probe: Probe, version: Version): Probe {
  return freezing(workspace, probe, version).probe;
}

/** Turns `freeze` into `frozen`. Without `freeze`, the laws, tests and fixtures that the probe reaches are frozen. */
export function freezing(workspace: Workspace, probe: Probe, version: Version): Freezing {
  const { store } = workspace;
  const manifest = store.load(version);
  const { freeze: asked, ...rest } = probe;
  const astray = asked?.find((pattern) => matching(manifest, [pattern]).length === 0);
  if (astray)
    throw new MachineError('nothing-to-freeze', `The probe freezes ${astray}, which names no file of the version.`);
  const [tests, laws] = [testFilesOf(store, manifest), ruleFiles(workspace)];
  const frozen = new Map(Object.entries(probe.frozen ?? {}));
  const left = new Map<string, string[]>();
  let room = MAX_BYTES - [...frozen.values()].reduce((sum, content) => sum + bytesOf(content).length, 0);
  const reach = asked?.length === 0 ? { files: [], scripts: {} } : reachedBy(probe, store, manifest, tests, laws);
  const scripts = Object.entries({ ...reach.scripts, ...probe.frozenScripts }).filter(
    ([path, kept]) => !frozen.has(path) && !secretIn(Buffer.from(Object.values(kept).join('\n'))),
  );
  for (const path of asked ? matching(manifest, asked) : reach.files) {
    const entry = manifest.get(path);
    if (!entry || frozen.has(path)) continue;
    const leave = (why: string): unknown => remember(left, why, () => []).push(path);
    if (entry.mode === '120000') leave('a link cannot be');
    else if (!asked && !laws.includes(path) && tests.isProduct(path))
      leave('other code of the project imports it, so it may be the code under test');
    else if (entry.blob.size > room || frozen.size >= MAX_FILES) {
      if (asked) throw new MachineError('too-large', `The probe freezes more than ${LIMIT}.`);
      leave(`it would pass ${LIMIT}`);
    } else {
      const content = store.read(entry.blob);
      // A frozen file is executable only if it starts with #!.
      const losesMode = entry.mode === '100755' && !content.toString('latin1', 0, 2).startsWith('#!');
      if (!asked && losesMode) leave('it would no longer be executable');
      else if (!asked && (hasSecretName(path) || secretIn(content))) leave('it looks like a secret');
      else {
        room -= content.length;
        frozen.set(path, probeContent(content));
      }
    }
  }
  return {
    // An empty `freeze` stays, so that running the record's probe again freezes nothing more.
    probe: {
      ...rest,
      ...(asked && { freeze: [] }),
      ...(frozen.size > 0 && { frozen: Object.fromEntries(frozen) }),
      ...(scripts.length > 0 && { frozenScripts: Object.fromEntries(scripts) }),
    },
    warnings: [...left].map(
      ([why, paths]) => `Not frozen, because ${why}: ${listed(paths, 5)}. A later edit there could close a record.`,
    ),
  };
}

/** The frozen files that the version has in another form, or lacks. */
export function staleFiles(workspace: Workspace, probe: Probe, version: Version): string[] {
  return Object.entries(fitted(workspace, probe, version).frozen ?? {})
    .filter(([path, content]) => !workspace.file(version, posix.normalize(path))?.equals(bytesOf(content)))
    .map(([path]) => path);
}

/** For a probe that takes over from `old`: the copies that it merely inherited give way to the version's files. */
export function refreshed(workspace: Workspace, probe: Probe, old: Probe, version: Version): Probe {
  const { frozen: given = {}, freeze: asked, ...rest } = probe;
  const frozen = new Map(Object.entries(given));
  if (rest.frozenScripts && canonicalJson(rest.frozenScripts) === canonicalJson(old.frozenScripts)) {
    const manifest = workspace.store.load(version);
    rest.frozenScripts = reachedBy(
      probe,
      workspace.store,
      manifest,
      testFilesOf(workspace.store, manifest),
      [],
    ).scripts;
  }
  const inherited = staleFiles(workspace, { frozen: given }, version).filter(
    (path) => canonicalJson(given[path]) === canonicalJson(old.frozen?.[path] ?? null),
  );
  const text = JSON.stringify([probe.steps, probe.files]);
  const changes = { refreshed: [] as string[], dropped: [] as string[] };
  for (const path of inherited) {
    const content = workspace.file(version, posix.normalize(path));
    // The record may hold the only copy of a file that the probe still names.
    if (!content && text.includes(path)) continue;
    if (content) frozen.set(path, probeContent(content));
    else frozen.delete(path);
    changes[content ? 'refreshed' : 'dropped'].push(path);
  }
  for (const [what, paths] of Object.entries(changes))
    if (paths.length > 0) workspace.progress.note(`Frozen files ${what}, as in the working tree: ${listed(paths)}.`);
  // A file that moved has to be found again.
  const looksAgain = asked?.length === 0 && changes.dropped.length > 0;
  return {
    ...rest,
    ...(asked && !looksAgain && { freeze: asked }),
    ...(frozen.size > 0 && { frozen: Object.fromEntries(frozen) }),
  };
}
