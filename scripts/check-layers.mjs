// Imports may only point down this list. Folders on one row may not import each other.
import { cruise } from 'dependency-cruiser';

const layers = [
  ['cli'],
  ['commands'],
  ['report'],
  ['loop'],
  ['review', 'hook', 'github'],
  ['gate'],
  ['gauge', 'drill'],
  ['agents'],
  ['ledger'],
  ['code'],
  ['kernel'],
  ['evidence'],
  ['fuzz'],
  ['suite'],
  ['probe'],
  ['workspace'],
  ['ecosystems'],
  ['sandbox'],
  ['git'],
  ['config'],
  ['core'],
];
// The two targets, and the folders that the code target is an adapter over.
const targets = ['code', 'kernel', 'fuzz', 'suite', 'probe', 'workspace'];
// The loop, the ledger and the gate are written against the Target interface alone.
const blindToKind = ['loop', 'gate', 'ledger', 'agents'];

const folderOf = (file) => /^src\/([^/]+)\//.exec(file)?.[1];
const rank = (folder) => layers.findIndex((row) => row.includes(folder));

const { output } = await cruise(['src'], { tsPreCompilationDeps: true, includeOnly: '^src/' });
const faults = [];
for (const { source, dependencies } of output.modules) {
  const from = folderOf(source);
  if (from === undefined) continue;
  if (rank(from) < 0) faults.push(`${source}: src/${from} is not a layer`);
  for (const { resolved } of dependencies) {
    const to = folderOf(resolved);
    if (to === from) continue;
    if (rank(to) <= rank(from)) faults.push(`${source} imports ${resolved}, which is not below it`);
    if (blindToKind.includes(from) && targets.includes(to)) faults.push(`${source} imports a target: ${resolved}`);
  }
}
const imports = output.modules.flatMap((module) => module.dependencies).length;
if (imports === 0) faults.push('no imports were scanned');
console.log(faults.join('\n') || `Layers hold for ${imports} imports in ${output.modules.length} files.`);
process.exitCode = faults.length > 0 ? 1 : 0;
