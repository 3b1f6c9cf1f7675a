// Every state that was seen, in the order of discovery, with a hash table over them.
import { freemem } from 'node:os';

const MARK = 1 << 31;
/** Offsets stay within 31 bits. */
const MAX_ARRAY = 2 ** 31 - 1;

const GROWTH = 16;
/** Most states that come again do so soon. A table of the recent ones, which fits a processor's cache, drops those. */
const RECENT_SHIFT = 17;

export class OutOfMemory extends Error {}

function mix(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x9e3779b1);
  return Math.imul(product ^ (product >>> 15), 0x85ebca6b);
}

/** Most of what is free, which leaves room for the rest of the program. */
function spareBytes(): number {
  const allowed = process.constrainedMemory() || Infinity;
  return 0.7 * Math.min(freemem(), allowed - process.memoryUsage.rss());
}

/**
 * A slot is two words. A state of two words is kept in its slot, so a lookup touches one cache line. A wider one, or
 * any in an `indexed` table, leaves its hash and its offset there, and is compared in full: no two are taken for one.
 */
export class States {
  /** Each entry is a state and then the offset of its parent. */
  entries: Int32Array;
  /** Where the entries end. */
  end = 0;
  /** In an `indexed` table: the offset of each state of the last batch, new or not. */
  offsets = new Int32Array(0);
  private readonly width: number;
  private readonly inline: boolean;
  private readonly maxBytes: number;
  private slots = new Int32Array(2 << 10);
  /** A hash's top bits choose its slot. */
  private shift = 22;
  private hashes = new Int32Array(0);
  private items = new Int32Array(0);
  /** Slots like the others, each for the last state that came to it. */
  private readonly recent = new Int32Array(2 << (32 - RECENT_SHIFT));
  /** Kept so that the loads in `prefetch` are not optimised away. */
  touched = 0;

  constructor(width: number, megabytes?: number, indexed = false) {
    this.width = width;
    this.inline = width === 2 && !indexed;
    this.maxBytes = Math.min(spareBytes(), (megabytes ?? Infinity) * 2 ** 20);
    this.entries = new Int32Array((width + 1) << 8);
  }

  get count(): number {
    return this.end / (this.width + 1);
  }

  /** Adds those of the entries in `batch`, up to `end`, whose states are new. It may overwrite `batch`. */
  addAll(batch: Int32Array, end: number): void {
    const size = (end / (this.width + 1)) | 0;
    this.makeRoom(size);
    if (this.inline) this.addInline(batch, size);
    else this.addIndexed(batch, size);
  }

  private addInline(batch: Int32Array, size: number): void {
    const { slots, hashes, shift, entries, recent } = this;
    const last = slots.length - 1;
    // This loop has no branch to mispredict.
    let kept = 0;
    for (let at = 0; at < 3 * size; at += 3) {
      const first = batch[at]! | MARK;
      const second = batch[at + 1]!;
      const hash = mix(mix(0, batch[at]!), second);
      const place = (hash >>> RECENT_SHIFT) << 1;
      const differs = (recent[place]! ^ first) | (recent[place + 1]! ^ second);
      recent[place] = batch[3 * kept] = first;
      recent[place + 1] = batch[3 * kept + 1] = second;
      batch[3 * kept + 2] = batch[at + 2]!;
      hashes[kept] = hash;
      kept += (differs | -differs) >>> 31;
    }
    this.prefetch(kept);
    let filled = this.end;
    for (let item = 0, at = 0; item < kept; item++, at += 3) {
      const first = batch[at]!;
      const second = batch[at + 1]!;
      let slot = (hashes[item]! >>> shift) << 1;
      while (slots[slot] !== 0 && (slots[slot] !== first || slots[slot + 1] !== second)) slot = (slot + 2) & last;
      if (slots[slot] !== 0) continue;
      slots[slot] = first;
      entries[filled++] = first & ~MARK;
      entries[filled++] = slots[slot + 1] = second;
      entries[filled++] = batch[at + 2]!;
    }
    this.end = filled;
  }

