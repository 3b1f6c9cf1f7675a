import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { readIfPresent, statOf } from '../core/files.ts';
import { namesSecret, secretsIn } from '../core/secrets.ts';
import type { Project } from './project.ts';

/** A shorter value would be masked in text that has nothing to do with it. */
const MIN_LENGTH = 6;
const MAX_FILE_BYTES = 2 ** 20;

type Source = Pick<Project, 'root' | 'config'>;

/** The values that are secret whatever they look like: those of the config's variables, and of the files that it lends. */
export function secretsOf(project: Source): string[] {
  const { env, services, agents } = project.config;
  const holders = [
    { env },
    ...Object.values(services).filter((one) => typeof one !== 'string'),
    ...Object.values(agents),
  ];
  return [...holders.flatMap((holder) => secretValues(holder.env ?? {})), ...lentSecrets(project)];
}

/** A program that is lent a `.env` may print a value of it with nothing beside it that tells what it is. */
export function lentSecrets({ root, config }: Source): string[] {
  return config.share.flatMap((path) => {
    const stat = statOf(join(root, path));
    const text = stat?.isFile() && stat.size <= MAX_FILE_BYTES ? String(readIfPresent(join(root, path))) : '';
    const found = secretsIn(text).map(({ start, end }) => text.slice(start, end));
    return [...secretValues(parseEnv(text)), ...found.filter((value) => value.length >= MIN_LENGTH)];
  });
}

function secretValues(variables: object): string[] {
  return Object.entries(variables).flatMap(([name, value]) =>
    namesSecret(name) && String(value).length >= MIN_LENGTH ? [String(value)] : [],
  );
}
