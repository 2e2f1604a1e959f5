import { encodePng } from '../../src/assets/images/index.js';
import { encodeAsset } from '../../src/index.js';
import { buildArf, buildZip, filesFrom, parseArfRows } from '../support/builders.js';
import { bytesOf, field, le32, textOf } from '../support/bytes.js';

export const [RED, BLUE] = [
  [200, 10, 20, 255],
  [10, 20, 200, 255],
];

export const arfOf = (contents) => buildArf(filesFrom(contents));
export const zipOf = (contents) => buildZip(filesFrom(contents));
export const arfContents = (bytes) =>
  Object.fromEntries(parseArfRows(bytes).map(({ name, content }) => [name.replaceAll('\\', '/'), textOf(content)]));

export const pixelsOf = (rgba, side = 8) =>
  Uint8Array.from({ length: side * side * 4 }, (_, at) => rgba[at % rgba.length]);
export const pngOf = (rgba, side = 8) => encodePng({ width: side, height: side, data: pixelsOf(rgba, side) });
export const pcxOf = async (rgba) => encodeAsset(await pngOf(rgba), 'picture.pcx');

/** A GTA archive of the first version, whose directory is a file of its own. Each entry takes one sector. */
export function imgOf(contents) {
  const files = Object.entries(contents);
  return {
    dir: bytesOf(files.map(([name], index) => [le32(index), le32(1), field(name, 24)])),
    img: bytesOf(files.map(([, content]) => field(content, 2048))),
  };
}

/** An invented format: a signature, a count, rows of name, offset and size, then the data. */
export function toyOf(contents) {
  const files = filesFrom(contents);
  let offset = 8 + files.length * 16;
  const rows = files.map(({ name, content }) => {
    offset += content.length;
    return [field(name, 8), le32(offset - content.length), le32(content.length)];
  });
  return bytesOf(
    'TOY1',
    le32(files.length),
    rows,
    files.map(({ content }) => content),
  );
}

export function toyContents(bytes) {
  const file = Buffer.from(bytes);
  return Object.fromEntries(
    Array.from({ length: file.readUInt32LE(4) }, (_, index) => {
      const row = file.subarray(8 + index * 16);
      const content = file.subarray(row.readUInt32LE(8)).subarray(0, row.readUInt32LE(12));
      return [row.toString('latin1', 0, 8).replace(/\0+$/, ''), textOf(content)];
    }),
  );
}

export const TOY_SCRIPT = `idstring "TOY1"
get FILES long
for i = 0 < FILES
getdstring NAME 8
get OFFSET long
get SIZE long
log NAME OFFSET SIZE
next i
`;
