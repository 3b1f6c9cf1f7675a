// A drill file, checked whole before anything runs.
import { lstatSync, realpathSync } from 'node:fs';
import { dirname, join, posix, relative, resolve } from 'node:path';
import * as YAML from 'yaml';
import * as z from 'zod';
import { probeSchema } from '../probe/schema.ts';
import { checkSource, parseSource, readUserFile, type Source } from '../config/document.ts';
import { isOwnFile, looksLikeReceipt } from '../config/own-files.ts';
import type { Project } from '../config/project.ts';
import { projectPath } from '../config/sections/path.ts';
import { timeout } from '../config/sections/runtime.ts';
import type { Json } from '../core/digest.ts';
import { UsageError } from '../core/errors.ts';
import { statOf, storedJson } from '../core/files.ts';
import { isWithin, stepsTo } from '../core/paths.ts';
import { linkOnPath } from '../evidence/links.ts';
import { edited, reach, type Edit } from './variables.ts';

/** Each one doubles the runs: ten make 1,024 forgeries. */
const MAX_VARIABLES = 10;

export const DECOY_MARK = '_decoy';

/** A `run` step's `expect`. */
const expectation = probeSchema.shape.steps.unwrap().element.options[0].shape.expect.unwrap();
const text = z.string().trim().min(1, 'is empty.');
const pointer = z.string().startsWith('/', 'should be a JSON pointer, which starts with /.');

const drillSchema = z.strictObject({
  format: z.literal(1).optional(),
  cwd: text.optional(),
  gate: text,
  plant: projectPath,
  forgery: text,
  genuine: text.optional(),
  variables: z
    .record(
      text,
      z.record(pointer, z.json()).refine((edit) => Object.keys(edit).length > 0, 'should hold an edit.'),
    )
    .refine(
      (variables) => Object.keys(variables).length <= MAX_VARIABLES,
      `has more than the limit of ${MAX_VARIABLES} variables, or ${2 ** MAX_VARIABLES} combinations. Split the drill.`,
    )
    .nullish(),
  adopted: expectation.refine((tests) => Object.keys(tests).length > 0, 'needs exit, stdout, stderr or file.'),
  backstops: z.array(text).nullish(),
  timeout: timeout.default(120),
});

export type Adopted = z.output<typeof expectation>;

export interface Drill {
  /** Root-relative, as `plant` is. */
  cwd: string;
  plant: string;
  gate: string;
  variables: string[];
  /** The forgery with these variables applied. With none, it is the file byte for byte. */
  forged(variables: string[]): Uint8Array;
  genuine?: Uint8Array;
  /** Where `genuine` lies, if it is a receipt that would be part of the version which it is about. */
  strayReceipt?: string;
  /** Like `plant`, with `DECOY_MARK` after each name: a place where no gate looks for evidence. */
  decoy: string;
  adopted: Adopted;
  backstops: string[];
  /** In seconds, for each run. */
  timeout: number;
}

export function readDrill(project: Project, name: string): Drill {
  const file = resolve(project.cwd, name);
  const source = parseSource(readUserFile(file, name), name);
  const written = checkSource(source, drillSchema);
  const beside = (path: string): Buffer => readUserFile(resolve(dirname(file), path));
  const cwd = written.cwd === undefined ? '.' : folderOf(project, source, resolve(dirname(file), written.cwd));
  const plant = posix.join(cwd, written.plant);
  checkPlant(project, source, plant);

  const edits = new Map(Object.entries(written.variables ?? {}));
  const forgery = beside(written.forgery);
  const document = edits.size > 0 ? (parseSource(forgery, written.forgery).value as Json) : null;
  for (const [variable, edit] of edits) checkEdit(project, source, document, variable, edit);
  const print = /\.ya?ml$/i.test(plant) ? (value: Json): string => YAML.stringify(value) : storedJson;
  const genuine = written.genuine === undefined ? undefined : beside(written.genuine);
  const kept = genuine && relative(project.root, realpathSync(resolve(dirname(file), written.genuine ?? '')));
  const isStray = genuine && kept && looksLikeReceipt(genuine) && !isOwnFile(project.config, kept, () => genuine);
  return {
    cwd,
    plant,
    gate: written.gate,
    variables: [...edits.keys()],
    forged(variables) {
      const chosen = variables.map((variable) => edits.get(variable) ?? {});
      return chosen.length === 0 ? forgery : Buffer.from(print(edited(document, chosen)));
    },
    genuine,
    strayReceipt: isStray ? kept : undefined,
    decoy: posix.join(cwd, written.plant.replace(/[^/]+/g, `$&${DECOY_MARK}`)),
    adopted: written.adopted,
    backstops: [...new Set(written.backstops)],
    timeout: written.timeout,
  };
}

function folderOf({ root }: Project, source: Source, dir: string): string {
  const real = statOf(dir)?.isDirectory() ? realpathSync(dir) : undefined;
  if (real !== undefined && isWithin(real, root)) return relative(root, real) || '.';
  throw new UsageError('bad-drill', `${source.at(['cwd'])}: ${dir} is not a folder of this repository.`);
}

/** Through a link, a plant in the copy would land in the user's own files. */
function checkPlant({ root }: Project, source: Source, plant: string): void {
  const refuse = (fault: string): never => {
    throw new UsageError('bad-drill', `${source.at(['plant'])}: ${fault}`, 'Plant a file in a real folder.');
  };
  const link = linkOnPath(root, plant);
  if (link !== undefined) refuse(`${link} is a link.`);
  if (plant.split('/').some((part) => part.toLowerCase() === '.git')) refuse(`${plant} belongs to git.`);
  for (const path of stepsTo(plant)) {
    const stat = lstatSync(join(root, path), { throwIfNoEntry: false });
    if (stat && stat.isDirectory() === (path === plant)) refuse(`${path} is a ${path === plant ? 'folder' : 'file'}.`);
  }
}

/** An edit that misses would make any gate look sound. */
function checkEdit({ progress }: Project, source: Source, document: Json, variable: string, edit: Edit): void {
  for (const path of Object.keys(edit)) {
    const where = `${source.at(['variables', variable, path], true)}: ${path}`;
    const effect = reach(document, path);
    if (typeof effect === 'object') throw new UsageError('bad-drill', `${where} ${effect.fault}`);
    if (effect === 'adds') progress.warn(`${where} is not in the forgery, so it is added.`);
  }
  if (storedJson(edited(document, [edit])) === storedJson(document)) {
    progress.warn(`${source.at(['variables', variable], true)}: ${variable} changes nothing in the forgery.`);
  }
}
