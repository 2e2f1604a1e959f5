import { damaged } from '../failures.js';

/** A short copy moves this many bytes or half, which spares a hard-to-predict loop. Buffers have that much slack. */
export const STRIDE = 16;
/** From here on, the built-in copies are faster. */
const LONG_COPY = 96;

function copyStride(source: DataView, from: number, target: DataView, to: number, count: number = STRIDE): void {
  target.setInt32(to, source.getInt32(from, true), true);
  target.setInt32(to + 4, source.getInt32(from + 4, true), true);
  if (count <= 8) return;
  target.setInt32(to + 8, source.getInt32(from + 8, true), true);
  target.setInt32(to + 12, source.getInt32(from + 12, true), true);
}

/** Bytes with a view of them. A target has STRIDE bytes of slack after its room. */
export interface Bytes {
  bytes: Uint8Array;
  view: DataView;
}

/** The caller has checked that both have `count` bytes there. The common case is small, so that it is inlined. */
export function copyLiterals(source: Bytes, from: number, target: Bytes, to: number, count: number): void {
  if (count <= STRIDE && from + STRIDE <= source.bytes.length) copyStride(source.view, from, target.view, to, count);
  else copyManyLiterals(source, from, target, to, count);
}

function copyManyLiterals(source: Bytes, from: number, target: Bytes, to: number, count: number): void {
  if (count >= LONG_COPY || from + count + STRIDE > source.bytes.length) {
    target.bytes.set(source.bytes.subarray(from, from + count), to);
  } else for (let done = 0; done < count; done += STRIDE) copyStride(source.view, from + done, target.view, to + done);
}

/** Repeats `count` bytes from `distance` before `at`. The ranges may overlap. The caller has checked for room. */
export function copyMatch(target: Bytes, at: number, distance: number, count: number): void {
  if (count <= STRIDE && distance >= 4 && distance <= at)
    copyStride(target.view, at - distance, target.view, at, count);
  else copyAnyMatch(target, at, distance, count);
}

function copyAnyMatch({ bytes, view }: Bytes, at: number, distance: number, count: number): void {
  if (distance > at || distance < 1) throw damaged('a match points outside the data');
  const start = at - distance;
  const end = at + count;
  if (count >= LONG_COPY) {
    for (let to = at; to < end; to += to - start) bytes.copyWithin(to, start, Math.min(to, start + end - to));
  } else if (distance >= 4) for (let to = at; to < end; to += STRIDE) copyStride(view, to - distance, view, to);
  else if (distance === 3) for (let to = at; to < end; to++) bytes[to] = bytes[to - 3];
  else {
    const pattern = Math.imul(bytes[start] | (bytes[at - 1] << 8), 0x10001);
    for (let to = at; to < end; to += 4) view.setInt32(to, pattern, true);
  }
}
