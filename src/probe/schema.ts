// The probe format. Parsing adds no defaults, so a parsed probe is its own transcript.
import { isUtf8 } from 'node:buffer';
import * as z from 'zod';
import { CATEGORIES } from '../core/categories.ts';
import { projectPath } from '../config/sections/path.ts';
import { commandFields, port, serveSchema, shellCommand, timeout } from '../config/sections/runtime.ts';
import { isSafePath } from '../workspace/versions/manifest.ts';
import { compilePattern } from './pattern.ts';

const MAX_STEPS = 100;
export const MAX_RUNS = 1000;

const content = z.union([
  z.string(),
  z.strictObject({ base64: z.string().regex(/^[\w+/\s-]*[=\s]*$/, 'should be base64.') }),
]);

const files = z
  .record(
    z.string().refine((path) => isSafePath(path.replace(/^\.\//, '')), 'should be a relative path with no "..".'),
    content,
  )
  .refine((all) => {
    const paths = Object.keys(all);
    return !paths.some((path) => path.includes('/') && paths.some((other) => path.startsWith(`${other}/`)));
  }, 'uses one name for both a file and a folder.');

/** YAML reads `contains: 42` as a number, which can only have meant its digits. */
const text = z.union([z.string(), z.int()]);
const needle = text.refine((value) => value !== '', 'may not be empty: every text contains that.');
const pattern = z
  .string()
  .min(1)
  .refine((source) => compilePattern(source) !== undefined, 'is not a valid regular expression.');

const tests = {
  equals: text.optional().describe('The whole text, with its final newline.'),
  contains: z.union([needle, z.array(needle).min(1)]).optional(),
  matches: pattern.optional().describe('A JavaScript regular expression; ^ and $ match at each line.'),
};
const TESTS = 'equals, contains, matches or not';
const saysSomething = (value: object): boolean => Object.keys(value).some((key) => key !== 'path');
const negated = z.union([z.strictObject(tests).refine(saysSomething, 'needs equals, contains or matches.'), needle]);
const matcherFields = {
  ...tests,
  not: negated.optional().describe('None of these tests may pass. Text means contains.'),
};
const matcher = z.union([z.strictObject(matcherFields).refine(saysSomething, `needs ${TESTS}.`), z.string()]);

const fileFields = { exists: z.boolean().optional(), ...matcherFields };
const fileAt = z
  .strictObject({ path: z.string().min(1), ...fileFields })
  .refine(saysSomething, `needs exists, ${TESTS}.`);
const fileByName = z.record(
  z.string().min(1),
  z.strictObject(fileFields).refine(saysSomething, `needs exists, ${TESTS}.`),
);

const exit = z.int().min(0).max(255);

const MAX_REQUESTS = 200;

const on = z.literal('base').optional().describe("Do this step on the probe's base.");
const cost = z
  .strictObject({ atMost: z.number().positive() })
  .optional()
  .describe('How many times as long as on the base the step may take. It is repeated on both.');

const serveStep = serveSchema({ on });

const runStep = z.strictObject({
  run: shellCommand,
  on,
  stdin: content.optional(),
  ...commandFields,
  expect: z
    .strictObject({
      exit: z
        .union([exit, z.strictObject({ not: exit })])
        .optional()
        .describe('0 unless given.'),
      stdout: matcher.optional(),
      stderr: matcher.optional(),
      file: z.union([fileAt, z.array(fileAt), fileByName]).optional(),
      cost,
    })
    .optional(),
});

const request = z
  .strictObject({
    method: z
      .string()
      .regex(/^[A-Za-z]+$/, 'should be a method such as POST.')
      .optional(),
    url: z.string().min(1).optional().describe('A whole URL, or a path on the last port that was served.'),
    path: z.string().startsWith('/').optional(),
    port: port.optional(),
    headers: z.record(z.string(), text).optional(),
    body: content.optional(),
    json: z.json().optional(),
  })
  .refine(({ url, path }) => (url === undefined) !== (path === undefined), 'needs either a url or a path.');

const oneRequest = z.union([request, z.string().min(1)]);
const status = z.int().min(100).max(599);

const httpStep = z.strictObject({
  http: z.union([request, z.string().min(1), z.array(oneRequest).min(1).max(MAX_REQUESTS)]),
  times: z.int().min(1).max(MAX_REQUESTS).optional().describe('Send each request this often. All go at the same time.'),
  on,
  timeout: timeout.optional(),
  expect: z
    .strictObject({
      status: status.optional(),
      statuses: z
        .record(z.string().regex(/^[1-5]\d\d$/, 'should be a status.'), z.int().min(0))
        .refine(saysSomething, 'needs a status.')
        .optional()
        .describe('How many responses have each of these statuses.'),
      cost,
      headers: z.record(z.string(), matcher).optional(),
      body: matcher.optional(),
      json: z.json().optional().describe('Maps may have more keys than these; lists and other values must be equal.'),
    })
    .optional(),
});

const role = z.strictObject({ role: z.string().min(1), name: z.string().min(1).optional() });
const element = z.union([z.string().min(1), role, z.strictObject({ css: z.string().min(1) })]);

const browserStep = z.strictObject({
  browser: z
    .array(
      z.union([
        z.strictObject({
          open: z.string().min(1).describe('A path on the last port served, a URL, or a file of the project.'),
        }),
        z.strictObject({ click: element }),
        z.strictObject({ fill: element, with: text }),
      ]),
    )
    .refine(([first]) => first !== undefined && 'open' in first, 'should start with `open`.'),
  on,
  timeout: timeout.optional(),
  wait: timeout.optional().describe('The seconds that the page has to meet the expectations. 5 unless given.'),
  expect: z
    .strictObject({
      text: matcher.optional().describe('The text that the page shows.'),
      role: z
        .union([role, z.array(role).min(1)])
        .optional()
        .describe('An element that the page shows.'),
      consoleErrors: z.literal(0).optional(),
    })
    .refine(saysSomething, 'needs text, role or consoleErrors.')
    .optional(),
});

export const probeSchema = z
  .strictObject({
    format: z.literal(1).optional(),
    hypothesis: z.string().optional().describe('What is suspected to be wrong, in one sentence.'),
    category: z.enum(CATEGORIES).optional(),
    rule: z.union([z.string().min(1), z.strictObject({ id: z.string().min(1), text: z.string().min(1) })]).optional(),
    finding: z
      .strictObject({ severity: z.string().optional(), path: z.string().optional(), expected: z.string().optional() })
      .nullish()
      .describe('Why a break matters.'),
    files: files.optional().describe('Written to .probe/ at the root of the copy.'),
    freeze: z
      .array(projectPath)
      .optional()
      .describe('Files, folders or globs of the project that a record keeps as they are now.'),
    frozen: files.optional().describe('Written over the copy, by path from its root.'),
    frozenScripts: z
      .record(
        z.string().refine(isSafePath, 'should be a relative path with no "..".'),
        z.record(z.string(), z.string()),
      )
      .optional()
      .describe(
        'The scripts of a package.json, or the rules of a Makefile, that are put back in the copy, by its path.',
      ),
    needs: z.array(z.string().min(1)).optional().describe('Services of the config, or network.'),
    base: z.string().min(1).optional().describe('The revision for `on: base` and `cost`. A record has its commit.'),
    runs: z
      .int()
      .min(1)
      .max(MAX_RUNS)
      .optional()
      .describe('For a bug that shows only sometimes: how often to run the steps. One wrong result is then a break.'),
    steps: z
      .array(z.union([runStep, serveStep, httpStep, browserStep]))
      .max(MAX_STEPS)
      .optional(),
  })
  .check(({ value: { steps = [], finding }, issues }) => {
    const last = steps.at(-1);
    const fault = (path: PropertyKey[], message: string): number =>
      issues.push({ code: 'custom', input: steps, path, message });
    if (!last && !finding) fault(['steps'], 'should list at least one step.');
    if (last && !('expect' in last && last.expect))
      fault(['steps', steps.length - 1], 'is the last step, so it needs an `expect`.');
    if (last?.on) fault(['steps', steps.length - 1], 'is the last step, so it cannot be on the base.');
  });

export type Probe = z.output<typeof probeSchema>;
export type Content = z.output<typeof content>;
export type Matcher = z.output<typeof matcher>;
export type FileExpectation = z.output<typeof fileAt>;
export type RunStep = z.output<typeof runStep>;
export type ServeStep = z.output<typeof serveStep>;
export type BrowserStep = z.output<typeof browserStep>;
export type Element = z.output<typeof element>;
export type HttpStep = z.output<typeof httpStep>;

export function bytesOf(given: Content): Buffer {
  return typeof given === 'string' ? Buffer.from(given) : Buffer.from(given.base64, 'base64');
}

/** Text where the bytes are plain text, so that a person can read them in the probe. */
export function probeContent(bytes: Buffer): Content {
  return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : { base64: bytes.toString('base64') };
}

export const detectorSchema = z.strictObject({
  step: z.int().min(0).describe('From 1.'),
  expectation: z.string().describe('The expectation that failed.'),
  exit: z.int().nullable().describe('The exit code, or the status of a response. Null where there was none.'),
  error: z.string().describe("The error's first line, without paths, times and positions."),
});

export type Detector = z.output<typeof detectorSchema>;
