// What a probe can see and change of the machine.
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { probeFile } from '../support/ledger.ts';
import { inside, MACHINES, prints, probe, withoutBubblewrap, withPath, writeProgram } from '../support/probe.ts';
import { CLI, makeRepo, repoAt, scratchDir, start } from '../support/repo.ts';

const APP = { 'app.sh': 'echo hello\n' };

function plant(file: string, text = 'canary') {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  return file;
}

test.each(['bubblewrap', 'bubblewrap without overlays'] as const)(
  "under %s, a fresh copy with one commit is at the project's own path",
  async (machine) => {
    const repo = MACHINES[machine](makeRepo({ ...APP, '.gitignore': '.env\n' }, `odd, "na:me" $é's\\`));
    repo.commit('A second commit');
    repo.write({ 'new.txt': 'untracked\n', '.env': 'TOKEN=canary\n' });
    const script = 'pwd; git rev-list --all --count; git status --short; ls -A; rm app.sh; echo changed > new.txt';
    const seen = [repo.root, '1', '.git', '.gitignore', 'app.sh', 'new.txt'].join('\n');
    expect(await inside(repo, script)).toBe(seen);
    expect(await inside(repo, script)).toBe(seen);
    expect([repo.read('app.sh'), repo.read('new.txt')]).toEqual([APP['app.sh'], 'untracked\n']);
  },
);

test("the home folder, other folders and the user's variables are hidden", async () => {
  const base = makeRepo({ ...APP, 'proofhouse.yaml': 'env: { MODE: test }\n' });
  const repo = repoAt(base.root, { ...base.env, API_TOKEN: 'canary' });
  const files = [plant(join(repo.env.HOME!, '.ssh/id_test')), plant(join(scratchDir(), 'notes'))];
  const seen = await inside(repo, `cat ${files.join(' ')}; env; touch ~/left && echo wrote`);
  expect(seen).not.toContain('canary');
  expect(seen).toMatch(/^MODE=test$[^]*^wrote$/m);
  expect(existsSync(join(repo.env.HOME!, 'left'))).toBe(false);
});

test.each([
  ['beside the project', (base: string) => join(base, 'home')],
  ['inside a lent toolchain', (base: string) => join(base, 'tool/state')],
  ['inside a lent dependency folder', (base: string) => join(base, 'project/node_modules/state')],
  ['inside the project', (base: string) => join(base, 'project/state')],
])("a probe neither reads the key nor writes a run's journal, with proofhouse's home %s", async (_, place) => {
  const made = makeRepo({ ...APP, '.gitignore': 'node_modules\n' });
  const [base, home] = [dirname(made.root), place(dirname(made.root))];
  const lent = plant(join(base, 'tool/lib/data'), 'lent');
  writeProgram(join(base, 'tool/bin/tool'), ':');
  const repo = withPath(repoAt(made.root, { ...made.env, PROOFHOUSE_HOME: home }), join(base, 'tool/bin'));
  const [key, journal] = [plant(join(home, 'keys/test.pem')), plant(join(home, 'runs/1/journal.jsonl'), 'first\n')];
  const seen = await inside(repo, `cat ${lent} ${key}; mkdir -p ${dirname(journal)}; echo forged >> ${journal}`);
  expect(seen).toMatch(/^lentcat: .*No such file/);
  expect(readFileSync(journal, 'utf8')).toBe('first\n');
});

test("a file that proofhouse's caller left open is not handed on", async () => {
  const repo = makeRepo(APP);
  const log = plant(join(scratchDir(), 'log'));
  const file = probeFile(repo, { steps: [prints('cat /proc/self/fd/40 && sh app.sh', 'canary')] });
  const argv = ['bash', '-c', 'exec "$@" 40<"$0"', log, process.execPath, CLI, 'probe', file, '--json'];
  const { json } = await start(argv, repo.root, repo.env).done;
  expect(json).toMatchObject({ result: 'broke', observed: expect.stringContaining('stdout: hello') });
});

