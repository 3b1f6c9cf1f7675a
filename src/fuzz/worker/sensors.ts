// What instrumented code calls. Each sensor returns the value it was given, and reads nothing that could run code.
import { types } from 'node:util';
import { MAX_STEPS, type Harvest, type ImportCall, type Site, type Trace } from './protocol.ts';
import { BUCKETS, LAW_SITES, SITES } from './sites.ts';

/** Branches, and above them as many counters for what was seen of values. */
const COUNTERS = 2 * SITES;
const MAX_TRACED = { pairs: 150, texts: 40, perSite: 6, labels: 20, length: 80, patterns: 400 };

const INHERITED = ['__proto__', 'constructor', 'prototype', 'toString'];

const counts = new Uint32Array(COUNTERS);
const touched = new Uint32Array(COUNTERS);
/** For each feature, the size of the smallest passing input that had it. */
const smallest = new Uint32Array(COUNTERS * BUCKETS);
/** For each comparison, how near its sides have come, counted down from 255. */
const nearest = new Uint8Array(SITES);
const passed = new Uint8Array(SITES);
const lefts: unknown[] = Array.from({ length: 1024 });

/** By the site of a function: its own words, and those that its module still holds back. */
const unreleased = new Map<number, Harvest[][]>();
const patterns = new Set<string>();
const entered = new Uint8Array(SITES);
const importCalls: [within: number, call: ImportCall][] = [];
const made = new Set<number>();
const unchanged = (value: unknown): unknown => value;
const focus = new Uint8Array(SITES);
const untold: Site[] = [];
let harvests: Harvest[] = [];
let touchedCount = 0;
let allowed = 0;
let fuel = MAX_STEPS;
let tracing: { trace: Trace; perSite: Map<number, number>; seen: Set<string> } | undefined;

/** Thrown at every branch once the steps are used up, so that no `catch` can keep a loop alive. */
const OUT_OF_STEPS = new Error('The call used up its steps.');

function mark(site: number, what: number): void {
  // The commonest marks of neighbouring sites are neighbours too, which keeps them in the processor's cache.
  const counter = SITES + ((site * 8 + (what < 8 ? what : Math.imul(what, 0x85ebca6b) >>> 14)) & (SITES - 1));
  if (counts[counter] !== 0) return;
  counts[counter] = 1;
  touched[touchedCount++] = counter;
}

function approach(site: number, distance: number): void {
  const nearness = 255 - Math.min(254, distance);
  if (nearness <= nearest[site]!) return;
  nearest[site] = nearness;
  mark(site, 100 + nearness);
}

const isWord = (value: unknown): value is string | number =>
  typeof value === 'string' ? value.length <= MAX_TRACED.length : Number.isFinite(value);

function tracePair(site: number, left: unknown, right: unknown, limit = MAX_TRACED.perSite): void {
  if (!tracing || !isWord(left) || !isWord(right) || left === right) return;
  const { trace, perSite, seen } = tracing;
  const used = perSite.get(site) ?? 0;
  const key = `${left}\0${right}`;
  if (used >= limit || trace.pairs.length >= MAX_TRACED.pairs || seen.has(key)) return;
  seen.add(key);
  perSite.set(site, used + 1);
  trace.pairs.push([left, right]);
}

function traceText(text: unknown): void {
  if (!tracing || typeof text !== 'string' || text === '') return;
  const { texts } = tracing.trace;
  const kept = text.slice(0, MAX_TRACED.length);
  if (texts.length < MAX_TRACED.texts && !texts.includes(kept)) texts.push(kept);
}

/** Patterns are also built at run time, where the source does not show them. */
function traceSearch(site: number, within: unknown, sought: unknown): void {
  for (const side of [within, sought]) {
    if (!types.isRegExp(side) || patterns.size >= MAX_TRACED.patterns || patterns.has(side.source)) continue;
    patterns.add(side.source);
    harvests.push({ patterns: [`/${side.source}/${side.flags}`] });
  }
  if (typeof within === 'string') {
    traceText(sought);
    tracePair(site, within, sought);
  } else if (!types.isProxy(within) && (Array.isArray(within) || types.isSet(within) || types.isMap(within))) {
    const members: unknown[] = Array.isArray(within) ? within : [...within.keys()];
    for (const member of members.slice(0, 20)) tracePair(site, sought, member, 20);
  }
}

