import { copyOf, JoinedSource, MemorySource, Source } from '../../../io/index.js';
import { type Bits, type Int, sizeOf } from '../../language/values.js';
import { type Scrambling, scramble } from '../../runtime/scrambling.js';
import type { NewChunk } from '../content/edits.js';
import { unscrambled } from '../content/encoder.js';
import { Refusal } from '../refusal.js';
import { invert } from '../solve/inverses.js';
import { truncatedToField } from '../solve/solver.js';
import { type Field, type Operand, pathTo } from '../trace/numbers.js';
import { type AddressSpace, endOf, type Range } from '../trace/trace.js';
import type { Draft } from './draft.js';
import type { Placed } from './new-layout.js';

/** New bytes for a range of the old file, before FileXor and FileRot. */
export interface Patch extends Range {
  bytes: Uint8Array;
  /** Which bits of them count, where not all do. */
  mask?: Uint8Array;
}

interface Overlay {
  offset: number;
  content: Source;
}

/** Patches that lie closer than this share a buffer, up to the second size. */
const NEAR_BYTES = 4096;
const BUFFER_BYTES = 2 ** 20;

export function overlay(base: Source, overlays: Overlay[]): Source {
  const parts: Source[] = [];
  let end = 0;
  for (const { offset, content } of overlays.sort((a, b) => a.offset - b.offset)) {
    const skipped = Math.min(Math.max(end - offset, 0), content.size);
    parts.push(base.slice(end, Math.max(offset - end, 0)), content.slice(skipped));
    end = Math.max(end, offset + content.size);
  }
  return overlays.length > 0 ? new JoinedSource(base.name, [...parts, base.slice(end)]) : base;
}

/** Bytes under FileXor or FileRot that have moved, and so meet the key at another point. */
export class Rekeyed extends Source {
  private readonly inner: Source;
  private readonly steps: [keys: Scrambling, direction: 'decrypt' | 'encrypt', position: number][];

  constructor(inner: Source, steps: Rekeyed['steps']) {
    super(inner.name, inner.size);
    this.inner = inner;
    this.steps = steps;
  }

  protected fill(target: Uint8Array, offset: number): void {
    this.inner.readInto(target, offset);
    for (const [keys, direction, position] of this.steps) scramble(keys, direction, target, position + offset);
  }
}

function encodeField({ layout, little, bits: place }: Field, value: Int, bits: Bits): Uint8Array {
  const unsigned = layout.signed ? BigInt(value) : BigInt.asUintN(place?.count ?? bits, BigInt(value));
  const shift = place ? (little ? place.skipped : layout.width * 8 - place.skipped - place.count) : 0;
  return Uint8Array.from(layout.encode(unsigned << BigInt(shift), little));
}

export function fieldPatch(field: Field, value: Int, bits: Bits): Patch {
  const { space, start, length, keys, isEncrypted } = field.read;
  let bytes = encodeField(field, value, bits);
  if (isEncrypted) {
    // This is right for a XOR key stream: flipping a bit of the number flips the same bit of the stored bytes.
    const [stored, old] = [unscrambled(field.read), encodeField(field, field.int, bits)];
    bytes = bytes.map((byte, at) => byte ^ stored[at] ^ old[at]);
  }
  return { space, start, length, keys, bytes, mask: field.bits && encodeField(field, -1, bits) };
}

/** The patches that put the solved fields into a space. */
export function fieldPatches({ solver, trace, maps, layouts }: Draft, space: AddressSpace): Patch[] {
  const patches: Patch[] = [];
  for (const { field, value } of solver.cells.get(space)?.values() ?? []) {
    const { read } = field;
    const isInContent =
      layouts.get(space)?.blockAt(read.start)?.content && maps.get(space)?.data.overlaps(read.start, 1);
    if (value === field.int || isInContent) continue;
    patches.push(fieldPatch(field, value, trace.bits));
  }
  return patches;
}

