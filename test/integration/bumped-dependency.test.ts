// A commit bumps a dependency of a project with no config, so its base needs another install. Each registry is the test's own.
import { execFile, execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { runCommand } from '../../src/workspace/command.ts';
import { makeRepo, repoAt, scratchDir, type Repo } from '../support/repo.ts';
import { open } from '../support/versions.ts';

async function serve(listener: RequestListener) {
  const server = createServer(listener);
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${(server.address() as any).port}`;
}

function zip(file: string, files: Record<string, string>) {
  const script =
    'import json,sys,zipfile\nwith zipfile.ZipFile(sys.argv[1],"w") as z: [z.writestr(*f) for f in json.load(sys.stdin).items()]';
  execFileSync('/usr/bin/python3', ['-c', script, file], { input: JSON.stringify(files) });
}

const withEnv = (repo: Repo, env: object) => repoAt(repo.root, { ...repo.env, ...env });
const sh = (repo: Repo, command: string) =>
  promisify(execFile)('sh', ['-ec', command], { cwd: repo.root, env: repo.env });

async function printed(repo: Repo, revision: string, command: string) {
  const { project } = open(repo);
  const result = await runCommand(project, await project.at(revision), { command, timeoutMs: 120_000 });
  return result.kind === 'ran' ? result.stdout + result.stderr : `${result.kind}: ${result.observed}`;
}

test("Python: the base gets its own release, and the tools of the user's environment", async () => {
  const wheels = scratchDir();
  for (const release of ['dep-1', 'dep-2', 'runner-1']) {
    const [name, version] = release.split('-');
    zip(join(wheels, `${release}-py3-none-any.whl`), {
      [`${name}.py`]: `print("${release}")`,
      [`${release}.dist-info/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n`,
      [`${release}.dist-info/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
      [`${release}.dist-info/RECORD`]: '',
    });
  }
  const made = makeRepo({ '.gitignore': '.venv', 'requirements.txt': 'dep==1' });
  const repo = withEnv(made, { PIP_FIND_LINKS: wheels, PIP_NO_INDEX: '1' });
  repo.write({ 'requirements.txt': 'dep==2' });
  repo.commit();
  await sh(repo, '/usr/bin/python3 -m venv .venv; .venv/bin/pip install -q -r requirements.txt runner');
  const command = 'python3 -c "import dep, runner"';
  expect(await printed(repo, 'HEAD', command)).toBe('dep-2\nrunner-1\n');
  expect(await printed(repo, 'HEAD~1', command)).toBe('dep-1\nrunner-1\n');
});

test("Go: only what the machine's cache lacks is fetched, wherever that cache is", async () => {
  const files = repoAt(scratchDir(), {});
  const module = 'module example.com/dep\n';
  for (const version of ['v1.0.0', 'v1.1.0']) {
    files.write({ [`${version}.mod`]: module, [`${version}.info`]: JSON.stringify({ Version: version }) });
    const at = `example.com/dep@${version}`;
    zip(files.path(`${version}.zip`), { [`${at}/go.mod`]: module, [`${at}/dep.go`]: 'package dep\n' });
  }
  let requests = 0;
  const proxy = await serve((request, response) => {
    const file = files.path(request.url!.split('/').at(-1)!);
    requests++;
    response.writeHead(existsSync(file) ? 200 : 404).end(existsSync(file) ? readFileSync(file) : '');
  });
  const made = makeRepo({ 'app.go': 'package app\nimport _ "example.com/dep"\n' });
  const repo = withEnv(made, { GOPROXY: proxy, GOSUMDB: 'off', GOFLAGS: '-modcacherw', GOPATH: scratchDir() });
  onTestFinished(() => void execFileSync('chmod', ['-R', 'u+w', repo.home]));
  for (const version of ['v1.0.0', 'v1.1.0']) {
    repo.write({ 'go.mod': `module app\ngo 1.20\nrequire example.com/dep ${version}\n` });
    await sh(repo, 'go clean -modcache; go mod tidy');
    repo.commit();
  }
  requests = 0;
  const command = 'go list -f {{.Module.Version}} example.com/dep';
  expect([await printed(repo, 'HEAD', command), requests]).toEqual(['v1.1.0\n', 0]);
  expect(await printed(repo, 'HEAD~1', command)).toBe('v1.0.0\n');
});

test('npm: with a registry that does not answer, the change runs and the base says why it cannot', async () => {
  const manifest = (dep: string) => ({ 'package.json': JSON.stringify({ dependencies: { dep } }) });
  const registry = await serve((request) => request.socket.destroy());
  const repo = withEnv(makeRepo({ '.gitignore': 'node_modules', ...manifest('1.0.0') }), {
    npm_config_registry: registry,
  });
  repo.write({ ...manifest('2.0.0'), 'node_modules/dep/package.json': '{"version": "2.0.0"}' });
  repo.commit();
  expect(await printed(repo, 'HEAD', 'ls node_modules')).toBe('dep\n');
  expect(await printed(repo, 'HEAD~1', 'true')).toMatch(/^unavailable: setup failed.*ECONNRESET.*reach its registry/s);
});