const sizeClass = (size: number): number => (size < 4 ? size : 34 - Math.clz32(size) - 1);

export const sensors = {
  hit(site: number): void {
    if (counts[site]!++ === 0) touched[touchedCount++] = site;
    if (--fuel < 0) throw OUT_OF_STEPS;
  },

  left(site: number, value: unknown): unknown {
    lefts[site & 1023] = value;
    return value;
  },

  right(site: number, right: unknown): unknown {
    const left = lefts[site & 1023];
    if (typeof left === 'number' && typeof right === 'number') {
      const gap = left - right;
      mark(site, gap === 0 ? 0 : gap === 1 ? 1 : gap === -1 ? 2 : gap > 0 ? 3 : gap < 0 ? 4 : 5);
      if (gap > 1 || gap < -1) approach(site, 32 - Math.clz32(Math.min(2 ** 31, Math.abs(gap))));
    } else if (typeof left === 'string' && typeof right === 'string') {
      mark(site, left === right ? 0 : 1);
      if (left.length > 1 && right.length > 1 && left !== right) {
        let same = 0;
        while (same < 24 && left.charCodeAt(same) === right.charCodeAt(same)) same++;
        approach(site, 24 - same);
      }
    }
    if (tracing) tracePair(site, left, right, 12);
    return right;
  },

  /** The subject of a `switch`, and its labels as JSON. */
  among(site: number, value: unknown, labels: string): unknown {
    if (tracing && (tracing.perSite.get(site) ?? 0) < MAX_TRACED.labels) {
      for (const label of JSON.parse(labels) as unknown[]) tracePair(site, value, label, MAX_TRACED.labels);
    }
    return value;
  },

  /** A computed key. No branch shows that a lookup found something inherited. */
  key(site: number, value: unknown): unknown {
    if (typeof value !== 'string') return value;
    const inherited = value.length >= 8 ? INHERITED.indexOf(value) : -1;
    if (inherited >= 0) mark(site, inherited);
    else if (tracing) tracePair(site, value, INHERITED[tracing.trace.pairs.length % 2], 1);
    return value;
  },

  sought(site: number, value: unknown): unknown {
    if (tracing) traceSearch(site, lefts[site & 1023], value);
    return value;
  },

  /** Whether a search found anything, where, and which groups of a pattern took part. */
  result(site: number, value: unknown): unknown {
    if (typeof value === 'string') {
      const before = lefts[site & 1023];
      const growth = typeof before === 'string' ? value.length - before.length : 0;
      mark(site, value === before ? 10 : value === '' ? 11 : 16 + Math.max(-3, Math.min(6, growth)));
      if (tracing && value !== before) traceText(value);
    } else if (typeof value === 'number') mark(site, 30 + Math.min(value, 2));
    else if (Array.isArray(value)) {
      mark(site, 40 + Math.min(value.length, 4));
      for (let at = 0; at < value.length && at < 12; at++) {
        mark(site, 400 + at * 3 + (value[at] === undefined ? 0 : value[at] === '' ? 1 : 2));
        if (!('index' in value) && at >= 2) break;
      }
    } else mark(site, value ? 50 : 51);
    return value;
  },

  /** What a call in the law returned. Round trips fail on input that looks like their own output. */
  output(site: number, value: unknown): unknown {
    if (typeof value === 'string') {
      mark(site, 60 + sizeClass(value.length));
      for (let at = 0; at < value.length && at < 64; at++) {
        const code = value.charCodeAt(at);
        const isLetter = (code | 32) >= 97 && (code | 32) <= 122;
        if (!isLetter) mark(site, 500 + (code > 127 ? 128 + sizeClass(code) : code >= 48 && code <= 57 ? 48 : code));
      }
      traceText(value);
    } else mark(site, value === null ? 90 : value === undefined ? 91 : value === false ? 92 : 93);
    return value;
  },

  /** The law is about to call an import. What runs while it loads does not count. */
  calling(call: number): typeof unchanged {
    if (allowed > 0) made.add(call);
    return unchanged;
  },

  /** A module's words. They count in full only once a call has run their code, which keeps the rest of a large library out of the way. */
  words(json: string): void {
    const [outside, inside, calls, sites] = JSON.parse(json) as [
      Harvest,
      [number, Harvest][],
      typeof importCalls,
      Site[],
    ];
    for (const site of sites) untold.push(site);
    importCalls.push(...calls);
    const loaded = [outside, ...inside.flatMap(([site, harvest]) => (counts[site] ? [harvest] : []))];
    harvests.push(...loaded.map((harvest) => ({ ...harvest, isIdle: true })));
    for (const [site, harvest] of inside) unreleased.set(site, [...(unreleased.get(site) ?? []), [harvest], loaded]);
  },
};

