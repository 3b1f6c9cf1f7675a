// Keeps one comment on a pull request up to date. It runs nothing of the project's, so it may hold a token.
import { resolve } from 'node:path';
import type { Context } from '../core/context.ts';
import { environment } from '../core/environment.ts';
import { explain, MachineError, UsageError } from '../core/errors.ts';
import { readIfPresent } from '../core/files.ts';
import { jsonObject } from '../core/json.ts';
import { commentsOf, isForbidden, limitedFor } from '../github/api.ts';
import type { ReviewReport } from '../loop/review-result.ts';
import { COMMENT_MARK, reviewComment } from '../report/review-comment.ts';

export interface CommentOptions {
  /** What `review --json` printed. */
  file: string;
  pullRequest: number;
}

export interface CommentResult {
  /** `none`: there is nothing to say. `read-only`: the token may not write, as on a fork's pull request. */
  comment: 'created' | 'updated' | 'unchanged' | 'none' | 'read-only';
}

export async function comment(options: CommentOptions & Required<Context>): Promise<CommentResult> {
  const { file, pullRequest, cwd, signal } = options;
  const stored = jsonObject(readIfPresent(resolve(cwd, file)));
  if (!Array.isArray(stored.findings) || !stored.examined || !stored.changes)
    throw new UsageError('bad-document', `${file} holds no review.`, 'Write it with `proofhouse review --json`.');
  const report = stored as unknown as ReviewReport;
  const {
    GITHUB_TOKEN: token,
    GITHUB_REPOSITORY: repository = '',
    GITHUB_API_URL: apiUrl = 'https://api.github.com',
    GITHUB_SERVER_URL: server = 'https://github.com',
    GITHUB_SHA: commit = 'HEAD',
  } = environment();
  const [owner, repo] = repository.split('/');
  if (!token || !owner || !repo)
    throw new UsageError(
      'usage',
      'There is nowhere to comment.',
      'Set GITHUB_TOKEN, and GITHUB_REPOSITORY to OWNER/NAME.',
    );
  const linkTo = (path: string, line?: number): string => {
    const encoded = encodeURIComponent(path.toWellFormed()).replaceAll('%2F', '/');
    return `${server}/${repository}/blob/${commit}/${encoded}${line ? `#L${line}` : ''}`;
  };

  const comments = commentsOf({ apiUrl, token, owner, repo, number: pullRequest }, signal);
  try {
    const earlier = await comments.findOwn(COMMENT_MARK);
    const body = reviewComment(report, earlier?.body, linkTo);
    if (body === undefined) return { comment: 'none' };
    if (body === earlier?.body) return { comment: 'unchanged' };
    await (earlier ? comments.update(earlier.id, body) : comments.create(body));
    return { comment: earlier ? 'updated' : 'created' };
  } catch (error) {
    if (isForbidden(error)) return { comment: 'read-only' };
    const fix =
      limitedFor(error) === undefined ? 'Check the token, the repository and the number.' : 'Try again later.';
    throw new MachineError('not-posted', `GitHub did not take the comment: ${explain(error)}`, fix);
  }
}