  private addIndexed(batch: Int32Array, size: number): void {
    const { width, slots, hashes, items, offsets, shift, entries, recent } = this;
    const last = slots.length - 1;
    let kept = 0;
    for (let item = 0, at = 0; item < size; item++, at += width + 1) {
      let hash = 0;
      for (let word = 0; word < width; word++) hash = mix(hash, batch[at + word]!);
      hash |= 1;
      const place = (hash >>> RECENT_SHIFT) << 1;
      offsets[item] = recent[place + 1]!;
      if (recent[place] === hash && sameState(entries, recent[place + 1]!, batch, at, width)) continue;
      hashes[kept] = hash;
      items[kept++] = item;
    }
    this.prefetch(kept);
    let filled = this.end;
    for (let next = 0; next < kept; next++) {
      const hash = hashes[next]!;
      const item = items[next]!;
      const at = item * (width + 1);
      let slot = (hash >>> shift) << 1;
      while (slots[slot] !== 0 && !(slots[slot] === hash && sameState(entries, slots[slot + 1]!, batch, at, width)))
        slot = (slot + 2) & last;
      if (slots[slot] === 0) {
        slots[slot] = hash;
        slots[slot + 1] = filled;
        for (let word = 0; word <= width; word++) entries[filled++] = batch[at + word]!;
      }
      const place = (hash >>> RECENT_SHIFT) << 1;
      recent[place] = hash;
      recent[place + 1] = offsets[item] = slots[slot + 1]!;
    }
    this.end = filled;
  }

  /** These loads do not depend on each other, so their cache misses overlap. */
  private prefetch(size: number): void {
    const { slots, hashes, shift } = this;
    let touched = 0;
    for (let item = 0; item < size; item++) touched ^= slots[(hashes[item]! >>> shift) << 1]!;
    this.touched = touched;
  }

  private makeRoom(more: number): void {
    if (more > this.hashes.length) {
      this.hashes = new Int32Array(2 * more);
      this.items = new Int32Array(2 * more);
      this.offsets = new Int32Array(2 * more);
    }
    const needed = this.end + more * (this.width + 1);
    if (4 * (needed + this.slots.length) > this.maxBytes) throw new OutOfMemory();
    if (needed > this.entries.length) {
      // Pages that are never written cost nothing, and each copy costs time.
      const entries = this.allocate(
        Math.max(needed, Math.min(GROWTH * needed, Math.ceil(this.maxBytes / 4), MAX_ARRAY)),
        this.end,
      );
      entries.set(this.entries.subarray(0, this.end));
      this.entries = entries;
    }
    while (this.count + more > 0.3 * this.slots.length) this.rehash();
  }

  private rehash(): void {
    const old = this.slots;
    const slots = this.allocate(2 * old.length);
    const shift = this.shift - 1;
    const last = slots.length - 1;
    for (let from = 0; from < old.length; from += 2) {
      const first = old[from]!;
      if (first === 0) continue;
      const hash = this.inline ? mix(mix(0, first & ~MARK), old[from + 1]!) : first;
      let slot = (hash >>> shift) << 1;
      while (slots[slot] !== 0) slot = (slot + 2) & last;
      slots[slot] = first;
      slots[slot + 1] = old[from + 1]!;
    }
    this.slots = slots;
    this.shift = shift;
  }

  private allocate(length: number, written = length): Int32Array<ArrayBuffer> {
    const bytes = 4 * (written + this.end + this.slots.length);
    if (length > MAX_ARRAY || bytes > this.maxBytes) throw new OutOfMemory();
    try {
      return new Int32Array(length);
    } catch (error) {
      throw error instanceof RangeError ? new OutOfMemory() : error;
    }
  }
}

export function sameState(a: Int32Array, atA: number, b: Int32Array, atB: number, width: number): boolean {
  for (let word = 0; word < width; word++) if (a[atA + word] !== b[atB + word]) return false;
  return true;
}
