// Single ignored files under `share`.
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lendByCopy } from '../../src/sandbox/agent-sandbox-copy.ts';
import { runCommand } from '../../src/workspace/command.ts';
import { inside, MACHINES } from '../support/probe.ts';
import { makeRepo, repoAt, scratchDir } from '../support/repo.ts';
import { open } from '../support/versions.ts';

const FILE = 'src/pkg/_version.py';
const project = (config = {}, files = {}) =>
  makeRepo({
    '.gitignore': '_version.py\nbuilt\n*.local\n',
    'proofhouse.yaml': JSON.stringify({ share: [FILE], ...config }),
    'src/pkg/main.py': '',
    ...files,
  });
const printed = async (workspace, version, command) =>
  ((await runCommand(workspace, version, { command, timeoutMs: 60_000 })) as any).stdout;

test.each(Object.keys(MACHINES))(
  '%s: a shared file is lent, and what is written to it is thrown away',
  async (name) => {
    const repo = MACHINES[name](project());
    repo.write({ [FILE]: 'one', 'src/pkg/other.local': '' });
    expect(await inside(repo, `ls src/pkg | sort; cat ${FILE}; echo changed > ${FILE}`)).toBe(
      '_version.py\nmain.py\none',
    );
    expect(repo.read(FILE)).toBe('one');
  },
);

test('a build gets it, and is made again when it changes', async () => {
  const repo = project({ build: `cp ${FILE} built` });
  const { project: workspace } = open(repo);
  for (const text of ['one', 'two']) {
    repo.write({ [FILE]: text });
    expect(await printed(workspace, workspace.snapshot(), 'cat built')).toBe(text);
  }
});

test('a version that has the file keeps its own, and a thin layer on that version gets the shared one', async () => {
  const repo = project({}, Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`many/${at}`, ''])));
  repo.write({ [FILE]: 'tracked' });
  repo.git('add', '-f', FILE);
  const old = repo.commit();
  repo.git('rm', '-qr', 'src');
  repo.write({ [FILE]: 'generated' });
  const { project: workspace } = open(repo);
  expect(await printed(workspace, await workspace.at(old), 'cat src/pkg/*')).toBe('tracked');
  expect(await printed(workspace, workspace.snapshot(), `ls src/pkg; cat ${FILE}`)).toBe('_version.py\ngenerated');
});

test("an agent's copy gets it", async () => {
  const repo = project();
  repo.write({ [FILE]: 'one' });
  const [target, dir] = [open(repo), scratchDir()];
  lendByCopy(repo.root, { dir, lent: await target.copy(await target.snapshot(), dir) });
  expect(readFileSync(join(dir, FILE), 'utf8')).toBe('one');
});

test('a link is followed inside the project, but not out of it or into its repository', async () => {
  const outside = repoAt(scratchDir(), {});
  outside.write({ private: 'outside' });
  const repo = project({ share: ['in.local', 'out.local', 'git.local', 'dir.local/private'] });
  repo.write({ 'real.local': 'inside' });
  const links = { in: 'real.local', out: outside.path('private'), git: '.git/HEAD', dir: outside.root };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, repo.path(`${name}.local`));
  const { project: workspace } = open(repo);
  expect(await printed(workspace, workspace.snapshot(), 'ls -d *.local; cat in.local')).toBe('in.local\ninside');
});
