// An old version runs under the settings of its day: today's may name a script that it lacks, or hide its bug.
// `setup` is not among them, and never sees them, because it has the network.
import { CONFIG_FILE, parseConfig, type Config } from '../../config/config.ts';
import type { Project } from '../../config/project.ts';
import { canonicalJson } from '../../core/digest.ts';
import { explain, UsageError } from '../../core/errors.ts';
import { perProject, remember } from '../../core/memo.ts';
import { SETTINGS_NOTE, type Manifest } from './manifest.ts';
import { storeOf } from './store.ts';

export type Settings = Pick<Config, 'build' | 'env' | 'services'>;

const pick = ({ build, env, services }: Settings): Settings => ({ build, env, services });

/** Where the settings are not today's, the result is another version, which carries them. */
export function withSettings(project: Project, manifest: Manifest, settings: Settings): Manifest {
  const text = canonicalJson(pick(settings));
  if (text === canonicalJson(pick(project.config))) return manifest;
  return new Map(manifest).set(SETTINGS_NOTE, { mode: '100644', blob: storeOf(project).put(Buffer.from(text)) });
}

export function settingsOf(project: Project, manifest: Manifest): Settings {
  const note = manifest.get(SETTINGS_NOTE);
  return note ? (JSON.parse(storeOf(project).read(note.blob).toString()) as Settings) : pick(project.config);
}

/** By content: most records of a ledger share a few configs. */
const configs = perProject(() => new Map<string, { settings?: Settings; fault?: string }>());

/** What the version's own config says, or why it cannot be read. Neither, where it has none. */
export function ownSettings(project: Project, manifest: Manifest): { settings?: Settings; fault?: string } {
  const entry = manifest.get(CONFIG_FILE);
  if (!entry || entry.mode === '120000') return {};
  return remember(configs(project), entry.blob.hash, () => {
    try {
      return { settings: pick(parseConfig(storeOf(project).read(entry.blob))) };
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      return { fault: explain(error) };
    }
  });
}
