// What a change asks the gate to believe, and the policy that follows from trusting it or not.
import { CONFIG_FILE, parseConfig, type Config } from '../config/config.ts';
import { parseSource } from '../config/document.ts';
import type { PolicySource, Project } from '../config/project.ts';
import { canonicalJson, digestOf } from '../core/digest.ts';
import { unlessMistaken } from '../core/errors.ts';
import { comparable, configIn, runSettingsOf, underPolicy, type RunSettings } from '../git/base-policy.ts';
import type { LedgerEvent } from '../ledger/event.ts';
import type { Base } from './base.ts';

/** This much of a digest is enough to trust it. It fits in a pull request's label. */
export const SHORT_DIGEST = 40;

/** An event that the base lacks, as a maintainer has to know it. */
export interface NewEvent {
  file: string;
  id: string;
  kind: LedgerEvent['event'];
  reason: string;
  until?: string;
  /** The id of the rule that a replacement probe cites. */
  probeRule?: string;
}

export interface Changes {
  /** `null` where nothing changed. */
  digest: string | null;
  files: string[];
  events: NewEvent[];
  trusted: boolean;
}

/** What counts in a file. In the config, comments and the `kernel` pointer do not. */
function substance(source: PolicySource, path: string): string | undefined {
  const content = source.read(path);
  if (path !== CONFIG_FILE || !content) return comparable(content);
  const parsed = unlessMistaken(() => parseSource(content, path));
  return parsed ? canonicalJson({ ...(parsed.value as object), kernel: undefined }) : comparable(content);
}

/** Those of `paths` that this branch changed. One that is as it was at the fork is only behind. */
function changedFiles(tree: PolicySource, base: Base, paths: Set<string>): string[] {
  return [...paths].filter((path) => {
    const ours = substance(tree, path);
    if (ours === substance(base.files, path)) return false;
    const fork = base.fork();
    return !fork || ours !== substance(fork, path);
  });
}

/** Names the content of the changed files, so that a later edit to any of them voids an approval. */
export function changesOf(
  tree: PolicySource,
  policy: string[],
  events: NewEvent[],
  trust: string | undefined,
): Changes {
  const files = [...new Set([...policy, ...events.map(({ file }) => file)])].toSorted();
  const digest = files.length > 0 ? digestOf(files.map((path) => [path, substance(tree, path) ?? null])) : null;
  return {
    digest,
    files,
    events,
    trusted: isTrusted(digest, trust),
  };
}

/** Only the start of a digest is compared, since a review puts that of its defects at the end. */
export function isTrusted(digest: string | null, trust: string | undefined): boolean {
  return (
    trust !== undefined && trust.length >= SHORT_DIGEST && digest?.startsWith(trust.slice(0, SHORT_DIGEST)) === true
  );
}

/** One digest for a change's policy and its defects. Trusting the policy may change the defects, so each has its own part. */
export function withDefects(policy: string | null, defects: string | null): string | null {
  return policy && defects ? policy.slice(0, SHORT_DIGEST) + defects.slice(SHORT_DIGEST) : (policy ?? defects);
}

type Layout = Pick<Config, 'exploits' | 'tests' | 'changelog'>;
const layoutOf = ({ exploits, tests, changelog }: Config): Layout => ({ exploits, tests, changelog });
const replayTermsOf = (config: Config): Layout & RunSettings => ({ ...layoutOf(config), ...runSettingsOf(config) });
const withLayout = (project: Project, from: Config): Project => ({
  ...project,
  config: { ...project.config, ...layoutOf(from) },
});

export interface Policies {
  /** The policy files that this branch changed. */
  changed: string[];
  /** The project as the gate judges it. Throws where that needs a config of the base's that does not load. */
  judged(trusted: boolean): Project;
}

export function policiesOf(
  project: Project,
  base: Base | undefined,
  baseHasRecords: boolean,
  policyFiles: (project: Project) => string[],
): Policies {
  const named = new Set(policyFiles(project));
  if (!base?.files.read(CONFIG_FILE)) {
    // A first config is taken as it is, but it may not hide the records that are there already, or run them otherwise.
    const defaults = replayTermsOf(parseConfig(undefined));
    const differs = baseHasRecords && digestOf(replayTermsOf(project.config)) !== digestOf(defaults);
    const judged = (trusted: boolean): Project =>
      differs && !trusted ? { ...project, config: { ...project.config, ...defaults } } : project;
    return { changed: differs ? [CONFIG_FILE] : [], judged };
  }
  // A base whose policy does not load can still be mended, by a trusted change.
  const inBase = unlessMistaken(() => policyFiles(underPolicy(project, base.files) ?? project));
  for (const path of inBase ?? []) named.add(path);
  const changed = changedFiles(project.policy, base, named);
  const judged = (trusted: boolean): Project => {
    const policy = underPolicy(project, trusted ? patched(base.files, project.policy, changed) : base.files) ?? project;
    // A branch that is only behind still has its ledger where it was at the fork.
    if (trusted || !changed.includes(CONFIG_FILE)) return withLayout(policy, project.config);
    const fork = base.fork();
    return withLayout(policy, (fork && fork !== base.files && configIn(fork)) || policy.config);
  };
  return { changed, judged };
}

/** The base's files, but for those that the change brings. */
function patched(base: PolicySource, tree: PolicySource, changed: string[]): PolicySource {
  return {
    read: (path) => (changed.includes(path) ? tree : base).read(path),
    glob: (pattern) =>
      [
        ...base.glob(pattern).filter((path) => !changed.includes(path)),
        ...tree.glob(pattern).filter((path) => changed.includes(path)),
      ].toSorted(),
  };
}
