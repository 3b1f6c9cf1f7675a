// Run by `proofhouse doctor` in a copy. Prints where each workspace that another one depends on is imported from.
const { execFileSync } = require('node:child_process');
const { lstatSync, readFileSync, readlinkSync, realpathSync } = require('node:fs');
const path = require('node:path');

const root = realpathSync('.');
const listed = execFileSync('git', ['ls-files', '-z', ':(glob)**/package.json'], { encoding: 'utf8' });
const packages = listed.split('\0').flatMap((file) => {
  try {
    return [{ ...JSON.parse(readFileSync(file, 'utf8')), dir: path.dirname(file) }];
  } catch {
    return [];
  }
});

/** Where Node would look from `dir`. A link that leads nowhere is still told. */
function place(dir, name) {
  const link = path.join(root, dir, 'node_modules', name);
  if (!lstatSync(link, { throwIfNoEntry: false })) return dir === '.' ? '' : place(path.dirname(dir), name);
  try {
    const real = realpathSync(link);
    return path.relative(root, real).startsWith('..') ? real : path.relative(root, real) || '.';
  } catch {
    return path.resolve(path.dirname(link), readlinkSync(link));
  }
}

const isWorkspace = packages.some(({ dir, workspaces }) => dir === '.' && workspaces);
const lines = new Set();
for (const { dir, dependencies, devDependencies } of packages) {
  for (const [name, range] of Object.entries({ ...dependencies, ...devDependencies })) {
    const own = packages.find((other) => other.name === name && other.dir !== '.');
    const at = own && place(dir, name);
    // A fixture may share a dependency's name, and a package may depend on a published sibling.
    const meansOwn = /^(workspace|link):/.test(range) || (isWorkspace && own && (range === '*' || String(range).endsWith(own.version)));
    if (own && (meansOwn || at === own.dir)) lines.add(`${name}\t${at}`);
  }
}
for (const line of lines) console.log(line);
