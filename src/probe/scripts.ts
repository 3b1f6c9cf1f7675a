// Package scripts and make targets. A record keeps those that run its tests, and not the whole file, which honest repairs change.
import { posix } from 'node:path';
import * as z from 'zod';
import { jsonObject } from '../core/json.ts';
import type { Version } from '../core/types.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { putBackInMakefile } from './makefile.ts';
import { probeContent, type Probe } from './schema.ts';

const scriptsSchema = z.object({ scripts: z.record(z.string(), z.string()) });

export function packageScripts(content: Buffer | undefined): Map<string, string> {
  return new Map(Object.entries(scriptsSchema.safeParse(jsonObject(content)).data?.scripts ?? {}));
}

function putBackInPackage(content: Buffer, kept: Record<string, string>): Buffer {
  const [now, whole] = [packageScripts(content), jsonObject(content)];
  // One that cannot be read stays so: that is the version's failure.
  if (Object.keys(whole).length === 0 || Object.entries(kept).every(([name, text]) => now.get(name) === text))
    return content;
  return Buffer.from(JSON.stringify({ ...whole, scripts: { ...Object.fromEntries(now), ...kept } }, null, 2));
}

/** The version's files in which a frozen script has changed, each with the record's put back. */
function withScriptsPutBack(workspace: Workspace, probe: Probe, version: Version): NonNullable<Probe['frozen']> {
  return Object.fromEntries(
    Object.entries(probe.frozenScripts ?? {}).flatMap(([path, kept]) => {
      const content = workspace.file(version, path);
      if (!content) return [];
      const isPackage = posix.basename(path) === 'package.json';
      const restored = isPackage ? putBackInPackage(content, kept) : putBackInMakefile(content, kept);
      return restored.equals(content) ? [] : [[path, probeContent(restored)]];
    }),
  );
}

/** The probe as it runs on this version. It is not a transcript to keep. */
export function fitted(workspace: Workspace, probe: Probe, version: Version): Probe {
  if (!probe.frozenScripts) return probe;
  return { ...probe, frozen: { ...withScriptsPutBack(workspace, probe, version), ...probe.frozen } };
}
