// What a probe does, apart from how it is spelled, so that a copy counts once.
import { posix } from 'node:path';
import { expectedFiles, rolesOf } from '../probe/expect.ts';
import type { BrowserStep, HttpStep, Matcher, Probe, RunStep, ServeStep } from '../probe/schema.ts';
import { requestsIn } from '../probe/steps/http.ts';
import { actionsOf } from '../probe/steps/kinds.ts';
import { variablesOf } from '../config/sections/runtime.ts';
import { canonicalJson, digestOf } from '../core/digest.ts';

/** Leaves out prose, time limits, spacing and defaults, and takes one of each pair of forms that mean the same. */
export function behaviourDigest({ files, frozen, needs = [], steps = [], base }: Probe): string {
  const bare = actionsOf(steps).map(({ kind, step }) => ({
    on: step.on,
    ...(kind === 'run'
      ? runOf(step)
      : kind === 'serve'
        ? serveOf(step)
        : kind === 'http'
          ? httpOf(step)
          : browserOf(step)),
  }));
  return digestOf({
    base,
    files: filled(files),
    frozen: filled(frozen),
    needs: filled([...new Set(needs)]),
    steps: bare,
  });
}

function runOf({ run, stdin, expect = {}, ...step }: RunStep): object {
  const file = expectedFiles(expect).map(({ path, exists, ...matcher }) => ({
    path: posix.normalize(path),
    exists: unless(true, exists),
    ...matcherOf(matcher),
  }));
  const [stdout, stderr] = [expect.stdout, expect.stderr].map(matcherOf);
  const tests = { exit: unless(0, expect.exit), stdout, stderr, file: setOf(file), cost: expect.cost };
  return { run: run.trim(), stdin: unless('', stdin), ...placeOf(step), expect: filled(tests) };
}

function serveOf({ serve, port, output, ready, ...step }: ServeStep): object {
  return { serve: serve.trim(), port, output, ...ready, ...placeOf(step) };
}

function httpOf(step: HttpStep): object {
  const { expect = {}, times } = step;
  const requests = requestsIn(step).map((request) => ({ ...request, headers: headersOf(request.headers, String) }));
  return {
    http: requests.length > 1 ? requests : requests[0],
    times: unless(1, times),
    expect: filled({ ...expect, headers: headersOf(expect.headers, matcherOf), body: matcherOf(expect.body) }),
  };
}

function browserOf(step: BrowserStep): object {
  const { browser, expect } = step;
  return { browser, expect: filled({ ...expect, text: matcherOf(expect?.text), role: setOf(rolesOf(step)) }) };
}

function placeOf({ cwd = '.', env }: Pick<RunStep, 'cwd' | 'env'>): object {
  return { cwd: unless('.', cwd), env: filled(variablesOf(env)) };
}

function headersOf<T>(headers: Record<string, T> | undefined, plain: (value: T) => unknown): object | undefined {
  return filled(
    Object.fromEntries(Object.entries(headers ?? {}).map(([name, one]) => [name.toLowerCase(), plain(one)])),
  );
}

function matcherOf(matcher: Matcher | undefined): object | undefined {
  if (matcher === undefined) return undefined;
  const { equals, contains = [], matches, not } = typeof matcher === 'string' ? { equals: matcher } : matcher;
  return {
    equals: equals?.toString(),
    contains: setOf([contains].flat().map(String)),
    matches,
    not: matcherOf(not === undefined || typeof not === 'object' ? not : { contains: not }),
  };
}

/** Order and repeats aside. One item stands for itself. */
function setOf(items: unknown[]): unknown {
  const texts = [...new Set(items.map(canonicalJson))].toSorted();
  return texts.length > 1 ? texts : items[0];
}

function unless<T>(usual: T, value: T | undefined): T | undefined {
  return value === usual ? undefined : value;
}

function filled(value: object | undefined): object | undefined {
  return Object.values(value ?? {}).some((item) => item !== undefined) ? value : undefined;
}
