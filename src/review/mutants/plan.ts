// Which mutants a change has, and in what order they are tried. The same change always has the same plan.
import type { Version } from '../../core/types.ts';
import { testFilesOf } from '../../probe/test-files.ts';
import { only } from '../../workspace/versions/manifest.ts';
import { makePatch } from '../../workspace/versions/patch.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { editsOf, isGenerated, readChange, type TextChange } from '../diff/edits.ts';
import { syntaxOf } from '../diff/syntax/languages.ts';
import { withParser } from '../diff/syntax/parser.ts';
import { unitsOf } from './find.ts';
import { OTHER_CODE, revertedHunks } from './hunks.ts';
import { languageOf } from './languages/languages.ts';
import type { Mutant, Plan, Unit } from './mutant.ts';

/** Nobody expects tests of these. */
const NOT_PRODUCT =
  /(^|\/)(\.[^/]+|[^/]+\.(config|conf|workspace|stories|bench|test-d|d)\.\w+|(setup|noxfile)\.py|(gulp|Grunt)file\.js|build\.rs)$|^(\.[^/]+|scripts?|tools|docs?|website)\/|(^|\/)(bench(es|marks?)?|examples?|demos?|playground|node_modules|_?vendor|third_party|dist)\//;
/** More than any budget has time for. */
const MAX = { files: 300, bytes: 800_000, fileBytes: 400_000 };

export interface MutatedChange {
  base: Version;
  version: Version;
  /** The changed paths that the config does not ignore. */
  paths: string[];
}

export async function planMutants(workspace: Workspace, change: MutatedChange, deadline: number): Promise<Plan> {
  const { store } = workspace;
  const [before, after] = [store.load(change.base), store.load(change.version)];
  const tests = testFilesOf(store, after);
  const isTest = (path: string): boolean => tests.mayBe(path) && !tests.isProduct(path);
  const code = change.paths.filter(
    (path) =>
      (languageOf(path) !== undefined || OTHER_CODE.test(path)) &&
      after.get(path)?.mode !== '120000' &&
      !NOT_PRODUCT.test(path) &&
      !isTest(path),
  );
  const present = code.filter((path) => after.has(path));
  let bytes = 0;
  const taken = present
    .filter((path, at) => {
      const size = after.get(path)?.blob.size ?? 0;
      return at < MAX.files && size <= MAX.fileBytes && (bytes += size) <= MAX.bytes;
    })
    // Text that is not UTF-8 could not be written back as it was.
    .filter((path) => !workspace.file(change.version, path)?.toString().includes('\uFFFD'));
  if (taken.length === 0) return { units: [], mutants: [], unread: present.length };

  // What was deleted shows which of the added lines only moved.
  const paths = [...taken, ...code.filter((path) => !after.has(path)).slice(0, MAX.files)];
  const text: TextChange = {
    diff: (await makePatch(workspace, only(before, paths), only(after, paths), 'read')).toString(),
    paths,
    files: [],
    before: (path) => workspace.file(change.base, path)?.toString(),
    after: (path) => workspace.file(change.version, path)?.toString(),
    isTest: () => false,
  };
  const { units, unread } = await read(text, new Set(taken), deadline);
  return { units, mutants: inTurns(units), unread: present.length - taken.length + unread };
}

async function read(text: TextChange, taken: Set<string>, deadline: number): Promise<Omit<Plan, 'mutants'>> {
  const edits = await editsOf(text);
  const { default: parseDiff } = await import('parse-diff');
  const others = edits.filter((edit) => taken.has(edit.path) && !languageOf(edit.path) && !isGenerated(text, edit));
  const diffs = others.length > 0 ? parseDiff(text.diff) : [];
  const reverted = others.flatMap(({ path }) => {
    const diff = diffs.find(({ to }) => to === path);
    return diff ? revertedHunks(path, text.after(path) ?? '', diff) : [];
  });
  const syntaxes = [...taken].flatMap((path) => (languageOf(path) && syntaxOf(path)) ?? []);
  return withParser(syntaxes, (parse) => {
    const change = readChange(text, edits, parse);
    const units = change.sources.flatMap((source) => {
      const language = languageOf(source.path);
      if (!language || source.fresh.size === 0) return [];
      const found =
        performance.now() < deadline && unitsOf(source, change.after(source.path) ?? '', language, deadline);
      if (!found) change.unread.add(source.path);
      return found || [];
    });
    return { units: distinct([...units, ...reverted]), unread: change.unread.size };
  });
}

/** Units of one file that share a name are numbered. */
function distinct(units: Unit[]): Unit[] {
  const seen = new Map<string, number>();
  return units.map((unit) => {
    const key = `${unit.file}\n${unit.name}`;
    const number = (seen.get(key) ?? 0) + 1;
    seen.set(key, number);
    return number > 1 ? { ...unit, name: `${unit.name} (${number})` } : unit;
  });
}

function inTurns(units: Unit[]): Mutant[] {
  const ordered = units
    .flatMap(({ mutants }) => mutants.map((mutant, turn) => ({ mutant, turn })))
    .toSorted((one, other) => one.turn - other.turn);
  return ordered.map(({ mutant }, id) => Object.assign(mutant, { id }));
}
