// A project's versions, with all that one command has learnt about them. Each part is worked out on first use.
import type { Config } from '../config/config.ts';
import { type PolicySource, type Project, openProject } from '../config/project.ts';
import type { Progress, Context } from '../core/context.ts';
import { recent, type Recent } from '../core/memo.ts';
import type { Version } from '../core/types.ts';
import type { Box } from '../sandbox/box.ts';
import { Pool } from './pool.ts';
import { pruneCache } from './prune.ts';
import type { WorkingDependencies } from './stage/dependencies.ts';
import type { SetUp } from './stage/setup.ts';
import type { NotReady, Ready } from './stage/stage.ts';
import type { Tree, WholeTree } from './stage/tree.ts';
import { versionAt, type CommitFiles } from './versions/commit.ts';
import type { Blob, FileEntry, Manifest } from './versions/manifest.ts';
import { saveUnder, settingsOf, type OwnSettings, type Settings } from './versions/settings.ts';
import { snapshot } from './versions/snapshot.ts';
import { openStore, type Store } from './versions/store.ts';

/** The user's tree as the last snapshot saw it. What a version can borrow from it changes with it. */
export interface WorkingTree {
  version: Version;
  manifest: Manifest;
  stages: Map<Version, Promise<Ready | NotReady>>;
  dependencies?: WorkingDependencies;
}

export class Workspace implements Project {
  readonly root: string;
  readonly cwd: string;
  readonly config: Config;
  readonly policy: PolicySource;
  readonly runFiles: ReadonlySet<string>;
  readonly progress: Progress;
  readonly signal: AbortSignal;
  readonly pool: Pool = new Pool();

  /** Unset before the first snapshot, and after proofhouse itself has changed the tree. */
  lastSnapshot?: WorkingTree;
  /** git's objects that have been checked against their names. A blob's content is in the store. */
  readonly objects: Map<string, { blob?: Blob; lfs?: string }> = new Map();
  /** The commit that `at` read a version from. It is a better base for a record than one that came after it. */
  readonly commits: Map<Version, string> = new Map();
  /** The submodules and LFS files that each version had to do without. */
  readonly missingContent: Map<Version, string[]> = new Map();
  /** By content: most records of a ledger share a few configs, and a few bases. */
  readonly configs: Map<string, OwnSettings> = new Map();
  readonly bases: Recent<CommitFiles> = recent(4);
  /** By commit: the versions that probes name as their base. */
  readonly probeBases: Map<string, Promise<Version>> = new Map();
  readonly trees: Map<Version, Promise<Tree>> = new Map();
  readonly setups: Map<string, Promise<SetUp>> = new Map();
  machineBox?: Box;
  toolchain?: Promise<Record<string, string>>;

  #store?: Store;
  #wholeTree?: WholeTree;
  readonly #done = new Set<string>();

  constructor(project: Project) {
    this.root = project.root;
    this.cwd = project.cwd;
    this.config = project.config;
    this.policy = project.policy;
    this.runFiles = project.runFiles;
    this.progress = project.progress;
    this.signal = project.signal;
  }

  get store(): Store {
    return (this.#store ??= openStore(this.root, () => this.once('prune cache', pruneCache)));
  }

  /** The tree that later ones are layered on. A layer names what it removes on a command line, which takes only UTF-8. */
  get wholeTree(): WholeTree | undefined {
    return this.#wholeTree;
  }

  set wholeTree(tree: WholeTree) {
    if ([...tree.manifest.keys()].every((path) => path.isWellFormed())) this.#wholeTree = tree;
  }

  get working(): WorkingTree {
    return (this.lastSnapshot ??= snapshot(this));
  }

  /** The version in the user's tree now. */
  snapshot(): Version {
    return (this.lastSnapshot = snapshot(this)).version;
  }

  /** The version at a git revision, under the settings of its own config. */
  at(revision: string): Promise<Version> {
    return versionAt(this, revision);
  }

  /** A version with some files replaced, or removed where the entry is `undefined`. It keeps its settings unless given others. */
  derive(version: Version, edits: Iterable<readonly [string, FileEntry | undefined]>, settings?: Settings): Version {
    const files = new Map(this.store.load(version));
    for (const [path, entry] of edits) {
      if (entry) files.set(path, entry);
      else files.delete(path);
    }
    return saveUnder(this, files, settings ?? settingsOf(this, version));
  }

  file(version: Version, path: string): Buffer | undefined {
    const entry = this.store.load(version).get(path);
    return entry && this.store.read(entry.blob);
  }

  /** Does something the first time that it is asked for under this name. */
  once(name: string, job: () => void): void {
    if (this.#done.has(name)) return;
    job();
    this.#done.add(name);
  }
}

export function openWorkspace(context: Context): Workspace {
  return new Workspace(openProject(context));
}
