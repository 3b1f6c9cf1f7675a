// Whatever an earlier proofhouse stored, this one opens whole.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv from 'ajv/dist/2020.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { readCorpus } from '../../src/fuzz/corpus-store.ts';
import { probeSchema } from '../../src/probe/schema.ts';
import { parseConfig } from '../../src/config/config.ts';
import { parsePublicKey } from '../../src/config/sections/public-key.ts';
import { sha256 } from '../../src/core/digest.ts';
import { listFiles } from '../../src/core/files.ts';
import { verifyReceipt } from '../../src/evidence/verify.ts';
import { readJournal, replayJournal } from '../../src/loop/journal.ts';
import { readReply } from '../../src/loop/replies.ts';
import { loopReport } from '../../src/loop/summary.ts';
import { FIXTURES, formatOneProject } from '../support/format-1.ts';

const MADE_IN = '/tmp/format-1/project';
const bytes = (path) => readFileSync(join(FIXTURES, path));
const json = (path) => JSON.parse(String(bytes(path)));
const trusted = [{ key: parsePublicKey(String(bytes('home/keys/ed25519.pub'))) }];
const runs = readdirSync(join(FIXTURES, 'home/runs')).toSorted();
const [codeRun, tournamentRun, kernelRun] = runs;

test('the gate takes the records, versions, events, tests, changelog, kernels, tournament and vote', async () => {
  const repo = formatOneProject();
  const { digest } = (await repo.run('gate', '--shard', '99/99', '--json')).json.changes;
  const gated = (await repo.run('gate', '--full', '--trust-changes', digest, '--json')).json;
  expect(gated).toMatchObject({ verdict: 'pass', problems: [] });
  expect(gated.exploits.map(({ current }) => current).join()).toBe('closed,closed,accepted,superseded,closed,closed');
  const live = gated.exploits.filter(({ current }) => current === 'closed');
  expect(live.map(({ discovery }) => discovery)).toEqual(Array(4).fill('open'));
  expect(gated.counted.join('\n')).toMatch(/vote/i);

  const fits = new Ajv({ strict: false, validateFormats: false }).compile(json('changes/exploits/SCHEMA.json'));
  expect(gated.exploits.filter(({ id }) => !fits(json(`changes/exploits/${id}.json`)))).toEqual([]);
});

test('the measurement still counts for that version, and the drill runs', async () => {
  const repo = formatOneProject();
  expect((await repo.run('gauge', '--json')).json).toMatchObject({
    verdict: 'pass',
    gauges: [{ name: 'halving', measured: 1 }],
    rejected: [],
    stale: [],
  });
  expect((await repo.run('drill', 'drill/drill.yaml', '--json')).json).toMatchObject({ adoptedWith: [['passed']] });
});

test('the config and the reply are read with nothing lost', () => {
  const { agents, ...written } = parse(String(bytes('base/proofhouse.yaml')));
  const config = parseConfig(bytes('base/proofhouse.yaml'));
  expect(config).toMatchObject(written);
  expect(config.agents).toEqual({ mender: { ...agents.mender, env: { QUIET: '1' } } });
  const reply = bytes('base/attack.yaml');
  expect(readReply(reply, { role: 'attack' }, probeSchema)).toEqual({ is: 'attack', ...parse(String(reply)) });
});

test.each([codeRun, kernelRun])('the journal of %s gives its report again, and its receipt covers it', async (run) => {
  const { state } = replayJournal(readJournal(join(FIXTURES, 'home/runs', run)));
  expect(loopReport(state, state.halt)).toMatchObject(json(`home/runs/${run}/report.json`));
  const journal = String(bytes(`home/runs/${run}/journal.jsonl`));
  expect(verifyReceipt(bytes(`home/runs/${run}/receipt.sigstore.json`), 'loop', trusted)).toMatchObject({
    status: 'verified',
    predicate: { journal: sha256(journal.replace(/.*\n$/, '')) },
  });

  const repo = formatOneProject();
  repo.write({ [`../home/runs/${run}/journal.jsonl`]: journal.replaceAll(MADE_IN, repo.root) });
  expect((await repo.run('report', '--no-replay', '--json')).json).toMatchObject({ run, outcome: 'clean' });
});

test("a tournament's receipt verifies", () => {
  const receipt = bytes(`home/runs/${tournamentRun}/receipt.sigstore.json`);
  expect(verifyReceipt(receipt, 'tournament', trusted).status).toBe('verified');
});

test('every input of the corpus is read', () => {
  vi.stubEnv('PROOFHOUSE_HOME', join(FIXTURES, 'home'));
  onTestFinished(() => void vi.unstubAllEnvs());
  const [name] = readdirSync(join(FIXTURES, 'home/cache/corpus'));
  const { inputs } = json(`home/cache/corpus/${name}`);
  expect(inputs.length).toBeGreaterThan(0);
  expect(readCorpus({ root: MADE_IN }, 'laws.mjs#escapes')).toEqual(inputs);
});

test("they hold no private key, and nobody's own folder", () => {
  for (const path of listFiles(FIXTURES)) {
    const text = String(bytes(path));
    const signed = text.includes('dsseEnvelope') ? atob(JSON.parse(text).dsseEnvelope.payload) : '';
    expect(text + signed, path).not.toMatch(/PRIVATE KEY|["\s]\/(home|Users|root|srv|work)\//);
  }
});
