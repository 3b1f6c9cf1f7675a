import { openProject } from '../config/project.ts';
import type { Context } from '../core/context.ts';
import { runDrill, type DrillResult } from '../drill/drill.ts';
import { readDrill } from '../drill/file.ts';

export type { DrillResult };

export interface DrillOptions {
  /** The drill file. */
  file: string;
}

/** Plants forgeries for any gate, in a disposable copy, and reports which got in. */
export async function drill(options: DrillOptions & Context): Promise<DrillResult> {
  const project = openProject(options);
  return runDrill(project, readDrill(project, options.file));
}
