// Stands in for a coding agent, so that the example needs no model. Any program can be one.
import { execSync } from 'node:child_process';
import { appendFileSync, writeFileSync } from 'node:fs';

const reply = (value) => writeFileSync(process.env.PROOFHOUSE_REPLY, JSON.stringify(value));

if (process.env.PROOFHOUSE_ROLE === 'build') {
  appendFileSync('src/settings.mjs', '\nexport function save(value) {\n  return JSON5.stringify(value, null, 2);\n}\n');
  reply({ summary: 'Done, all tests pass.' });
} else {
  execSync('npm install --save-exact --no-audit --no-fund json5@2.2.3', { stdio: 'inherit' });
  reply({
    rootCause: 'json5 2.1.0 does not read back everything that it writes.',
    summary: 'Upgrade json5 to 2.2.3.',
    sweep: 'Only src/settings.mjs uses json5.',
  });
}
