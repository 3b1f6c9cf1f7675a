// One turn of an agent program that talks to a model: a new process, with proofhouse's two tools.
import { delimiter } from 'node:path';
import { explain } from '../core/errors.ts';
import { isWithin } from '../core/paths.ts';
import { MAX_SENT_BACK } from '../core/replies.ts';
import { oneLine } from '../core/text.ts';
import type { Agent, Turn, TurnResult, Usage } from '../core/turn.ts';
import { workdirOf } from '../sandbox/agent-sandbox.ts';
import { findProgram, searchPath } from '../sandbox/programs.ts';
import type { Driver, AgentSession, Watch } from './driver.ts';
import { resultOfFault, type Fault } from './fault.ts';
import { sandboxLimits } from './limits.ts';
import { removePlanted, withoutPlanted } from './planted.ts';
import { writeBrief } from './prompt.ts';
import type { AgentSettings } from './settings.ts';
import { describeExit, supervise, type Exit, type Running } from './supervise.ts';

/** Above the ten minutes that these programs allow one silent shell command. */
const IDLE_MINUTES = 15;
/** After an accepted reply: time for a last message, which brings the turn's cost. */
const AFTER_REPLY_MS = 30_000;
/** After the program says that it is done: time to exit by itself. */
const AFTER_RESULT_MS = 1000;
/** The shell's exit code for a program that is not there. */
const NOT_FOUND = 127;

interface Seen {
  accepted?: { reply: unknown };
  refusals: string[];
  finished: boolean;
  fault?: Fault;
  usage?: Usage;
}

export function modelAgent(driver: Driver, settings: AgentSettings): Agent {
  const { needs } = driver;
  const obstacle: NonNullable<Agent['obstacle']> = () =>
    needs && locate(needs.program, settings) === undefined
      ? {
          reason: `${needs.program} is not on PATH`,
          fix: `Install it with \`npm install -g ${needs.from}\`, or name another agent.`,
        }
      : undefined;
  return {
    name: settings.name,
    kind: 'model',
    obstacle,
    limits: (role) => [...sandboxLimits(settings.root), ...driver.limits(role)],
    async take(turn) {
      const missing = obstacle();
      if (missing) return { kind: 'blocked', ...missing };
      const program = needs && locate(needs.program, settings);
      const seen: Seen = { refusals: [], finished: false };
      const launch: Driver['launch'] = (session) => {
        const { argv, env } = driver.launch(session);
        return { argv: program === undefined ? argv : argv.with(0, program), env };
      };
      const idleMinutes = settings.idleMinutes ?? IDLE_MINUTES;
      const exit = await run({ ...driver, launch }, { ...settings, idleMinutes }, turn, seen);
      return { ...resultOf(seen, exit, settings.name, driver.login), usage: seen.usage };
    },
  };
}

/** A builder can write the project's `node_modules/.bin`, which `npx` puts first, so any other folder comes before it. */
function locate(program: string, { env, root }: AgentSettings): string | undefined {
  const folders = env.PATH?.split(delimiter) ?? searchPath();
  return findProgram(program, [...folders.filter((folder) => !isWithin(folder, root)), ...folders]);
}

async function run(driver: Driver, settings: AgentSettings, turn: Turn, seen: Seen): Promise<Exit> {
  if (turn.copy) await removePlanted(turn.copy.dir, turn.signal);
  const brief = turn.copy ? { ...turn.brief, diff: withoutPlanted(turn.brief.diff) } : turn.brief;
  const workdir = workdirOf(turn);
  const briefing = settings.briefing();
  const { prompt } = writeBrief({ ...turn, brief }, workdir, briefing, {
    page: 'reply-by-tool',
    fields: { inCopy: turn.copy !== undefined },
  });
  const { serveTools } = await import('./tool-server.ts');
  let running: Running;
  const tools = await serveTools(turn, briefing.attack, {
    tryAttack: (attack) => running.during(turn.tryAttack(attack)),
    submit: (reply) => takeReply(reply, turn, seen, running),
  });
  try {
    const session: AgentSession = { turn, settings, workdir, prompt, bridge: tools.bridge };
    running = supervise(turn, settings, driver.launch(session));
    const watch = watchOf(turn, seen, running);
    const talk = driver.converse(running, session, watch).catch((error: unknown) => {
      watch.finished({ message: explain(error) });
    });
    const [exit] = await Promise.all([running.exited, talk]);
    return exit;
  } finally {
    await tools.close();
  }
}

function takeReply(reply: unknown, turn: Turn, seen: Seen, running: Running): string {
  if (seen.accepted) throw new Error('Your reply was accepted already, and it stands. Your turn is over.');
  const fault = seen.refusals.length > MAX_SENT_BACK ? 'Your turn is over.' : turn.check(reply);
  if (fault === undefined) {
    seen.accepted = { reply };
    running.stop('it went on after its reply', AFTER_REPLY_MS);
    return 'Accepted. Your turn is over: change nothing more.';
  }
  if (seen.refusals.push(fault) > MAX_SENT_BACK) running.stop('its replies did not fit');
  throw new Error(`Not accepted. Correct this and call submit again:\n${fault}`);
}

function watchOf(turn: Turn, seen: Seen, running: Running): Watch {
  let doing = 'starting';
  return {
    activity(text) {
      doing = oneLine(text, 100) || doing;
      turn.onActivity(doing, seen.usage);
    },
    usage(usage) {
      seen.usage = { ...seen.usage, ...usage };
      turn.onActivity(doing, seen.usage);
      if ((usage.usd ?? 0) > (turn.maxUsd ?? Infinity)) running.stop("it spent the rest of the run's money");
    },
    finished(fault) {
      if (seen.finished) return;
      seen.finished = true;
      seen.fault = fault;
      running.stop('it did not exit after its result', AFTER_RESULT_MS);
    },
  };
}

/** An accepted reply stands, whatever the program did afterwards. Without one, no ending is a success. */
function resultOf(seen: Seen, exit: Exit, name: string, login: string): TurnResult {
  if (seen.accepted) return { kind: 'reply', reply: seen.accepted.reply };
  if (exit.code === NOT_FOUND) {
    return {
      kind: 'blocked',
      reason: `${oneLine(name, 60)} did not start: ${describeExit(exit)}`,
      fix: 'Install it, or correct the command.',
    };
  }
  if (seen.fault) return resultOfFault(seen.fault, name, login);
  const refusal = seen.refusals[MAX_SENT_BACK] ?? seen.refusals.at(-1);
  if (refusal !== undefined) return { kind: 'failed', reason: `its reply did not fit: ${oneLine(refusal, 400)}` };
  if (seen.finished || (exit.code === 0 && !exit.stopped))
    return { kind: 'failed', reason: 'it ended without calling submit, and prose is no reply' };
  return { kind: 'failed', reason: describeExit(exit) };
}
