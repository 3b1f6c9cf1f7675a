import * as z from 'zod';
import { example as exampleValue } from './example.ts';
import { projectPath } from './path.ts';

const text = z.string().min(1);

/** The two halves of `FILE#EXPORT`. A law with no `#` is the file's default export. */
export function splitLaw(law: string): { file: string; name: string } {
  const at = law.lastIndexOf('#');
  const [file, name] = at < 0 ? [law, 'default'] : [law.slice(0, at), law.slice(at + 1)];
  return { file: projectPath.safeParse(file).data ?? '', name };
}

const law = text.refine((value) => {
  const { file, name } = splitLaw(value);
  const isKnown = /\.[cm]?[jt]sx?$/.test(file) || (file.endsWith('.py') && value.includes('#'));
  return isKnown && /^[\p{ID_Continue}$]+$/u.test(name);
}, 'should be FILE#EXPORT, with a JavaScript, TypeScript or Python file inside the repository, such as laws.mjs#roundTrip or laws.py#round_trip.');

const rule = z
  .strictObject({
    text,
    law: law
      .optional()
      .describe('FILE#EXPORT: a JavaScript, TypeScript or Python function that throws when the rule is broken.'),
    command: text
      .optional()
      .describe('A shell command that must not crash or hang on any file. {} is the file; without it, stdin is.'),
    examples: z
      .array(exampleValue)
      .optional()
      .describe('For a law, argument lists. For a command, the paths or globs of files that it accepts.'),
    timeout: z.number().positive().max(600).optional().describe('Seconds after which one call counts as a hang.'),
  })
  .superRefine(({ law, command, examples }, context) => {
    const fault = (path: PropertyKey[], message: string): void => context.addIssue({ code: 'custom', path, message });
    if (law !== undefined && command !== undefined) fault(['command'], 'cannot stand beside a law. Make it two rules.');
    if (law === undefined && command === undefined && examples) fault(['examples'], 'needs a law or a command.');
    for (const [index, example] of (examples ?? []).entries()) {
      if (law !== undefined && !Array.isArray(example)) {
        fault(['examples', index], 'should be a list of arguments. One call with one argument is [[ARGUMENT]].');
      } else if (law === undefined && command !== undefined && !projectPath.safeParse(example).success) {
        fault(['examples', index], 'should be the path of a file inside the repository, or a glob.');
      }
    }
  });

export const rulesSection = {
  rules: z
    .record(z.string(), z.union([text, rule]))
    .default({})
    .describe('Requirements that findings can cite, by id.'),
};
