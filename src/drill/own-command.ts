// What a gate needs in order to be proofhouse itself.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { publicKeyPem } from '../config/sections/public-key.ts';
import { writeAtomic } from '../core/files.ts';
import { ownCommandLine, packageFile } from '../core/home.ts';
import { ownPublicKey, publicKeyFile } from '../evidence/keys.ts';
import { mayLend } from '../sandbox/lent-tools.ts';

export interface OwnCommand {
  /** Holds `proofhouse`, for the end of PATH. */
  bin: string;
  /** Holds this user's public key, so that a gate trusts what it trusts outside. It never holds the private one. */
  home: string;
  readOnly: string[];
}

/** Fills an empty folder. */
export function lendOwnCommand(root: string, dir: string): OwnCommand {
  const [bin, home] = [join(dir, 'bin'), join(dir, 'home')];
  writeAtomic(join(bin, 'proofhouse'), `#!/bin/sh\nexec ${ownCommandLine()} "$@"\n`, 0o755);
  mkdirSync(home);
  const key = ownPublicKey();
  if (key !== undefined) writeAtomic(publicKeyFile(join(home, 'keys')), publicKeyPem(key));
  // Once it is installed, its dependencies lie beside it.
  const installed = /^.*?\/node_modules(?=\/)/.exec(packageFile('dist'))?.[0];
  const parts = installed ? [installed] : ['package.json', 'dist', 'node_modules', 'briefs'].map(packageFile);
  return { bin, home, readOnly: parts.filter((path) => mayLend(path, root)) };
}
