// Reviews the last commits of a local repository, each against its first parent, with no config written.
// Usage: npm run build && node bench/review.mjs REPO [N] [--seconds 10] [--suite 'go test -count=1 ./...'] [--out DIR]
//
// The work is done in a scratch clone, with copies of the repository's installed dependencies and other ignored files.
// `--suite` is run there with no sandbox, after each review, to time the tests alone.
import { execFileSync, spawnSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { availableParallelism, loadavg, tmpdir } from 'node:os';
import { basename, delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const CLI = fileURLToPath(new URL('../dist/proofhouse.js', import.meta.url));
const TEST_FILE =
  /(^|\/)(tests?|__tests__|spec|testdata|[\w-]*snapshots\w*)\/|[._](test|spec)\.|(^|\/)(test[_.]|conftest\.)/;
const DEPENDENCY_FOLDER = /(^|\/)(node_modules|\.?venv)$/;
const NOT_BORROWED = /(^|\/)(__pycache__|\.\w+_cache|\.[tn]ox|\.nyc_output|\.?coverage|\.env(\..*)?|proofhouse\.yaml)$/;
/** The files in which a Python environment names its own place, and that of the project installed in it. */
const NAMES_ITS_PLACE = /^bin\/[^/]+$|^pyvenv\.cfg$|\.(pth|egg-link)$|\/(__editable__[^/]*\.py|direct_url\.json)$/;

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { seconds: { type: 'string', default: '10' }, suite: { type: 'string' }, out: { type: 'string' } },
});
const [given, amount = '10'] = positionals;
function refuse(message) {
  console.error(message);
  process.exit(2);
}
if (!given || positionals.length > 2 || !/^[1-9]\d*$/.test(amount) || !(Number(flags.seconds) >= 0))
  refuse('Usage: node bench/review.mjs REPO [N] [--seconds S] [--suite CMD] [--out DIR]');
if (!existsSync(CLI)) refuse('There is no dist/proofhouse.js. Run `npm run build` first.');
if (spawnSync('git', ['-C', given, 'rev-parse', '--verify', 'HEAD^']).status !== 0)
  refuse(`${given} is not a git repository with two commits or more.`);

const gitIn = (cwd, ...args) =>
  execFileSync('git', ['--no-optional-locks', ...args], { cwd, encoding: 'utf8', maxBuffer: Infinity }).trimEnd();
const isBare = gitIn(given, 'rev-parse', '--is-bare-repository') === 'true';
const source = realpathSync(isBare ? given : gitIn(given, 'rev-parse', '--show-toplevel'));
const base = realpathSync(mkdtempSync(join(tmpdir(), 'proofhouse-bench-')));
process.on('exit', () => rmSync(base, { recursive: true, force: true }));
const root = join(base, 'project', basename(source));
const git = (...args) => gitIn(root, ...args);
// The caller's environment says where the toolchains and package caches are.
const env = { ...process.env, PROOFHOUSE_HOME: join(base, 'home') };

function borrowedPaths() {
  const others = (...args) =>
    gitIn(source, 'ls-files', '-z', '--others', '--directory', '--exclude-standard', ...args)
      .split('\0')
      .filter(Boolean)
      .map((path) => path.replace(/\/$/, ''));
  const paths = [...new Set([...others('--ignored'), ...others().filter((path) => DEPENDENCY_FOLDER.test(path))])];
  return paths.filter((path) => !NOT_BORROWED.test(path) && !paths.some((above) => path.startsWith(`${above}/`)));
}

