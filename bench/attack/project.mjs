// Makes the project that a user would have for one case: a library at one version, a law, and one example.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const LAWS = readFileSync(new URL('laws.mjs', import.meta.url), 'utf8');

export function install(dir, name, version) {
  mkdirSync(dir, { recursive: true });
  writeFileSync(join(dir, 'package.json'), '{ "private": true }\n');
  const quiet = ['--ignore-scripts', '--no-audit', '--no-fund', '--prefer-offline', '--loglevel=error'];
  execFileSync('npm', ['install', `${name}@${version}`, ...quiet], { cwd: dir, stdio: ['ignore', 'ignore', 2] });
}

export function writeProject(dir, { library, law, example }) {
  const files = {
    '.gitignore': 'node_modules\n',
    'lib.mjs': `import * as all from '${library}';\nexport default all.default ?? all;\n`,
    'laws.mjs': `import lib from './lib.mjs';\n${LAWS}\nexport const law = (...args) => ${law}(lib, ...args);\n`,
    'proofhouse.yaml': JSON.stringify({ rules: { law: { text: law, law: 'laws.mjs#law', examples: [example] } } }),
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(dir, name), content);
}
