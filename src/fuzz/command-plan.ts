// Attacks on a rule with a command and example files.
import { posix } from 'node:path';
import type { Project } from '../config/project.ts';
import { exampleFiles, filesOfExample } from '../config/rule-files.ts';
import type { Json } from '../core/digest.ts';
import { probeContent, type Probe } from '../probe/schema.ts';
import { CRASH, watched, WATCHER, withFile } from './crashes.ts';
import type { CommandFinding } from './engine/job.ts';
import type { Plan } from './plan.ts';

const DEFAULT_TIMEOUT = 2;
/** Each probe carries its example. */
const MAX_EXAMPLE_BYTES = 256 * 1024;
const MAX_EXAMPLES = 20;

interface CommandRule {
  command: string;
  examples?: Json[];
  timeout?: number;
}

/** Text says why the rule cannot be attacked. */
export function commandPlan(project: Project, id: string, rule: CommandRule): Plan<CommandFinding> | string {
  if (!rule.examples?.length) return 'Its command has no examples. Add a file that it accepts, as in examples: [FILE].';
  const unmatched = rule.examples.find((pattern) => filesOfExample(project, pattern).length === 0);
  if (unmatched) return `No file matches its example ${unmatched as string}. The path starts at the repository's root.`;
  const paths = exampleFiles(project, rule);
  if (paths.length > MAX_EXAMPLES) return `It has ${paths.length} example files, and the limit is ${MAX_EXAMPLES}.`;
  const examples = paths.map((path, at) => ({
    path,
    name: `${paths.length > 1 ? `${at + 1}-` : ''}${posix.basename(path)}`,
    bytes: project.policy.read(path) ?? Buffer.alloc(0),
  }));
  const large = examples.find(({ bytes }) => bytes.length > MAX_EXAMPLE_BYTES);
  if (large) return `Its example ${large.path} is larger than the limit of ${MAX_EXAMPLE_BYTES / 1024} KiB.`;

  const accepts = (name: string): NonNullable<Probe['steps']>[number] => ({
    run: withFile(rule.command, name),
    expect: { exit: 0 },
  });
  return {
    smoke: (fails) => ({
      hypothesis: `The command of ${id} ${fails ? 'fails on its own' : 'accepts its'} examples`,
      category: 'smoke',
      rule: id,
      files: Object.fromEntries(examples.map(({ name, bytes }) => [name, probeContent(bytes)])),
      steps: examples.map(({ name }) => accepts(name)),
    }),
    job: (limits) => ({
      ...limits,
      kind: 'command',
      timeout: rule.timeout ?? DEFAULT_TIMEOUT,
      command: rule.command,
      examples: examples.map(({ name, bytes }) => ({ name, content: bytes.toString('base64') })),
    }),
    probeFor({ example, change, content, outlasts }) {
      const { path, name, bytes } = examples[example]!;
      const calm = { not: { matches: CRASH } };
      return {
        hypothesis: `${path} with ${change} ${outlasts ? 'hangs' : 'crashes'} the program`,
        category: 'invalid-input',
        rule: id,
        files: {
          [`accepted/${name}`]: probeContent(bytes),
          [name]: probeContent(Buffer.from(content, 'latin1')),
          [WATCHER.name]: WATCHER.text,
        },
        // A program that refuses everything, or is gone, does not crash either: the first step shows that it works.
        steps: [
          accepts(`accepted/${name}`),
          {
            run: watched(rule.command, name),
            ...(outlasts && { timeout: outlasts }),
            // Any refusal will do. An expectation must name some exit, and this one is SIGSEGV.
            expect: { exit: { not: 139 }, stderr: calm, stdout: calm },
          },
        ],
      };
    },
  };
}