/** A new chunk's record: its model's, with its own sizes and offset. */
function recordFor(draft: Draft, chunk: NewChunk): Uint8Array {
  const { model, record } = chunk;
  const { solver, trace } = draft;
  const bytes = unscrambled(record);
  const offset = draft.layouts.get(model.space)?.newData.get(chunk)?.spot.offset as number;
  const values = new Map<Operand, Int>();
  const now = (operand: Operand): Int => values.get(operand) ?? solver.valueOf(operand);
  const wanted = [
    [model.offset, offset],
    [model.storedSize, chunk.storedSize],
    [model.size, chunk.size],
    [model.blockSize, chunk.bytes.size],
  ] as const;
  for (const [operand, value] of wanted) {
    const isOpen = (field: Field): boolean =>
      field.read.space === record.space &&
      field.read.start >= record.start &&
      field.read.start < endOf(record) &&
      !values.has(field);
    const path = operand === undefined ? undefined : pathTo(operand, isOpen);
    if (!path) continue;
    const { field, steps } = path;
    const stored = invert(steps, value, now);
    const encoded = encodeField(field, stored, trace.bits);
    if (truncatedToField(field, stored, trace.bits) !== stored || encoded.length !== field.read.length) {
      throw new Refusal(`a new chunk needs ${value}, which its field cannot hold`, field.read.statement, {
        destination: model.destination,
      });
    }
    values.set(field, stored);
    bytes.set(encoded, field.read.start - record.start);
    // Where the model is stored as it is, its two sizes are equal and the script uses just one.
    for (const { field: twin } of model.codec ? [] : record.space.reads.slice(record.index, (record.index ?? 0) + 8)) {
      if (twin?.isCompared && twin.int === field.int && isOpen(twin))
        bytes.set(encodeField(twin, stored, trace.bits), twin.read.start - record.start);
    }
  }
  return bytes;
}

function movedKeys({ trace, solver }: Draft, keys: Scrambling = []): Scrambling {
  return keys.map((key) => {
    const anchor = trace.anchors.get(key);
    return anchor === undefined ? key : { ...key, anchor: sizeOf(solver.valueOf(anchor), trace.bits) };
  });
}

/** Applies FileXor and FileRot to new bytes, and again to old ones that have moved against the key. */
function keyOverlays(draft: Draft, base: Source, placed: Placed[]): Overlay[] {
  const inOrder = placed.toSorted((a, b) => a.spot.offset - b.spot.offset);
  return inOrder.flatMap(({ keys, spot, start, content }, index): Overlay | [] => {
    if (!keys) return [];
    const moved = movedKeys(draft, keys);
    if (
      !content &&
      moved.every(({ key, anchor }, at) => (spot.offset - anchor - (start - keys[at].anchor)) % key.length === 0)
    )
      return [];
    // A gap between two blocks under one key is under it too.
    const next = inOrder[index + 1];
    const gapEnd = next
      ? next.keys === keys
        ? next.spot.offset
        : 0
      : inOrder[0].keys === keys && index > 0
        ? base.size
        : 0;
    const length = Math.max(spot.length, content ? 0 : gapEnd - spot.offset);
    const steps: Rekeyed['steps'] = [
      [content ? [] : keys, 'decrypt', start],
      [moved, 'encrypt', spot.offset],
    ];
    return { offset: spot.offset, content: new Rekeyed(base.slice(spot.offset, length), steps) };
  });
}

function applyPatches(draft: Draft, base: Source, patches: Patch[]): Source {
  const located = patches
    .map((patch) => ({ patch, offset: draft.at(patch.space, patch.start) }))
    .sort((a, b) => a.offset - b.offset);
  const overlays: Overlay[] = [];
  for (let first = 0, next = 0; first < located.length; first = next) {
    const { offset } = located[first];
    let end = offset;
    for (
      ;
      next < located.length &&
      (located[next].offset <= end || (located[next].offset - end < NEAR_BYTES && end - offset < BUFFER_BYTES));
      next++
    ) {
      end = Math.max(end, located[next].offset + located[next].patch.bytes.length);
    }
    const buffer = copyOf(base.read(offset, Math.min(end, base.size) - offset));
    for (const { patch, offset: at } of located.slice(first, next)) {
      const { bytes, mask } = patch;
      const keys = movedKeys(draft, patch.keys);
      const target = scramble(keys, 'decrypt', buffer.subarray(at - offset, at - offset + bytes.length), at);
      for (let index = 0; index < target.length; index++)
        target[index] = mask ? (target[index] & ~mask[index]) | bytes[index] : bytes[index];
      scramble(keys, 'encrypt', target, at);
    }
    overlays.push({ offset, content: new MemorySource(buffer) });
  }
  return overlay(base, overlays);
}

/** A space's new bytes. */
export function assemble(draft: Draft, space: AddressSpace, patches: Patch[]): Source {
  const layout = draft.layouts.get(space);
  if (!layout) return applyPatches(draft, space.content, patches);
  const records = [...layout.newRecords].map(([chunk, { spot }]) => ({
    offset: spot.offset,
    content: new MemorySource(recordFor(draft, chunk)),
  }));
  const laid = overlay(layout.source, records);
  const tables = [...layout.stored].flatMap(([segment, { bytes }]): Overlay | [] => {
    const offset = draft.offsetOf(segment);
    return layout.overwritten.has(segment)
      ? { offset, content: new Rekeyed(bytes, [[movedKeys(draft, segment.keys), 'encrypt', offset]]) }
      : [];
  });
  return applyPatches(draft, overlay(overlay(laid, keyOverlays(draft, laid, layout.placed)), tables), patches);
}