/** An editable install would otherwise import the given repository's code, whichever commit is under review. */
function borrow(path) {
  const copy = join(root, path);
  cpSync(realpathSync(join(source, path)), copy, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
  if (!existsSync(join(copy, 'pyvenv.cfg'))) return;
  for (const file of readdirSync(copy, { recursive: true }).filter((name) => NAMES_ITS_PLACE.test(name))) {
    const bytes = lstatSync(join(copy, file)).isFile() && readFileSync(join(copy, file));
    if (bytes && !bytes.includes(0) && bytes.includes(source))
      writeFileSync(
        join(copy, file),
        bytes.toString().replaceAll(source, () => root),
      );
  }
}

function timed(program, args, options) {
  const started = performance.now();
  const run = spawnSync(program, args, { cwd: root, env, encoding: 'utf8', maxBuffer: Infinity, ...options });
  if (run.signal === 'SIGINT') process.exit(130);
  return { ...run, seconds: (performance.now() - started) / 1000 };
}

/** A review that printed no verdict counts as one that has none. */
function review(parent) {
  const run = timed(process.execPath, [CLI, 'review', '--base', parent, '--seconds', flags.seconds, '--json']);
  try {
    return { ...run, json: JSON.parse(run.stdout) };
  } catch {
    return { ...run, json: { error: { message: `exit ${run.status}: ${run.stderr}`, stdout: run.stdout } } };
  }
}

function suite() {
  const bins = ['.venv/bin', 'venv/bin', 'node_modules/.bin'].map((folder) => join(root, folder));
  const PATH = [...bins, env.PATH].join(delimiter);
  return timed('sh', ['-c', flags.suite], { env: { ...env, PATH }, stdio: 'ignore' });
}

const borrowed = isBare ? [] : borrowedPaths().filter((path) => existsSync(join(source, path)));
const patterns = borrowed.map((path) => `/${path.replace(/[\\*?[ ]/g, '\\$&')}`);
gitIn(base, 'clone', '-q', '--no-hardlinks', '--no-checkout', source, root);
mkdirSync(join(root, '.git/info'), { recursive: true });
writeFileSync(join(root, '.git/info/exclude'), patterns.map((pattern) => `${pattern}\n`).join(''));
if (flags.out) mkdirSync(flags.out, { recursive: true });
// Newest first, so that no review finds its base's results cached by the one before it.
const commits = git('log', '--first-parent', '-n', amount, '--format=%H %P', gitIn(source, 'rev-parse', 'HEAD'))
  .split('\n')
  .map((line) => line.split(' '))
  .filter(([, parent]) => parent);

console.log(
  `${basename(source)}, --seconds ${flags.seconds}, ${availableParallelism()} cores, load ${loadavg()[0].toFixed(1)}`,
);
console.log(`Borrowed: ${borrowed.join(', ') || 'nothing'}\n`);
console.log(`commit    verdict       defects  questions  gaps  seconds${flags.suite ? '   suite' : ''}`);
const results = commits.map(([commit, parent]) => {
  git('checkout', '-qf', '--detach', commit);
  git('clean', '-qffdx', ...patterns.flatMap((pattern) => ['-e', pattern]));
  for (const path of borrowed) if (!existsSync(join(root, path))) borrow(path);
  const editsTests = git('diff', '--name-only', '-z', parent, commit)
    .split('\0')
    .some((path) => TEST_FILE.test(path));
  const { json, seconds } = review(parent);
  const alone = flags.suite ? suite() : undefined;
  const id = commit.slice(0, 8);
  if (flags.out) writeFileSync(join(flags.out, `${basename(source)}-${id}.json`), `${JSON.stringify(json, null, 2)}\n`);
  const { verdict = 'error', findings = [], gaps = [], examined, error } = json;
  const [defects, questions] = ['defect', 'question'].map(
    (one) => findings.filter(({ level }) => level === one).length,
  );
  const suiteTime = alone && (alone.status === 0 ? alone.seconds.toFixed(1) : 'failed');
  const cells = [
    [defects, 7],
    [questions, 11],
    [gaps.length, 6],
    [seconds.toFixed(1), 9],
    ...(alone ? [[suiteTime, 8]] : []),
  ];
  const about = (error?.message ?? git('log', '-1', '--format=%s', commit)).replace(/[\p{Cc}\s]+/gu, ' ').slice(0, 60);
  console.log(
    `${id}  ${verdict.padEnd(14)}${cells.map(([cell, width]) => String(cell).padStart(width)).join('')}  ${about}`,
  );
  // A review that ran no test, as one of prose does not, would flatter the ratio.
  const isTimed = alone?.status === 0 && ['pass', 'fail'].includes(verdict) && examined?.tests?.change !== 0;
  return { id, verdict, questions, editsTests, ratio: isTimed ? seconds / alone.seconds : undefined };
});

const share = (some) => `${some.length} of ${results.length} (${Math.round((100 * some.length) / results.length)}%)`;
const fails = results.filter(({ verdict }) => verdict === 'fail').map(({ id }) => id);
console.log(`\nWith a verdict:    ${share(results.filter(({ verdict }) => verdict === 'pass' || verdict === 'fail'))}`);
console.log(`Fails:             ${[fails.length, ...fails].join(' ')}`);
console.log(
  `With no question:  ${share(results.filter(({ verdict, questions }) => verdict !== 'error' && questions === 0))}`,
);
console.log(`Most questions:    ${Math.max(...results.map(({ questions }) => questions))}`);
for (const [label, edited] of flags.suite ? Object.entries({ 'Tests edited:': true, 'No test edited:': false }) : []) {
  const ratios = results.flatMap(({ editsTests, ratio }) => (editsTests === edited && ratio ? ratio : []));
  ratios.sort((a, b) => a - b);
  const median = (ratios[Math.floor((ratios.length - 1) / 2)] + ratios[Math.floor(ratios.length / 2)]) / 2;
  const times = `${median.toFixed(1)} times the suite (median of ${ratios.length}), at most ${ratios.at(-1)?.toFixed(1)}`;
  console.log(`${label.padEnd(19)}${ratios.length > 0 ? times : 'no commit was timed'}`);
}
