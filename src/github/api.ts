// The comments of one pull request, through GitHub's REST API.
import { setTimeout as sleep } from 'node:timers/promises';
import { request } from '@octokit/request';
import * as z from 'zod';

export interface PullRequest {
  apiUrl: string;
  token: string;
  owner: string;
  repo: string;
  number: number;
}

export interface Comment {
  id: number;
  body: string;
}

const PAGE = 100;
const MAX_WAITS = 2;
const MAX_WAIT_SECONDS = 90;
const REQUEST_MS = 30_000;

const refusal = z.object({
  status: z.number(),
  message: z.string(),
  response: z.object({ headers: z.record(z.string(), z.unknown()) }),
});

/** How long a rate limit lasts. `undefined` for any other error. */
export function limitedFor(error: unknown): number | undefined {
  const { status, message = '', response } = refusal.safeParse(error).data ?? {};
  if (!response || (status !== 403 && status !== 429)) return undefined;
  const { 'retry-after': after, 'x-ratelimit-remaining': left, 'x-ratelimit-reset': reset } = response.headers;
  if (after !== undefined) return Number(after);
  if (left === '0') return Math.max(0, Number(reset) - Date.now() / 1000) + 1;
  return status === 429 || /rate limit/i.test(message) ? 60 : undefined;
}

export const isForbidden = (error: unknown): boolean =>
  refusal.safeParse(error).data?.status === 403 && limitedFor(error) === undefined;

async function patiently<T>(send: () => Promise<T>, signal: AbortSignal): Promise<T> {
  for (let waits = 0; ; waits++) {
    try {
      return await send();
    } catch (error) {
      const seconds = limitedFor(error) ?? Infinity;
      if (waits >= MAX_WAITS || !(seconds <= MAX_WAIT_SECONDS)) throw error;
      await sleep(seconds * 1000, undefined, { signal });
    }
  }
}

export interface Comments {
  /** The first that starts with the mark, of those that this token's owner wrote. Anyone can post the mark. */
  findOwn(mark: string): Promise<Comment | undefined>;
  create(body: string): Promise<void>;
  update(id: number, body: string): Promise<void>;
}

export function commentsOf({ apiUrl, token, owner, repo, number }: PullRequest, signal: AbortSignal): Comments {
  const call = <T>(send: (api: typeof request) => Promise<{ data: T }>): Promise<{ data: T }> =>
    patiently(() => {
      const limited = { signal: AbortSignal.any([signal, AbortSignal.timeout(REQUEST_MS)]) };
      return send(
        request.defaults({ baseUrl: apiUrl, headers: { authorization: `Bearer ${token}` }, request: limited }),
      );
    }, signal);
  const issue = { owner, repo, issue_number: number };
  return {
    async findOwn(mark) {
      // A workflow's or an app's token has no user.
      const self = await call((api) => api('GET /user')).catch((error: unknown) =>
        isForbidden(error) ? undefined : Promise.reject(error as Error),
      );
      for (let page = 1; ; page++) {
        const { data } = await call((api) =>
          api('GET /repos/{owner}/{repo}/issues/{issue_number}/comments', { ...issue, page, per_page: PAGE }),
        );
        const own = data.find(
          ({ user, body }) => body?.startsWith(mark) && (self ? user?.login === self.data.login : user?.type === 'Bot'),
        );
        if (own || data.length < PAGE) return own && { id: own.id, body: own.body ?? '' };
      }
    },
    async create(body) {
      await call((api) => api('POST /repos/{owner}/{repo}/issues/{issue_number}/comments', { ...issue, body }));
    },
    async update(id, body) {
      await call((api) =>
        api('PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}', { owner, repo, comment_id: id, body }),
      );
    },
  };
}
