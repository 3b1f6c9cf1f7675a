// A step in the machine's Chromium. Its program is loaded only here, and only inside the box.
import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { sha256 } from '../../core/digest.ts';
import { MachineError } from '../../core/errors.ts';
import { oneLine, shellWord } from '../../core/text.ts';
import { describeText } from '../../sandbox/describe-output.ts';
import type { Box } from '../../sandbox/box.ts';
import { mayLend } from '../../sandbox/lent-tools.ts';
import { findProgram, isProgram } from '../../sandbox/programs.ts';
import { shelf, writeCached } from '../../workspace/versions/shelves.ts';
import { pageChecks } from '../expect.ts';
import type { BrowserStep } from '../schema.ts';
import type { BrowserJob, Visit } from './probe-browser.entry.ts';
import { judge, portOf, type Scene, type StepResult } from './scene.ts';

const SECONDS = { step: 60, wait: 5 };
const NAMES = ['chromium', 'google-chrome', 'google-chrome-stable', 'chromium-browser'];
const ON_MAC = ['Chromium', 'Google Chrome'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);

function chromium(): string {
  const found = NAMES.map((name) => findProgram(name)).find(Boolean) ?? ON_MAC.find(isProgram);
  if (found) return found;
  throw new MachineError(
    'no-command',
    'A browser step needs Chromium or Chrome.',
    'Install it, as with `sudo apt-get install chromium`.',
  );
}

const playwright = (): string => createRequire(import.meta.url).resolve('playwright-core');

export function withBrowser(box: Box): Box {
  const folders = [realpathSync(chromium()), playwright()].map((file) => dirname(file));
  // Where proofhouse is a dependency of the project, the version's own node_modules may not hold it.
  const wanted = folders.filter((dir, at) => at === 1 || mayLend(dir, box.root));
  return { ...box, readOnly: [...box.readOnly, ...wanted] };
}

export async function browse(scene: Scene, step: BrowserStep): Promise<StepResult> {
  const { session, isOnBase } = scene;
  const seconds = step.timeout ?? SECONDS.step;
  const job: BrowserJob = {
    step,
    port: portOf(scene),
    waitMs: (step.wait ?? SECONDS.wait) * 1000,
    chromium: chromium(),
    playwright: playwright(),
  };
  const command = `NODE_OPTIONS= exec ${shellWord(process.execPath)} "$PROOFHOUSE_TOOLS/probe-browser.js"`;
  const output = await session.run({ command, stdin: JSON.stringify(job), isOnBase }, seconds * 1000);
  const label = `browser: ${step.browser.map((action) => oneLine(JSON.stringify(action))).join(', ')}`;
  const silent = { label, exit: null, stdout: '', stderr: '' };
  if (output.stopped) return { ...silent, ...judge([], output, seconds, !step.expect), observed: 'it ran out of time' };
  if (output.exit !== 0)
    throw new MachineError('cannot-start', `The browser did not run. ${oneLine(output.stderr, 600)}`);
  const visit = JSON.parse(output.stdout) as Visit;
  const { text, errors, stuck } = visit;
  // A page on which an action cannot be done may be wrong, but so may the probe's word for the button.
  const judged = stuck
    ? { expected: [stuck.action], failed: stuck.action, cause: 'precondition' as const, hint: stuck.why }
    : judge(pageChecks(step, visit), output, seconds, !step.expect);
  const logged = errors.join('\n');
  const picture = judged.failed !== undefined && visit.screenshot && Buffer.from(visit.screenshot, 'base64');
  const screenshot = picture ? shelf('notes', `screenshot-${sha256(picture)}.png`) : undefined;
  if (picture && screenshot) writeCached(screenshot, picture);
  const observed = [describeText('text', text), ...(logged ? [describeText('console errors', logged)] : [])].join('\n');
  return { label, ...judged, observed, exit: 0, stdout: text, stderr: logged, screenshot };
}
