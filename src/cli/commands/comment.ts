import type { Command } from 'commander';
import { positiveWholeNumber } from '../numbers.ts';
import { EXIT, respond } from '../respond.ts';

const TEXTS = {
  created: 'Commented on the pull request.',
  updated: 'Updated the comment.',
  unchanged: 'The comment is up to date.',
  none: 'The review found nothing, so there is no comment.',
  'read-only': "No comment: the token is read-only, as a fork's is. For others, give the job `pull-requests: write`.",
};

export function register(program: Command): void {
  program
    .command('comment')
    .summary('keep a review as one comment on a GitHub pull request')
    .description('Keeps a review as one comment on a GitHub pull request. It reads GITHUB_TOKEN and GITHUB_REPOSITORY.')
    .argument('<file>', 'what `review --json` printed')
    .requiredOption('--pull-request <number>', 'the pull request', positiveWholeNumber)
    .action((file: string, { pullRequest }: { pullRequest: number }, command: Command) =>
      respond(command, async (context) => {
        const { comment } = await import('../../commands/comment.ts');
        const json = await comment({ file, pullRequest, ...context });
        return { json, text: TEXTS[json.comment], exit: EXIT.good };
      }),
    );
}
