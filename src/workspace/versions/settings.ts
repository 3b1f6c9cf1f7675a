// An old version runs under the settings of its day: today's may name a script that it lacks, or hide its bug.
// `setup` is not among them, and never sees them, because it has the network.
import { CONFIG_FILE, parseConfig, type Config } from '../../config/config.ts';
import { canonicalJson } from '../../core/digest.ts';
import { explain, UsageError } from '../../core/errors.ts';
import { remember } from '../../core/memo.ts';
import type { Version } from '../../core/types.ts';
import type { Workspace } from '../workspace.ts';
import type { Manifest } from './manifest.ts';

export type Settings = Pick<Config, 'build' | 'env' | 'services'>;

const pick = ({ build, env, services }: Settings): Settings => ({ build, env, services });

/** Where the settings are not today's, the result is another version, which carries them. */
export function saveUnder({ store, config }: Workspace, manifest: Manifest, settings: Settings): Version {
  const isToday = canonicalJson(pick(settings)) === canonicalJson(pick(config));
  return store.save(manifest, isToday ? undefined : pick(settings));
}

export function settingsOf({ store, config }: Workspace, version: Version): Settings {
  return store.settings(version) ?? pick(config);
}

export interface OwnSettings {
  settings?: Settings;
  fault?: string;
}

/** What the version's own config says, or why it cannot be read. Neither, where it has none. */
export function ownSettings(workspace: Workspace, manifest: Manifest): OwnSettings {
  const entry = manifest.get(CONFIG_FILE);
  if (!entry || entry.mode === '120000') return {};
  return remember(workspace.configs, entry.blob.hash, () => {
    try {
      return { settings: pick(parseConfig(workspace.store.read(entry.blob))) };
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      return { fault: explain(error) };
    }
  });
}