test('toolchains in the home folder are lent read-only, through shims and links, without their tokens', async () => {
  const made = makeRepo(APP);
  const at = (path: string) => join(made.env.HOME!, path);
  writeProgram(at('.manager/shims/lang'), 'exec "$HOME/.manager/versions/2/bin/lang"');
  writeProgram(at('.manager/versions/2/bin/lang'), 'echo lang 2');
  plant(at('.manager/credentials.toml'));
  writeProgram(at('apps/linked/bin/linked'), 'cat "$HOME/apps/linked/lib/data"');
  plant(at('apps/linked/lib/data'), 'linked data\n');
  plant(at('.local/share/tokens'));
  mkdirSync(at('.local/bin'));
  symlinkSync('../../apps/linked/bin/linked', at('.local/bin/linked'));
  const repo = withPath(made, `${at('.manager/shims')}:${at('.local/bin')}`);
  const seen = await inside(
    repo,
    'lang; linked; node -p process.execPath; touch ~/.manager/shims/new; cat ~/.manager/cred* ~/.local/share/*',
  );
  expect(seen.split('\n').slice(0, 3)).toEqual(['lang 2', 'linked data', process.execPath]);
  expect(seen).toContain('Read-only file system');
  expect(seen).not.toContain('canary');
});

test('an active virtual environment that probes will not use is named', async () => {
  const repo = makeRepo({ ...APP, '.gitignore': 'env\n.venv\n' });
  const warningWith = async (name: string) => {
    repo.write({ [`${name}/pyvenv.cfg`]: '', [`${name}/bin/activate`]: '' });
    return (await probe(withPath(repo, repo.path(`${name}/bin`)), [prints('sh app.sh', 'hello')])).stderr;
  };
  expect(await warningWith('.venv')).toBe('');
  expect(await warningWith('env')).toMatch(/env\/bin is on your PATH, but not on a probe's/);
});

test('a link in the version opens no folder of the machine, even under the name of a shared one', async () => {
  const repo = makeRepo({ ...APP, 'proofhouse.yaml': 'share: [data]\n' });
  const secret = dirname(plant(join(repo.env.HOME!, 'private/notes')));
  for (const name of ['data', 'node_modules', 'plain']) symlinkSync(secret, repo.path(name));
  expect(await inside(repo, 'cat data/notes node_modules/notes plain/notes')).not.toContain('canary');

  // An ignored link is the user's own, and no change can carry it.
  repo.write({ '.gitignore': 'data\n' });
  expect(await inside(repo, 'cat data/notes')).toBe('canary');
});

test('a linked package is lent, unless the link is part of the version', async () => {
  const repo = makeRepo({ ...APP, '.gitignore': 'node_modules\n' });
  mkdirSync(repo.path('node_modules'));
  symlinkSync(dirname(plant(join(repo.env.HOME!, 'other/package.json'))), repo.path('node_modules/other'));
  expect(await inside(repo, 'cat node_modules/other/package.json')).toBe('canary');
  repo.git('add', '-f', 'node_modules/other');
  expect(await inside(repo, 'cat node_modules/other/package.json')).toContain('No such file');
});

test.each([
  ['is not installed', withoutBubblewrap],
  ['does not start', MACHINES.unconfined],
])('where bubblewrap %s, a probe runs unconfined on a copy, and says so', async (reason, machine) => {
  const repo = machine(makeRepo(APP));
  expect(await probe(repo, [prints('sh app.sh && echo changed > app.sh', 'hello')])).toMatchObject({
    result: 'held',
    sandbox: 'unconfined',
    stderr: expect.stringContaining(`Probes run unconfined, because bubblewrap ${reason}`),
  });
  expect(repo.read('app.sh')).toBe(APP['app.sh']);
});

test("--shell opens the probe's sandbox, with its files", async () => {
  const repo = makeRepo(APP);
  const file = probeFile(repo, { files: { input: 'planted\n' }, steps: [prints('sh app.sh', 'hello')] });
  const typed = 'pwd; cat .probe/input; sh app.sh; rm app.sh; ls -A ~; exit 5\n';
  expect(await start([process.execPath, CLI, 'probe', file, '--shell'], repo.root, repo.env, typed).done).toMatchObject(
    {
      exit: 1,
      stdout: `${repo.root}\nplanted\nhello\n`,
      stderr: expect.stringContaining('sh app.sh'),
    },
  );
  expect(repo.has('app.sh')).toBe(true);
});
