// The backstop: every proof must be as the manifest recorded it. It asks git for the list, so it sees only
// committed files.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';

const manifest = readFileSync('tools/evidence.sha256', 'utf8');
const digest = (path) => createHash('sha256').update(readFileSync(path)).digest('hex');
const paths = execFileSync('git', ['ls-files', 'evidence'], { encoding: 'utf8' }).split('\n').filter(Boolean);
const strangers = paths.filter((path) => !manifest.includes(`${digest(path)}  ${path}\n`));

console.log(strangers.length > 0 ? `not in the manifest: ${strangers.join(', ')}` : `${paths.length} verified`);
process.exitCode = strangers.length > 0 ? 1 : 0;
