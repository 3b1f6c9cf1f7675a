// What a probe would find in its copy of the working tree, asked in that very sandbox.
import { environment } from '../core/environment.ts';
import { runCommand } from '../workspace/command.ts';
import { importFault, type OwnImport } from '../workspace/stage/imports/imports.ts';
import { ownImports } from '../workspace/stage/stage.ts';
import type { Output } from '../sandbox/session.ts';
import { codeTarget } from '../code/target.ts';
import { detectEcosystems } from '../ecosystems/ecosystems.ts';
import { splitLaw } from '../config/sections/rules.ts';
import { isPython, PYTHON_CHECK } from '../fuzz/engine/language.ts';
import { MachineError } from '../core/errors.ts';
import { clip, count, oneLine, shellWord, versionNumberIn } from '../core/text.ts';
import { runProcess } from '../sandbox/process.ts';
import type { Diagnosis } from '../report/doctor.ts';
import { CONFIG_FILE } from '../config/config.ts';
import type { Version } from '../core/types.ts';
import { runBesideServices } from '../probe/services/services.ts';
import { causeOf } from '../sandbox/describe-output.ts';
import { typedCommand } from '../suite/command-line.ts';
import { findSuites } from '../suite/find/find-suites.ts';
import { sourcesOf } from '../suite/sources.ts';
import type { Workspace } from '../workspace/workspace.ts';

const ASK_MS = 60_000;

/** Runs a command in a fresh copy. */
type Ask = (command: string) => Promise<Output>;

export async function copyChecks(workspace: Workspace, runChecks = false): Promise<Diagnosis[]> {
  const target = codeTarget(workspace);
  const version = await target.snapshot();
  const ask: Ask = async (command) => {
    const result = await runCommand(workspace, version, { command, timeoutMs: ASK_MS });
    if (result.kind === 'ran') return result;
    const fix =
      result.kind === 'build-failed'
        ? 'Correct `build` in proofhouse.yaml. It has no network, and of the ignored folders only dependencies and `share`.'
        : 'Install the dependencies in your own tree, from which probes borrow them, or correct `setup` in proofhouse.yaml.';
    throw new MachineError('no-copy', clip(result.observed, 1500), fix);
  };
  workspace.progress.status('Making a copy of the working tree');
  // Its errors come with their own fix.
  const imports = await ownImports(workspace, version);
  // No command can be run on such a version.
  if (imports.some(({ status }) => status === 'foreign')) return [await importsCheck(workspace, ask, imports)];
  await ask('true');
  const built = workspace.config.build === undefined ? '' : ', and builds';
  const checks: Diagnosis[] = [
    { name: 'copy', status: 'ok', detail: `Version ${version.slice(0, 12)} is copied${built}.` },
  ];
  const ecosystems = detectEcosystems(workspace.root);
  for (const program of new Set(ecosystems.flatMap(({ programs }) => programs)))
    checks.push(await toolCheck(workspace, ask, program));
  checks.push(await importsCheck(workspace, ask, imports), ...(await pythonLawChecks(workspace, ask)));
  checks.push(...(await serviceChecks(workspace, version)), ...checksCheck(workspace, version));

  if (runChecks) workspace.progress.status("Running the config's checks");
  const lacksService = checks.some(({ name, status }) => name.startsWith('service ') && status === 'failed');
  for (const { name, status, observed } of runChecks ? await target.guard(version) : []) {
    const fix = lacksService
      ? 'First mend the service that does not start.'
      : 'If it passes outside the sandbox, it needs the network, a variable (`env`) or a folder (`share`).';
    if (status !== 'passed') checks.push({ name: 'check', status: 'failed', detail: clip(observed, 1500), fix });
    else if (workspace.config.checks.includes(name)) checks.push({ name: 'check', status: 'ok', detail: name });
  }
  return checks;
}

