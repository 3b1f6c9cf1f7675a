// The folder of generated tests: what is in it, and writing to it.
import { lstatSync, readFileSync, rmSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { GENERATED_MARK, unlessNone } from '../config/own-files.ts';
import type { Project } from '../config/project.ts';
import { RUNNERS, type Runner } from '../config/sections/ledger.ts';
import { namesIn, readIfPresent, writeAtomic } from '../core/files.ts';
import type { Folder } from './folder.ts';
import { keepCopy } from './kept-copy.ts';
import type { ExploitRecord } from './record.ts';
import { detectRunner, whyNotCollected } from './runner.ts';
import { testSubstance } from './test-substance.ts';
import { EDITIONS, testName, testText, type TestPlace } from './test-text.ts';

export interface TestFile {
  id: string;
  /** Root-relative. */
  path: string;
  /** `undefined` where proofhouse did not write it: the file is the user's. */
  generated?: { runner: Runner; text: string };
}

export interface TestFolder {
  project: Project;
  ledger: Folder;
  /** Root-relative. */
  name: string;
  place: TestPlace;
  files: TestFile[];
}

/** `out` stands in for the config's folder. `undefined` where tests are turned off. */
export function readTests(
  project: Project,
  ledger: Folder,
  out = unlessNone(project.config.tests),
): TestFolder | undefined {
  if (out === undefined) return undefined;
  const dir = resolve(project.root, out);
  const name = relative(project.root, dir) || '.';
  const names = namesIn(dir);
  const files = names.flatMap((file): TestFile[] => {
    const id = `EXP-${/\d{3,}/.exec(file)?.[0]}`;
    const runners = RUNNERS.filter((runner) => testName(id, runner) === file);
    if (runners.length === 0) return [];
    const text = lstatSync(join(dir, file)).isFile() ? String(readIfPresent(join(dir, file))) : '';
    const runner = runners.find((one) => one === 'vitest' && /from ["']vitest["']/.test(text)) ?? runners[0];
    const generated = runner && text.slice(0, 400).includes(GENERATED_MARK) ? { runner, text } : undefined;
    return [{ id, path: join(name, file), generated }];
  });
  const goFile = names.find((file) => file.endsWith('.go') && !/^exp_\d+_test\.go$/.test(file));
  const goPackage =
    goFile && /^package (\w+?)(?:_test)?\b/m.exec(readIfPresent(join(dir, goFile))?.toString() ?? '')?.[1];
  const root = relative(dir, project.root) || '.';
  return {
    project,
    ledger,
    name,
    files,
    place: { root, exploits: ledger.name, goPackage: `${goPackage ?? 'regression'}_test` },
  };
}

/** The config's runner, else that of the tests so far, else the one that the project uses. */
export function runnerOf({ project, files }: TestFolder): Runner {
  return project.config.runner ?? files.find((file) => file.generated)?.generated?.runner ?? detectRunner(project.root);
}

export function isIntact(tests: TestFolder, { generated }: TestFile, record: ExploitRecord): boolean {
  if (!generated) return false;
  const { runner, text } = generated;
  const substance = testSubstance(text, runner);
  return EDITIONS.some(
    (edition) => substance === testSubstance(testText(record, runner, tests.place, edition), runner),
  );
}

/** What to tell a user whose own file has the name that this record's test needs. */
export function testObstacle(tests: TestFolder, id: string, runner: Runner): string | undefined {
  const path = join(tests.name, testName(id, runner));
  if (!tests.files.some((file) => file.path === path && !file.generated)) return undefined;
  return `${path} was not written by proofhouse, so it is left alone and ${id} has no test. Move it, then run "proofhouse generate-tests".`;
}

/** Paths follow the folders and line ends the checkout, so neither is an edit. */
const wording = (text: string): string => text.replace(/"[^"\n]*\/EXP-\d+\.json"|"[./]+"|\r/g, '');

/** For a generated test that is about to be replaced or removed. Even a comment may be somebody's work. */
function keepEdits({ project, ledger, place }: TestFolder, { id, path, generated }: TestFile): void {
  const record = ledger.entries.find((entry) => entry.record.id === id)?.record;
  if (!generated || (record && wording(generated.text) === wording(testText(record, generated.runner, place)))) return;
  keepCopy(project, path, readFileSync(join(project.root, path)), 'differs from the test that proofhouse writes');
}

export function removeTest(tests: TestFolder, file: TestFile): void {
  keepEdits(tests, file);
  rmSync(join(tests.project.root, file.path));
}

/** Writes each record's test in place of any earlier one, and gives the paths. An intact test keeps its formatting. */
export function writeTests(tests: TestFolder, records: ExploitRecord[], runner: Runner): string[] {
  const { root, progress } = tests.project;
  const paths = records.flatMap((record) => {
    const obstacle = testObstacle(tests, record.id, runner);
    if (obstacle) {
      progress.warn(obstacle);
      return [];
    }
    const path = join(tests.name, testName(record.id, runner));
    const earlier = tests.files.filter((file) => file.id === record.id && file.generated);
    const replaced = earlier.find((file) => file.path === path);
    if (replaced?.generated?.runner !== runner || !isIntact(tests, replaced, record)) {
      if (replaced) keepEdits(tests, replaced);
      writeAtomic(join(root, path), testText(record, runner, tests.place));
    }
    for (const file of earlier) if (file !== replaced) removeTest(tests, file);
    return [path];
  });
  const missed = paths[0] && whyNotCollected(root, runner, paths[0]);
  if (missed) {
    progress.warn(
      `The project's tests would not collect ${paths[0]}: ${missed}. Have them run it, or set "tests" (a folder, or none) or "runner" in proofhouse.yaml. The gate does not depend on it.`,
    );
  }
  return paths;
}
