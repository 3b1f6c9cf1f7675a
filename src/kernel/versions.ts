// The versions that a target has seen. A loop keeps them in its folder, so that they outlive the process.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { environment } from '../core/environment.ts';
import { MachineError, UsageError } from '../core/errors.ts';
import { readIfPresent, writeAtomic } from '../core/files.ts';
import type { PackedVersion } from '../core/target.ts';
import type { Version } from '../core/types.ts';
import { runProcess } from '../sandbox/process.ts';
import { editionOf, type Edition } from './files.ts';

export const packedSchema = z.strictObject({
  digest: z.string().regex(/^[0-9a-f]{64}$/),
  file: z.string().describe("The kernel's text, in the ledger's versions folder."),
  version: z.string().describe('What the kernel calls this version.'),
});

export class Versions {
  readonly #dir: string | undefined;
  readonly #seen = new Map<Version, Edition>();

  constructor(stateDir: string | undefined) {
    this.#dir = stateDir && join(stateDir, 'kernels');
  }

  keep(edition: Edition): Version {
    if (!this.#seen.has(edition.version)) this.#seen.set(edition.version, edition);
    const file = this.#dir && join(this.#dir, edition.version);
    if (file && !existsSync(file)) writeAtomic(file, edition.content);
    return edition.version;
  }

  get(version: Version): Edition {
    const stored = this.#seen.has(version) || !this.#dir ? undefined : readIfPresent(join(this.#dir, version));
    if (stored) this.keep(editionOf(stored, 'the kernel'));
    const edition = this.#seen.get(version);
    if (!edition)
      throw new MachineError('lost-version', `The kernel's version ${version} is gone.`, 'Start a new run.');
    return edition;
  }

  pack(digest: Version): { packed: PackedVersion; files: Record<string, Uint8Array> } {
    const edition = this.get(digest);
    const file = `${digest}.yaml`;
    return { packed: { digest, file, version: edition.load().version }, files: { [file]: edition.content } };
  }

  restore({ digest }: PackedVersion, read: (name: string) => Uint8Array | undefined): Version {
    const name = `versions/${digest}.yaml`;
    const content = read(`${digest}.yaml`);
    if (!content) throw new UsageError('missing-version', `The ledger lacks ${name}.`, 'Restore it from git.');
    const edition = editionOf(content, name);
    if (edition.version !== digest)
      throw new UsageError(
        'version-mismatch',
        `${name} does not give its digest: it was edited.`,
        'Restore it from git.',
      );
    return this.keep(edition);
  }

  /** A unified diff. Only a loop asks for one, and so both versions are in its folder. */
  async diff(from: Version, to: Version, paths: [string, string]): Promise<string> {
    const argv = ['git', 'diff', '--no-index', '--no-ext-diff', '--no-textconv', '--no-color', '--text', from, to];
    const text = (await runProcess({ argv, cwd: this.#dir, env: { PATH: environment().PATH } })).stdout.toString();
    const [a, b] = [`a/${paths[0]}`, `b/${paths[1]}`];
    return `diff --git ${a} ${b}\n--- ${a}\n+++ ${b}\n${text.slice(text.search(/^@@/m))}`;
  }
}