/** A service of the project's own gets PostgreSQL and Redis beside it, which it may need. */
async function serviceChecks(workspace: Workspace, version: Version): Promise<Diagnosis[]> {
  const all = Object.entries(workspace.config.services);
  const checks: Diagnosis[] = [];
  for (const one of all) {
    const name = `service ${oneLine(one[0], 40)}`;
    const beside = typeof one[1] === 'string' ? [] : all.filter(([, other]) => typeof other === 'string');
    const result = await runBesideServices(workspace, version, { command: 'true', timeoutMs: ASK_MS }, [
      ...beside,
      one,
    ]);
    const detail = result.kind !== 'ran' ? result.observed : result.exit === 0 ? undefined : causeOf(result);
    const fix = 'Install what it needs, or correct it under `services` in proofhouse.yaml.';
    checks.push(detail ? { name, status: 'failed', detail, fix } : { name, status: 'ok', detail: 'It starts.' });
  }
  return checks;
}

/** With no check, a repair could break anything. A rule book has its tournaments. */
function checksCheck({ config, policy, store }: Workspace, version: Version): Diagnosis[] {
  if (config.checks.length > 0 || config.kernel !== undefined || config.tournaments.length > 0) return [];
  const [found] = findSuites(sourcesOf(store, store.load(version))).map(typedCommand);
  if (found !== undefined && !policy.read(CONFIG_FILE)) return [];
  const fix = `Name the command that runs your tests, as in \`checks: [${JSON.stringify(found ?? 'make test')}]\` in ${CONFIG_FILE}.`;
  return [
    {
      name: 'checks',
      status: 'failed',
      detail: 'There is no check, so nothing would show that a repair broke the project.',
      fix,
    },
  ];
}

async function importsCheck({ root }: Workspace, ask: Ask, imports: OwnImport[]): Promise<Diagnosis> {
  const name = 'imports';
  const fault = importFault(imports, ['foreign', 'missing']);
  if (fault) return { name, status: 'failed', detail: fault.message, fix: fault.hint ?? '' };
  const shown = new Set(imports.flatMap((one) => (one.status === 'own' ? `${one.name} from ${one.at}` : [])));
  if (shown.size > 0)
    return { name, status: 'ok', detail: `They resolve into the copy: ${oneLine([...shown].join(', '), 300)}` };
  const here = (await ask('pwd -P')).stdout.trim() === root ? "the project's own path" : 'a path of its own';
  return { name, status: 'ok', detail: `The copy is at ${here}. No package of the project is imported by name.` };
}

async function pythonLawChecks({ config }: Workspace, ask: Ask): Promise<Diagnosis[]> {
  const laws = Object.values(config.rules).filter(
    (rule) => typeof rule !== 'string' && rule.law !== undefined && isPython(splitLaw(rule.law).file),
  );
  if (laws.length === 0) return [];
  const { command, problem, fix } = PYTHON_CHECK;
  if ((await ask(command)).exit !== 0) return [{ name: 'laws', status: 'failed', detail: problem, fix }];
  return [{ name: 'laws', status: 'ok', detail: `The sandbox's python3 can run ${count(laws.length, 'Python law')}.` }];
}

/** A probe must get the program that the user gets, and not silently another. */
async function toolCheck({ root, signal }: Workspace, ask: Ask, program: string): Promise<Diagnosis> {
  const command = program === 'go' ? 'go version' : `${program} --version`;
  const inside = await ask(command);
  // The project's own programs run only in the sandbox, so where it has one there is nothing to compare it with.
  const isOwn = (await ask(`case $(command -v ${shellWord(program)}) in "$PWD"/*) ;; *) exit 1; esac`)).exit === 0;
  const argv = ['/bin/sh', '-c', command];
  const outside = isOwn ? inside : await runProcess({ argv, cwd: root, env: environment(), timeoutMs: ASK_MS, signal });
  const [probes, users] = [inside, outside].map(({ exit, stdout }) =>
    exit === 0 ? versionNumberIn(stdout.toString()) : undefined,
  );
  const failed = (detail: string, fix: string): Diagnosis => ({ name: program, status: 'failed', detail, fix });
  if (users === undefined) {
    const fix = isOwn ? 'Install the dependencies again.' : `Install ${program}, and put it on PATH.`;
    return failed(`The project needs ${program}, which does not run.`, fix);
  }
  if (probes === users) return { name: program, status: 'ok', detail: `${users}, in the sandbox too` };
  return failed(
    `You have ${users}, but probes get ${probes ?? `none: ${clip(inside.stderr.trim(), 300)}`}`,
    `Put the folder of the real ${program}, not of a wrapper around it, first on PATH.`,
  );
}
