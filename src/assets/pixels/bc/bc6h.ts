import { OPAQUE } from '../../images/picture.js';
import { type BlockDecoder, type BlockEncoder, blockCodec, clamp } from '../blocks.js';
import type { PixelCodec } from '../format.js';
import { halfBits, halfValue } from '../samples.js';
import { WEIGHTS } from './bc7.js';
import { SECOND_OF_TWO_ANCHORS, TWO_SUBSETS } from './bc7-tables.js';
import { BlockBits } from './bits.js';
import { Line } from './fit-line.js';

/**
 * By mode number, where the bits of the ends lie: a channel, an end (w, x, y or z), and one bit or a range in the
 * order stored. A mode whose later ends are narrower than its first stores them as differences from it.
 */
const LAYOUTS: Record<number, string> = {
  0: 'gy4 by4 bz4 rw0-9 gw0-9 bw0-9 rx0-4 gz4 gy0-3 gx0-4 bz0 gz0-3 bx0-4 bz1 by0-3 ry0-4 bz2 rz0-4 bz3',
  1: 'gy5 gz4-5 rw0-6 bz0-1 by4 gw0-6 by5 bz2 gy4 bw0-6 bz3 bz5-4 rx0-5 gy0-3 gx0-5 gz0-3 bx0-5 by0-3 ry0-5 rz0-5',
  2: 'rw0-9 gw0-9 bw0-9 rx0-4 rw10 gy0-3 gx0-3 gw10 bz0 gz0-3 bx0-3 bw10 bz1 by0-3 ry0-4 bz2 rz0-4 bz3',
  6: 'rw0-9 gw0-9 bw0-9 rx0-3 rw10 gz4 gy0-3 gx0-4 gw10 gz0-3 bx0-3 bw10 bz1 by0-3 ry0-3 bz0 bz2 rz0-3 gy4 bz3',
  10: 'rw0-9 gw0-9 bw0-9 rx0-3 rw10 by4 gy0-3 gx0-3 gw10 bz0 gz0-3 bx0-4 bw10 by0-3 ry0-3 bz1-2 rz0-3 bz4-3',
  14: 'rw0-8 by4 gw0-8 gy4 bw0-8 bz4 rx0-4 gz4 gy0-3 gx0-4 bz0 gz0-3 bx0-4 bz1 by0-3 ry0-4 bz2 rz0-4 bz3',
  18: 'rw0-7 gz4 by4 gw0-7 bz2 gy4 bw0-7 bz3-4 rx0-5 gy0-3 gx0-4 bz0 gz0-3 bx0-4 bz1 by0-3 ry0-5 rz0-5',
  22: 'rw0-7 bz0 by4 gw0-7 gy5-4 bw0-7 gz5 bz4 rx0-4 gz4 gy0-3 gx0-5 gz0-3 bx0-4 bz1 by0-3 ry0-4 bz2 rz0-4 bz3',
  26: 'rw0-7 bz1 by4 gw0-7 by5 gy4 bw0-7 bz5-4 rx0-4 gz4 gy0-3 gx0-4 bz0 gz0-3 bx0-5 by0-3 ry0-4 bz2 rz0-4 bz3',
  30: 'rw0-5 gz4 bz0-1 by4 gw0-5 gy5 by5 bz2 gy4 bw0-5 gz5 bz3 bz5-4 rx0-5 gy0-3 gx0-5 gz0-3 bx0-5 by0-3 ry0-5 rz0-5',
  3: 'rw0-9 gw0-9 bw0-9 rx0-9 gx0-9 bx0-9',
  7: 'rw0-9 gw0-9 bw0-9 rx0-8 rw10 gx0-8 gw10 bx0-8 bw10',
  11: 'rw0-9 gw0-9 bw0-9 rx0-7 rw11-10 gx0-7 gw11-10 bx0-7 bw11-10',
  15: 'rw0-9 gw0-9 bw0-9 rx0-3 rw15-10 gx0-3 gw15-10 bx0-3 bw15-10',
};
/** The mode that is written: one subset, with ends of 10 bits stored whole. */
const PLAIN_MODE = 3;
const PLAIN_BITS = 10;

interface Mode {
  /** For each stored bit, its field (end times 3, plus channel) above four bits of its place there. */
  places: number[];
  /** The bits of each field. */
  widths: number[];
}

