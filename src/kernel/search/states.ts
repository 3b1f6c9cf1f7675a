// Every state that was seen, in the order of discovery, with a hash table over them.
import { freemem } from 'node:os';

const MARK = 1 << 31;
/** Offsets stay within 31 bits. */
const MAX_ARRAY = 2 ** 31 - 1;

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
 * A slot is two words. A state of two words is kept in its slot, so a lookup touches one cache line. A wider one
 * leaves its hash and its offset there, and is compared in full: no two states are ever taken for one.
 */
export class States {
  /** Each entry is a state and then the offset of its parent. */
  entries: Int32Array;
  /** Where the entries end. */
  end = 0;
  private readonly width: number;
  private readonly maxBytes: number;
  private slots = new Int32Array(2 << 10);
  /** A hash's top bits choose its slot. */
  private shift = 22;
  private hashes = new Int32Array(0);
  /** Kept so that the loads in `addAll` are not optimised away. */
  touched = 0;

  constructor(width: number, megabytes?: number) {
    this.width = width;
    this.maxBytes = Math.min(spareBytes(), (megabytes ?? Infinity) * 2 ** 20);
    this.entries = new Int32Array((width + 1) << 8);
  }

  get count(): number {
    return this.end / (this.width + 1);
  }

  /** Adds those of the entries in `batch`, up to `end`, whose states are new. */
  addAll(batch: Int32Array, end: number): void {
    const { width } = this;
    const size = (end / (width + 1)) | 0;
    this.makeRoom(size);
    const { slots, hashes, shift, entries } = this;
    const last = slots.length - 1;
    for (let item = 0, at = 0; item < size; item++, at += width + 1) {
      let hash = mix(mix(0, batch[at]!), batch[at + 1]!);
      for (let word = 2; word < width; word++) hash = mix(hash, batch[at + word]!);
      hashes[item] = hash;
    }
    // These loads do not depend on each other, so their cache misses overlap.
    let touched = 0;
    for (let item = 0; item < size; item++) touched ^= slots[(hashes[item]! >>> shift) << 1]!;
    this.touched = touched;

    let filled = this.end;
    for (let item = 0, at = 0; item < size; item++, at += width + 1) {
      const first = width === 2 ? batch[at]! | MARK : hashes[item]! | 1;
      for (let slot = (hashes[item]! >>> shift) << 1; ; slot = (slot + 2) & last) {
        const held = slots[slot]!;
        if (held === 0) {
          slots[slot] = first;
          slots[slot + 1] = width === 2 ? batch[at + 1]! : filled;
          for (let word = 0; word <= width; word++) entries[filled++] = batch[at + word]!;
          break;
        }
        if (held !== first) continue;
        const second = slots[slot + 1]!;
        if (width === 2 ? second === batch[at + 1] : sameState(entries, second, batch, at, width)) break;
      }
    }
    this.end = filled;
  }

  private makeRoom(more: number): void {
    if (more > this.hashes.length) this.hashes = new Int32Array(2 * more);
    while (this.end + more * (this.width + 1) > this.entries.length) {
      const entries = this.allocate(2 * this.entries.length);
      entries.set(this.entries);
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
      const hash = this.width === 2 ? mix(mix(0, first & ~MARK), old[from + 1]!) : first;
      let slot = (hash >>> shift) << 1;
      while (slots[slot] !== 0) slot = (slot + 2) & last;
      slots[slot] = first;
      slots[slot + 1] = old[from + 1]!;
    }
    this.slots = slots;
    this.shift = shift;
  }

  private allocate(length: number): Int32Array<ArrayBuffer> {
    const bytes = 4 * (length + this.entries.length + this.slots.length);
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
