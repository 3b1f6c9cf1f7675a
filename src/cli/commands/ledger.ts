import type { Command } from 'commander';
import type { Context } from '../../core/context.ts';
import { EXIT, respond, type Response } from '../respond.ts';

const load = async () => ({
  ...(await import('../../commands/ledger.ts')),
  ...(await import('../../report/ledger.ts')),
});
type Loaded = Awaited<ReturnType<typeof load>>;

function run(command: Command, job: (loaded: Loaded, context: Context) => Response | Promise<Response>): Promise<void> {
  return respond(command, async (context) => job(await load(), context));
}

function list(_options: object, command: Command): Promise<void> {
  return run(command, ({ listRecords, listText }, context) => {
    const json = listRecords(context);
    return {
      json,
      text: listText(json.exploits, json.problems),
      exit: json.problems.length > 0 ? EXIT.bad : EXIT.good,
    };
  });
}

export function register(program: Command): void {
  const ledger = program.command('ledger').description('list, check and annotate the records').action(list);
  ledger.command('list').description('list the records (the default)').action(list);

  ledger
    .command('show <ID>')
    .description('print a record as a probe file that can be run')
    .action((id: string, _options: object, command: Command) =>
      run(command, ({ showRecord, showText }, context) => {
        const json = showRecord({ id, ...context });
        return { json, text: showText(json), isFile: true, exit: EXIT.good };
      }),
    );

  ledger
    .command('verify')
    .description('check that records, generated tests and the changelog agree, without replaying')
    .option('--strict', 'check each record against the full schema too')
    .action((options: { strict?: boolean }, command: Command) =>
      run(command, ({ verifyRecords, verifyText }, context) => {
        const json = verifyRecords({ ...options, ...context });
        return {
          json,
          text: verifyText(json.records, json.problems),
          exit: json.verdict === 'pass' ? EXIT.good : EXIT.bad,
        };
      }),
    );

  ledger
    .command('supersede <ID...>')
    .description('retire records whose probe was wrong or whose rule changed, or replace their probe')
    .requiredOption('--reason <TEXT>', 'why')
    .option('--probe <FILE>', 'a probe that takes over on current versions')
    .action((ids: string[], options: { reason: string; probe?: string }, command: Command) =>
      run(command, async ({ supersede, NOT_YET_TRUSTED }, context) => {
        const json = await supersede({ ids, ...options, ...context });
        const how = json.probe ? ` by a probe that ${json.probe} on the working tree` : '';
        return { json, text: `${json.superseded.join(', ')} superseded${how}\n${NOT_YET_TRUSTED}`, exit: EXIT.good };
      }),
    );

  ledger
    .command('mend [ID...]')
    .description('replace the probes of the records that a refactor made lapse, and give one digest to trust')
    .option('--agent <NAME>', 'rewrites the probes (default: you do, in files that this names)')
    .option('--judge <NAME>', 'compares each with its rule (default: the agent)')
    .option('--base <REF>', 'the revision to be merged into (default: the default branch)')
    .action((ids: string[], options: { agent?: string; judge?: string; base?: string }, command: Command) =>
      run(command, async ({ mendText }, context) => {
        const { mend } = await import('../../commands/mend.ts');
        const json = await mend({ ids, ...options, ...context });
        return { json, text: mendText(json), exit: json.left.length > 0 ? EXIT.bad : EXIT.good };
      }),
    );

  ledger
    .command('accept <ID>')
    .description('let a record that is known to be open pass the gate until a date')
    .requiredOption('--reason <TEXT>', 'why')
    .requiredOption('--until <DATE>', 'the last day, as YYYY-MM-DD in UTC')
    .action((id: string, options: { reason: string; until: string }, command: Command) =>
      run(command, async ({ accept, NOT_YET_TRUSTED }, context) => {
        const json = await accept({ id, ...options, ...context });
        return { json, text: `${json.accepted} accepted until ${json.until}\n${NOT_YET_TRUSTED}`, exit: EXIT.good };
      }),
    );

  ledger
    .command('renumber')
    .description('give new ids to the records that the base does not have, where the base has taken theirs')
    .option('--base <REF>', 'the revision to be merged into (default: the default branch)')
    .action((options: { base?: string }, command: Command) =>
      run(command, ({ renumberRecords }, context) => {
        const json = renumberRecords({ ...options, ...context });
        const text = json.moved.map(({ from, to }) => `${from} is now ${to}`).join('\n');
        return { json, text: text || 'No id is taken in the base, so nothing was renumbered.', exit: EXIT.good };
      }),
    );

  ledger
    .command('repack')
    .description("rebuild the discovery versions of the records that the base does not have on the base's own history")
    .option('--base <REF>', "the revision to be merged into (default: the default branch, upstream's if there is one)")
    .action((options: { base?: string }, command: Command) =>
      run(command, async ({ repackRecords }, context) => {
        const json = await repackRecords({ ...options, ...context });
        const text = json.repacked.map((id) => `${id} is now built on the base's history`).join('\n');
        const none =
          "Each new record is built on the base's history already. In a fork, give the upstream branch as --base.";
        return { json, text: text || none, exit: EXIT.good };
      }),
    );
}
