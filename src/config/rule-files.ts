// The files that the config's rules name.
import type { Json } from '../core/digest.ts';
import type { Project } from './project.ts';
import { projectPath } from './sections/path.ts';
import { splitLaw } from './sections/rules.ts';

export function filesOfExample({ policy }: Project, pattern: Json): string[] {
  const path = projectPath.parse(pattern);
  return policy.read(path) ? [path] : policy.glob(path);
}

export function exampleFiles(project: Project, rule: { examples?: Json[] }): string[] {
  return [...new Set((rule.examples ?? []).flatMap((pattern) => filesOfExample(project, pattern)))];
}

/** Laws and example files, root-relative. */
export function ruleFiles(project: Project): string[] {
  return Object.values(project.config.rules).flatMap((rule) => {
    if (typeof rule === 'string') return [];
    return rule.law === undefined ? exampleFiles(project, rule) : [splitLaw(rule.law).file];
  });
}