function parseLayout(layout: string): Mode {
  const mode: Mode = { places: [], widths: [] };
  for (const run of layout.split(' ')) {
    const field = 'wxyz'.indexOf(run[1]) * 3 + 'rgb'.indexOf(run[0]);
    const [first, last = first] = run.slice(2).split('-').map(Number);
    const count = Math.abs(last - first) + 1;
    for (let step = 0; step < count; step++) mode.places.push((field << 4) | (first + step * Math.sign(last - first)));
    mode.widths[field] = (mode.widths[field] ?? 0) + count;
  }
  return mode;
}

const MODES = Array.from({ length: 32 }, (_, number) => (LAYOUTS[number] ? parseLayout(LAYOUTS[number]) : undefined));
/** Values are cut, not rounded, to 8 bits, as Pillow cuts them. */
const LEVELS = Uint8Array.from({ length: 0x8000 }, (_, bits) => clamp(halfValue(bits), 1) * 255);
const HALVES = Int32Array.from({ length: 256 }, (_, level) => halfBits((level + 0.5) / 255));

const bits = new BlockBits();
const ends = new Int32Array(12);

function signExtend(value: number, width: number): number {
  return (value << (32 - width)) >> (32 - width);
}

/** Scales an end to 16 bits, of which the sign takes one. */
function unquantise(value: number, width: number, signed: boolean): number {
  if (value < 0) return -unquantise(-value, width, signed);
  if (value === 0 || width >= 16) return value;
  if (value >= (1 << (signed ? width - 1 : width)) - 1) return signed ? 0x7fff : 0xffff;
  return ((value << 15) + 0x4000) >> (width - 1);
}

function readEnds({ places, widths }: Mode, signed: boolean): void {
  ends.fill(0);
  for (const place of places) ends[place >> 4] |= bits.read(1) << (place & 15);
  const [width] = widths;
  for (let field = widths.length - 1; field >= 0; field--) {
    let value = ends[field];
    if (widths[field] < width) value = (ends[field % 3] + signExtend(value, widths[field])) & ((1 << width) - 1);
    ends[field] = unquantise(signed ? signExtend(value, width) : value, width, signed);
  }
}

function decoder(signed: boolean): BlockDecoder {
  return (view, at, pixels, out, stride) => {
    bits.load(view, at);
    // A reserved mode gives black.
    const mode = MODES[bits.read(bits.words[0] & 2 ? 5 : 2)];
    if (mode) readEnds(mode, signed);
    else ends.fill(0);
    const partition = mode?.widths.length === 12 ? bits.read(5) : -1;
    const shape = partition < 0 ? 0 : TWO_SUBSETS[partition];
    const anchor = partition < 0 ? 0 : SECOND_OF_TWO_ANCHORS[partition];
    const indexBits = partition < 0 ? 4 : 3;
    for (let pixel = 0; pixel < 16; pixel++) {
      const weight = WEIGHTS[indexBits][bits.read(pixel === 0 || pixel === anchor ? indexBits - 1 : indexBits)];
      let colour = OPAQUE;
      for (let channel = 0, end = ((shape >> pixel) & 1) * 6; channel < 3; channel++, end++) {
        const mixed = Math.max(0, (ends[end] * (64 - weight) + ends[end + 3] * weight) >> 6);
        colour |= LEVELS[(mixed * 31) >> (signed ? 5 : 6)] << (channel * 8);
      }
      pixels[out + (pixel >> 2) * stride + (pixel & 3)] = colour;
    }
  };
}

/** Ends are mixed as the bits of half floats, so the fit is made on those bits. */
function encoder(signed: boolean): BlockEncoder {
  const step = signed ? 62 : 31;
  const halves = new Int32Array(64);
  const line = new Line(4, (ideal, quantised) => {
    for (let at = 0; at < 8; at++)
      quantised[at] = Math.floor(clamp(ideal[at], HALVES[255] + step) / step) * step + (step >> 1);
  });
  return (block, view, at) => {
    for (let index = 0; index < 64; index++) halves[index] = (index & 3) === 3 ? 0 : HALVES[block[index]];
    line.fit(halves, 0xffff, 1);
    line.orient(0);
    bits.clear();
    bits.write(PLAIN_MODE, 5);
    for (const end of [0, 1, 2, 4, 5, 6]) bits.write(Math.floor(line.ends[end] / step), PLAIN_BITS);
    for (let pixel = 0; pixel < 16; pixel++) bits.write(line.indices[pixel], pixel === 0 ? 3 : 4);
    bits.store(view, at);
  };
}

export function bc6h(signed: boolean): PixelCodec {
  return blockCodec(16, [[0, decoder(signed), encoder(signed)]]);
}
