import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { testEnv } from './repo.ts';

const setting = (name: string) => execFileSync('npm', ['config', 'get', name], { encoding: 'utf8' }).trim();

/** A test's environment, in which npm reaches this machine's registry and cache, and installs globally under `base`. */
export function npmEnv(base: string) {
  const { NODE_EXTRA_CA_CERTS } = process.env;
  return {
    ...testEnv(base),
    ...(NODE_EXTRA_CA_CERTS && { NODE_EXTRA_CA_CERTS }),
    npm_config_registry: setting('registry'),
    npm_config_cache: setting('cache'),
    npm_config_prefix: join(base, 'global'),
    npm_config_prefer_offline: 'true',
    npm_config_audit: 'false',
    npm_config_fund: 'false',
    npm_config_update_notifier: 'false',
  };
}