export function beginCall(steps: number, traced = false): void {
  for (let at = 0; at < touchedCount; at++) counts[touched[at]!] = 0;
  touchedCount = 0;
  fuel = allowed = steps;
  tracing = traced ? { trace: { pairs: [], texts: [] }, perSite: new Map(), seen: new Set() } : undefined;
}

export function endCall(): { steps: number; exhausted: boolean; reached: boolean; trace?: Trace } {
  let reached = false;
  for (let at = 0; at < touchedCount; at++) {
    const site = touched[at]!;
    if (site >= SITES) continue;
    if (site >= LAW_SITES) reached = true;
    if (entered[site]) continue;
    entered[site] = 1;
    for (const held of unreleased.get(site) ?? []) harvests.push(...held.splice(0));
  }
  const call = { steps: allowed - fuel, exhausted: fuel < 0, reached, trace: tracing?.trace };
  fuel = MAX_STEPS;
  tracing = undefined;
  return call;
}

/** After a pass: the features for which this input is the first, or the smallest by a clear margin. */
export function claimFeatures(size: number): number[] | undefined {
  let claimed: number[] | undefined;
  for (let at = 0; at < touchedCount; at++) {
    const counter = touched[at]!;
    const times = counter < LAW_SITES ? 1 : counts[counter]!;
    const feature = counter * BUCKETS + (times < 3 ? times - 1 : times < 8 ? 2 : 3);
    const best = smallest[feature]!;
    if (best !== 0 && size * 1.3 + 2 >= best) continue;
    smallest[feature] = size + 1;
    if (counter < SITES) passed[counter] = 1;
    (claimed ??= []).push(feature);
  }
  return claimed;
}

/** After a failure. */
export function failedPath(): { path: number[]; suspects: number[] } {
  const path = Array.from(touched.subarray(0, touchedCount)).filter((site) => site >= LAW_SITES && site < SITES);
  return { path, suspects: path.filter((site) => !passed[site]) };
}

export function focusOn(sites: number[]): void {
  focus.fill(0);
  for (const site of sites) focus[site] = 1;
}

/** The sites in focus that the last call ran. */
export function focusedPath(): number[] {
  const path: number[] = [];
  for (let at = 0; at < touchedCount; at++) if (touched[at]! < SITES && focus[touched[at]!]) path.push(touched[at]!);
  return path;
}

export function takeSites(): Site[] {
  return untold.splice(0);
}

export function hasTarget(): boolean {
  return [...unreleased.keys()].some((site) => site >= LAW_SITES);
}

/** Those in functions that have run. The others belong to the file's other laws. */
export function importCallsSoFar(): ImportCall[] {
  return importCalls.flatMap(([within, call], at) => (entered[within] ? [{ ...call, wasMade: made.has(at) }] : []));
}

export function takeHarvests(): Harvest[] {
  const taken = harvests;
  harvests = [];
  return taken;
}
