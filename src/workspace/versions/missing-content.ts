// Submodules and LFS files whose content this clone does not have.

const LFS_POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\noid sha256:([0-9a-f]{64})\n/;

export const MISSING_CONTENT_HINT =
  'Run `git submodule update --init --recursive`, or `git lfs fetch --all` and `git lfs checkout`.';

export function missingContentMessage(paths: string[]): string {
  return `This clone lacks the submodule or LFS content of ${paths.slice(0, 5).join(', ')}.`;
}

/** The hash that an LFS pointer names. */
export function lfsObjectOf(content: Buffer): string | undefined {
  return content.length < 300 ? LFS_POINTER.exec(content.toString('latin1'))?.[1] : undefined;
}
