import { concatBytes, latin1Bytes } from '../../io/index.js';
import { countUpTo, Splicer, uint32Bytes } from '../splice.js';
import type { Dump, Link, RubyString, StoredString } from './marshal.js';

const MAX_SHORT_INTEGER = 122;

function integer(value: number): Uint8Array {
  if (value <= MAX_SHORT_INTEGER) return Uint8Array.of(value && value + 5);
  const length = Math.ceil((32 - Math.clz32(value)) / 8);
  return Uint8Array.of(length, ...uint32Bytes(value).subarray(0, length));
}

function literal({ flag }: StoredString, bytes: Uint8Array): Uint8Array {
  const string = [latin1Bytes('"'), integer(bytes.length), bytes];
  if (!flag) return concatBytes(string);
  return concatBytes([
    latin1Bytes('I'),
    ...string,
    integer(1),
    latin1Bytes(';'),
    integer(flag.symbol),
    latin1Bytes('T'),
  ]);
}

/**
 * Gives some uses of strings new content, and keeps every other byte. Where uses of one string come to differ, its
 * links become strings of their own. Those take numbers, so the links to later objects are renumbered.
 */
export function replaceStrings(dump: Dump, changes: ReadonlyMap<RubyString, Uint8Array>): Uint8Array {
  const splicer = new Splicer(dump.bytes);
  const changed = new Map<Link | StoredString, Uint8Array>();
  for (const [{ stored, link }, bytes] of changes) {
    changed.set(link ?? stored, bytes);
    if (link) continue;
    splicer.replace(stored.start, stored.end, integer(bytes.length), bytes);
    if (stored.flag) splicer.replace(stored.flag.at, stored.flag.at + 1, latin1Bytes('T'));
  }
  const insertions: number[] = [];
  for (const link of dump.links) {
    const { start, end, string, target } = link;
    if (string && (changed.has(link) || changed.has(string))) {
      splicer.replace(start, end, literal(string, changed.get(link) ?? string.bytes));
      insertions.push(link.objectsBefore);
      continue;
    }
    const shift = countUpTo(insertions, target);
    if (shift > 0) splicer.replace(start + 1, end, integer(target + shift));
  }
  return splicer.finish();
}
