// A record must not depend on a fixture that a later change can gut, so its probe carries a copy.
import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import type { Project } from '../../config/project.ts';
import { MachineError } from '../../core/errors.ts';
import type { Version } from '../../core/words.ts';
import { ruleFiles } from '../fuzz/search.ts';
import type { Manifest } from '../versions/manifest.ts';
import { hasSecretName, secretIn } from '../versions/secrets.ts';
import { matching, storeOf } from '../versions/store.ts';
import type { Probe } from './schema.ts';

/** Files that exist to test the project. A repair belongs elsewhere, so freezing one cannot keep a real fix from closing. */
const TEST_FILE =
  /(^|\/)(tests?|__tests__|specs?|testdata|test[-_]data|[\w-]*fixtures?_*)\/|(^|[/._-])(test|spec|fixture)s?[._-][^/]*$/i;
/** A record has to stay small enough to read, and to parse. */
const MAX_FROZEN_BYTES = 512 * 1024;

/** Turns `freeze` into `frozen`. Without `freeze`, the laws, test files and fixtures that the probe names are frozen. */
export function freeze(project: Project, probe: Probe, version: Version): Probe {
  const store = storeOf(project);
  const manifest = store.load(version);
  const { freeze: asked, ...rest } = probe;
  const astray = asked?.find((pattern) => matching(manifest, [pattern]).length === 0);
  if (astray)
    throw new MachineError('nothing-to-freeze', `The probe freezes ${astray}, which names no file of the version.`);
  const frozen = { ...probe.frozen };
  let room = MAX_FROZEN_BYTES;
  for (const path of asked ? matching(manifest, asked) : namedTestFiles(project, probe, manifest)) {
    const entry = manifest.get(path);
    if (!entry || entry.mode === '120000' || path in frozen) continue;
    if (entry.blob.size > room) {
      if (asked)
        throw new MachineError('too-large', `The probe freezes more than the limit of ${MAX_FROZEN_BYTES / 1024} KiB.`);
      continue;
    }
    const content = store.read(entry.blob);
    // A frozen file is executable only if it starts with #!.
    const losesMode = entry.mode === '100755' && !content.toString('latin1', 0, 2).startsWith('#!');
    if (!asked && (losesMode || hasSecretName(path) || secretIn(content))) continue;
    room -= content.length;
    frozen[path] =
      isUtf8(content) && !content.includes(0) ? content.toString() : { base64: content.toString('base64') };
  }
  // An empty `freeze` stays, so that running the record's probe again freezes nothing more.
  return { ...rest, ...(asked && { freeze: [] }), ...(Object.keys(frozen).length > 0 && { frozen }) };
}

function namedTestFiles(project: Project, { steps = [], files = {} }: Probe, manifest: Manifest): string[] {
  const wordsOf = (text: string): string[] => text.split(/[\s"'`;&|<>()=,:]+/);
  const inCommands = steps.flatMap((step) => {
    const command = 'run' in step ? step.run : 'serve' in step ? step.serve : '';
    return wordsOf(command).map((word) => posix.join(('cwd' in step && step.cwd) || '', word));
  });
  const inFiles = Object.values(files).flatMap((content) => (typeof content === 'string' ? wordsOf(content) : []));
  const paths = [...inCommands, ...inFiles.map((word) => word.replace(/^(\.\.?\/)+/, ''))];
  const policy = new Set(ruleFiles(project));
  return [...new Set(paths)].filter((path) => manifest.has(path) && (TEST_FILE.test(path) || policy.has(path)));
}
