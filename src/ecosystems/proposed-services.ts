// The services that a project's compose file or example environment shows it to need.
import { parseEnv } from 'node:util';
import * as YAML from 'yaml';
import type { Preset } from '../config/sections/runtime.ts';
import { namesIn } from '../core/files.ts';
import { isMap } from '../core/json.ts';
import { findProgram } from '../sandbox/programs.ts';
import type { Folder } from './language.ts';

export interface ProposedServices {
  services: Record<string, Preset>;
  /** The project's own names for their addresses. No password is kept, since the services ask for none. */
  env: Record<string, string>;
  /** Those that it needs, and that this machine lacks. */
  missing: Preset[];
}

const COMPOSE_FILES = ['compose', 'docker-compose'].flatMap((name) => [`${name}.yaml`, `${name}.yml`]);
const ENV_FILES = ['.env.example', '.env.sample', '.env.template', '.env.dist', 'example.env'];

const KNOWN = [
  {
    preset: 'postgres',
    image: /(^|\/)(postgres(ql)?|postgis|pgvector)(:|@|$)/,
    scheme: /^postgres(ql)?(\+\w+)?:/,
    isInstalled: () =>
      findProgram('initdb') !== undefined ||
      namesIn('/usr/lib/postgresql').some((release) => findProgram('initdb', [`/usr/lib/postgresql/${release}/bin`])),
  },
  {
    preset: 'redis',
    image: /(^|\/)(redis|valkey)(:|@|$)/,
    scheme: /^redis:/,
    isInstalled: () => findProgram('redis-server') !== undefined,
  },
] as const;

export function proposedServices({ text }: Folder): ProposedServices {
  const images = COMPOSE_FILES.flatMap((file) => {
    const document = YAML.parseDocument(text(file), { merge: true });
    const parsed: unknown = document.errors.length === 0 && document.toJS({ maxAliasCount: -1 });
    const services = isMap(parsed) && isMap(parsed.services) ? Object.values(parsed.services) : [];
    return services.flatMap((service) => (isMap(service) && typeof service.image === 'string' ? service.image : []));
  });
  const variables = ENV_FILES.flatMap((file) => Object.entries(parseEnv(text(file)) as Record<string, string>));
  const proposed: ProposedServices = { services: {}, env: {}, missing: [] };
  for (const { preset, image, scheme, isInstalled } of KNOWN) {
    const named = variables.filter(([name, value]) => /^[A-Za-z_]\w*$/.test(name) && scheme.test(value));
    if (named.length === 0 && !images.some((one) => image.test(one))) continue;
    if (!isInstalled()) {
      proposed.missing.push(preset);
      continue;
    }
    proposed.services[preset] = preset;
    const addresses = named.flatMap(([name, value]) => (URL.canParse(value) ? { name, url: new URL(value) } : []));
    // There is one server with one database, so every name gets the first address.
    const { username = '', port = '', pathname = '' } = addresses[0]?.url ?? {};
    const place = `${username && preset === 'postgres' ? `${username}@` : ''}127.0.0.1${port && `:${port}`}${pathname}`;
    for (const { name, url } of addresses) proposed.env[name] = `${url.protocol}//${place}`;
  }
  return proposed;
}
