import { inflate } from '#platform/zlib';
import { concatBytes, type RowOf, viewOf } from '../../../io/index.js';
import { blankImage, checkSize, damaged, makePalette, type Picture, pixelsOf, rgba, unpackBits } from '../picture.js';
import { ColourType, Filter, Header, Origin, paeth, readChunks } from './chunks.js';

type PngHeader = RowOf<typeof Header>;

const LAYOUTS: Record<number, { channels: number; depths: number[] } | undefined> = {
  [ColourType.grey]: { channels: 1, depths: [1, 2, 4, 8, 16] },
  [ColourType.rgb]: { channels: 3, depths: [8, 16] },
  [ColourType.indexed]: { channels: 1, depths: [1, 2, 4, 8] },
  [ColourType.greyAlpha]: { channels: 2, depths: [8, 16] },
  [ColourType.rgba]: { channels: 4, depths: [8, 16] },
};

/** Each pass's first column and row, and its steps across and down. */
const WHOLE = [[0, 0, 1, 1]];
const ADAM7 = [
  [0, 0, 8, 8],
  [4, 0, 8, 8],
  [0, 4, 4, 8],
  [2, 0, 4, 4],
  [0, 2, 2, 4],
  [1, 0, 2, 2],
  [0, 1, 1, 2],
];
const DEFLATE_MAX_RATIO = 1032;

/** One row of one pass, unfiltered: its pixels belong at `first`, `first + step` and so on. */
interface Row {
  bytes: Uint8Array;
  columns: number;
  first: number;
  step: number;
}

export function decodePng(bytes: Uint8Array): Picture {
  const chunks = readChunks(bytes);
  const find = (wanted: string): Uint8Array | undefined => chunks.find(([type]) => type === wanted)?.[1];
  const headerBytes = find('IHDR');
  if (headerBytes?.length !== Header.size) throw damaged('the PNG has no header');
  const header = Header.read(viewOf(headerBytes), 0);
  const { width, height, depth, colourType } = header;
  const layout = LAYOUTS[colourType];
  if (!layout?.depths.includes(depth) || header.compression || header.filtering || header.interlaced > 1) {
    throw damaged("the PNG's header is not valid");
  }
  checkSize(width, height);
  const compressed = concatBytes(chunks.filter(([type]) => type === 'IDAT').map(([, content]) => content));
  const rows = inflateRows(compressed, header, layout.channels * depth);
  const picture =
    colourType === ColourType.indexed
      ? readIndexed(rows, header, find('PLTE'), find('tRNS'))
      : readTrueColour(rows, header, layout.channels, find('tRNS'));
  const offsets = find('grAb');
  if (offsets?.length !== Origin.size) return picture;
  const { x, y } = Origin.read(viewOf(offsets), 0);
  return { ...picture, origin: [x | 0, y | 0] };
}

function inflateRows(compressed: Uint8Array, { width, height, interlaced }: PngHeader, pixelBits: number): Row[] {
  const passes = (interlaced ? ADAM7 : WHOLE).map(([left, top, step, down]) => {
    const columns = Math.ceil((width - left) / step);
    const rows = columns > 0 ? Math.ceil((height - top) / down) : 0;
    return { left, top, step, down, columns, rows, rowBytes: Math.ceil((columns * pixelBits) / 8) };
  });
  const length = passes.reduce((total, { rows, rowBytes }) => total + rows * (rowBytes + 1), 0);
  const tooShort = 'the PNG has too little data for its size';
  if (length > compressed.length * DEFLATE_MAX_RATIO) throw damaged(tooShort);
  const { output } = inflate(compressed, { wrapper: 'zlib', capacity: length, limit: length });
  if (output.length < length) throw damaged(tooShort);

  const result: Row[] = [];
  let at = 0;
  for (const { left, top, step, down, columns, rows, rowBytes } of passes) {
    let above: Uint8Array = new Uint8Array(rowBytes);
    for (let y = 0; y < rows; y++, at += rowBytes + 1) {
      const bytes = new Uint8Array(output.buffer, output.byteOffset + at + 1, rowBytes);
      unfilter(output[at], bytes, above, Math.ceil(pixelBits / 8));
      result.push({ bytes, columns, first: (top + y * down) * width + left, step });
      above = bytes;
    }
  }
  return result;
}

function unfilter(filter: number, row: Uint8Array, above: Uint8Array, back: number): void {
  if (filter > Filter.paeth) throw damaged(`the PNG has an unknown row filter, ${filter}`);
  if (filter === Filter.none) return;
  const { length } = row;
  // The first pixel has nothing to its left.
  if (filter !== Filter.sub)
    for (let at = 0; at < back; at++) row[at] += above[at] >> (filter === Filter.average ? 1 : 0);
  if (filter === Filter.sub) for (let at = back; at < length; at++) row[at] += row[at - back];
  else if (filter === Filter.up) for (let at = back; at < length; at++) row[at] += above[at];
  else if (filter === Filter.average)
    for (let at = back; at < length; at++) row[at] += (row[at - back] + above[at]) >> 1;
  else for (let at = back; at < length; at++) row[at] += paeth(row[at - back], above[at], above[at - back]);
}

function readIndexed(
  rows: Row[],
  { width, height, depth }: PngHeader,
  colours?: Uint8Array,
  alphas?: Uint8Array,
): Picture {
  if (!colours) throw damaged('the PNG has no palette');
  const count = Math.min(Math.floor(colours.length / 3), 256);
  const palette = makePalette(count, count, (index) =>
    rgba(colours[index * 3], colours[index * 3 + 1], colours[index * 3 + 2], alphas?.[index]),
  );
  const indices = new Uint8Array(width * height);
  const values = new Uint8Array(width);
  for (const { bytes, columns, first, step } of rows) {
    unpackBits(bytes, 0, depth, values.subarray(0, columns));
    for (let x = 0; x < columns; x++) {
      if (values[x] >= count) throw damaged(`the PNG uses colour ${values[x]} of a palette of ${count}`);
      indices[first + x * step] = values[x];
    }
  }
  return { width, height, indices, palette };
}

function readTrueColour(rows: Row[], { width, height, depth }: PngHeader, channels: number, key?: Uint8Array): Picture {
  const image = blankImage(width, height);
  const pixels = pixelsOf(image);
  const top = 2 ** depth - 1;
  const scale = new Uint8Array(top + 1).map((_, value) => Math.round((value * 255) / top));
  const [greenAt, blueAt] = channels < 3 ? [0, 0] : [1, 2];
  const hasAlpha = channels % 2 === 0;
  const [keyRed, keyGreen, keyBlue] = [0, greenAt, blueAt].map((index) =>
    key?.length === channels * 2 ? viewOf(key).getUint16(index * 2) : -1,
  );
  const samples = depth === 16 ? new Uint16Array(width * channels) : new Uint8Array(width * channels);
  for (const { bytes, columns, first, step } of rows) {
    const count = columns * channels;
    if (samples instanceof Uint8Array) unpackBits(bytes, 0, depth, samples.subarray(0, count));
    else for (let at = 0; at < count; at++) samples[at] = (bytes[at * 2] << 8) | bytes[at * 2 + 1];
    for (let at = 0, out = first; at < count; at += channels, out += step) {
      const red = samples[at];
      const green = samples[at + greenAt];
      const blue = samples[at + blueAt];
      const keyed = red === keyRed && green === keyGreen && blue === keyBlue ? 0 : 255;
      pixels[out] = rgba(scale[red], scale[green], scale[blue], hasAlpha ? scale[samples[at + channels - 1]] : keyed);
    }
  }
  return image;
}
