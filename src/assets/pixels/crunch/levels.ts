import type { Codebook } from './codebooks.js';
import type { Code, Stream } from './stream.js';

/** Eight bytes of each block: its colour or its alpha. */
export interface Plane {
  /** Where it lies in the block. */
  offset: number;
  ends: Codebook;
  selectors: Codebook;
}

/** One mipmap level of all faces, being unpacked. */
export interface LevelJob {
  stream: Stream;
  /** The code that says which blocks share their ends. */
  sharing: Code;
  /** Colour comes first. */
  planes: Plane[];
  columns: number;
  rows: number;
  faces: Uint8Array[];
}

/** Where a block starts in its face, or -1 for one that only fills the level up to an even size. */
function blockAt({ columns, rows, planes }: LevelJob, x: number, y: number): number {
  return x < columns && y < rows ? (y * columns + x) * planes.length * 8 : -1;
}

function copy(face: Uint8Array, to: number, { bytes }: Codebook, from: number, length: number): void {
  for (let index = 0; index < length; index++) face[to + index] = bytes[from + index];
}

function putPlane(face: Uint8Array, at: number, plane: Plane, end: number, selector: number, flip = 0): void {
  if (at < 0) return;
  const { offset, ends, selectors } = plane;
  const selectorBytes = 8 - ends.size;
  copy(face, at + offset, ends, end * ends.size, ends.size);
  copy(face, at + offset + ends.size, selectors, selector * selectors.size + flip * selectorBytes, selectorBytes);
}

function step(stream: Stream, book: Codebook, index: number): number {
  return (index + stream.symbol(book.code)) % book.count;
}

/** By a chunk's kind, which of its ends each of its four blocks takes. */
const CHUNK_TILES = ['0000', '0011', '0101', '0012', '1200', '0102', '1020', '0123'].map((row) => [...row].map(Number));

/** The first dialect: chunks of 2x2 blocks, in rows that run to and fro, with alpha before colour. */
export function unpackChunks(job: LevelJob): void {
  const { stream, sharing, columns, rows } = job;
  const states = job.planes.toReversed().map((plane) => ({ plane, end: 0, selector: 0, tiles: [0, 0, 0, 0] }));
  const across = Math.ceil(columns / 2);
  let kinds = 1;
  for (const face of job.faces) {
    for (let y = 0; y < rows; y += 2) {
      for (let chunk = 0; chunk < across; chunk++) {
        const x = (y & 2 ? across - 1 - chunk : chunk) * 2;
        // One symbol holds three chunks' kinds. The bit above them tells when they are used up.
        if (kinds === 1) kinds = stream.symbol(sharing) | 512;
        const tiles = CHUNK_TILES[kinds & 7];
        const lastTile = Math.max(...tiles);
        kinds >>= 3;
        for (const state of states) {
          for (let tile = 0; tile <= lastTile; tile++)
            state.tiles[tile] = state.end = step(stream, state.plane.ends, state.end);
        }
        for (let block = 0; block < 4; block++) {
          const at = blockAt(job, x + (block & 1), y + (block >> 1));
          for (const state of states) {
            state.selector = step(stream, state.plane.selectors, state.selector);
            putPlane(face, at, state.plane, state.tiles[tiles[block]], state.selector);
          }
        }
      }
    }
  }
}

/** Where a block of Unity's dialect takes its ends from. */
const [NEW, ABOVE, DIAGONAL] = [0, 2, 3];

/** Unity's dialect for DXT: a block has new ends, those of the block before, or those of the one above. */
export function unpackDxt(job: LevelJob): void {
  const { stream, sharing } = job;
  const [columns, rows] = [(job.columns + 1) & ~1, (job.rows + 1) & ~1];
  const states = job.planes.map((plane) => ({ plane, end: 0, above: new Uint16Array(columns) }));
  const nextRow = new Uint8Array(columns);
  let group = 0;
  for (const face of job.faces) {
    for (let y = 0; y < rows; y++) {
      for (let x = 0; x < columns; x++) {
        if (!((x | y) & 1)) group = stream.symbol(sharing);
        const origin = y & 1 ? nextRow[x] : (group >> ((x & 1) * 4)) & 3;
        if (!(y & 1)) nextRow[x] = (group >> ((x & 1) * 4 + 2)) & 3;
        for (const state of states) {
          if (origin === NEW) state.end = step(stream, state.plane.ends, state.end);
          else if (origin >= ABOVE) state.end = state.above[x];
          state.above[x] = state.end;
        }
        const at = blockAt(job, x, y);
        for (const { plane, end } of states) putPlane(face, at, plane, end, stream.symbol(plane.selectors.code));
      }
    }
  }
}

/** Unity's dialect for ETC: the same for a block's first half, and its second half may have a colour of its own. */
export function unpackEtc(job: LevelJob): void {
  const { stream, sharing } = job;
  const [columns, rows] = [(job.columns + 1) & ~1, (job.rows + 1) & ~1];
  const states = job.planes.map((plane) => ({
    plane,
    end: 0,
    diagonal: 0,
    selector: 0,
    above: new Uint16Array(columns * 2),
  }));
  const [colour, alpha] = states;
  const nextRow = new Uint8Array(columns);
  for (const face of job.faces) {
    for (let y = 0; y < rows; y++) {
      for (let x = 0; x < columns; x++) {
        const group = y & 1 ? nextRow[x] : stream.symbol(sharing);
        nextRow[x] = group >> 2;
        const origin = group & 3;
        const split = (group >> 4) & 3;
        for (const state of states) {
          if (origin === NEW) state.end = step(stream, state.plane.ends, state.end);
          else if (origin === ABOVE) state.end = state.above[x * 2];
          else if (origin === DIAGONAL) state.end = state.diagonal;
          state.above[x * 2] = state.end;
        }
        const firstEnd = colour.end;
        for (const state of states) state.selector = stream.symbol(state.plane.selectors.code);
        if (split) colour.end = step(stream, colour.plane.ends, colour.end);
        for (const state of states) {
          state.diagonal = state.above[x * 2 + 1];
          state.above[x * 2 + 1] = state.end;
        }
        const at = blockAt(job, x, y);
        if (at < 0) continue;
        const flip = (split >> 1) ^ 1;
        if (alpha) putPlane(face, at, alpha.plane, alpha.end, alpha.selector, flip);
        putPlane(face, at, colour.plane, firstEnd, colour.selector, flip);
        joinHalves(face, at + colour.plane.offset, colour.plane.ends.bytes, colour.end * 4, flip);
      }
    }
  }
}

/** Turns the first half's red, green, blue and table at `at`, and the second's at `from`, into an ETC block's word. */
function joinHalves(face: Uint8Array, at: number, ends: Uint8Array, from: number, flip: number): void {
  let isClose = true;
  for (let channel = 0; channel < 3; channel++)
    if ((ends[from + channel] - face[at + channel] + 4) & ~7) isClose = false;
  for (let channel = 0; channel < 3; channel++) {
    const first = face[at + channel];
    const second = ends[from + channel];
    face[at + channel] = isClose ? (first << 3) | ((second - first) & 7) : ((first << 3) & 0xf0) | (second >> 1);
  }
  face[at + 3] = (face[at + 3] << 5) | (ends[from + 3] << 2) | (isClose ? 2 : 0) | flip;
}
