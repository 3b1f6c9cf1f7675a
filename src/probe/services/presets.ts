// PostgreSQL and Redis, as the commands that start an empty one and the variables that lead to it.
import type { Preset } from '../../config/sections/runtime.ts';
import { shellWord } from '../../core/text.ts';
import { sandbox } from '../../sandbox/sandbox.ts';
import type { ServeStep } from '../schema.ts';

export interface Started {
  step: ServeStep;
  env: Record<string, string>;
}

const START_SECONDS = 60;

/** The first address of the config's `env` that leads to such a server on this machine. The service is made to fit it. */
function addressIn(env: Record<string, string>, scheme: RegExp): URL | undefined {
  return Object.values(env)
    .flatMap((value) => (scheme.test(value) && URL.canParse(value) ? new URL(value) : []))
    .find(({ hostname }) => hostname === 'localhost' || hostname === '127.0.0.1');
}

/** A box with no network of its own keeps off the port that the user's own server has. */
const usualPort = (port: number): number => (sandbox().name === 'bubblewrap' ? port : 20_000 + port);

function postgres(env: Record<string, string>): Started {
  const given = addressIn(env, /^postgres(ql)?(\+\w+)?:/);
  const port = given ? Number(given.port || 5432) : Number(env.PGPORT ?? usualPort(5432));
  const user = given?.username || env.PGUSER || 'postgres';
  const database = given?.pathname.slice(1) || env.PGDATABASE || 'postgres';
  const creation = `CREATE DATABASE "${database.replaceAll('"', '""')}"`;
  const serve = [
    // Debian, Red Hat and Homebrew keep the server's programs off the PATH.
    'for bin in /usr/lib/postgresql/*/bin /usr/pgsql-*/bin /opt/homebrew/opt/postgresql*/bin; do [ ! -x "$bin/initdb" ] || found=$bin; done',
    'command -v initdb >/dev/null || PATH="$PATH:$found"',
    'as=; data=$(mktemp -d) || exit',
    'if [ "$(id -u)" = 0 ]; then data=$(TMPDIR=/tmp mktemp -d); chown nobody "$data"; as="setpriv --reuid=nobody"; fi',
    'cd "$data" || exit',
    `$as initdb -D db -U ${shellWord(user)} -A trust -E UTF8 --no-locale --no-sync >/dev/null || exit`,
    ...(database === 'postgres'
      ? []
      : [`echo ${shellWord(creation)} | $as postgres --single -F -D db postgres >/dev/null`]),
    `exec $as postgres -D db -F -p ${port} -h 127.0.0.1 -k '' -c dynamic_shared_memory_type=mmap -c lc_messages=C`,
  ].join('\n');
  return {
    step: { serve, output: 'ready to accept connections', timeout: START_SECONDS, ready: { port } },
    env: {
      DATABASE_URL: `postgresql://${user}@127.0.0.1:${port}/${database}`,
      PGHOST: '127.0.0.1',
      PGPORT: String(port),
      PGUSER: user,
      PGDATABASE: database,
    },
  };
}

function redis(env: Record<string, string>): Started {
  const given = addressIn(env, /^redis:/);
  const port = given ? Number(given.port || 6379) : usualPort(6379);
  const serve = `cd "$(mktemp -d)" && exec redis-server --port ${port} --bind 127.0.0.1 --save '' --appendonly no`;
  return {
    step: { serve, output: 'Ready to accept connections', timeout: START_SECONDS, ready: { port } },
    env: { REDIS_URL: `redis://127.0.0.1:${port}` },
  };
}

export const PRESETS: Record<Preset, (env: Record<string, string>) => Started> = { postgres, redis };
