import { encodePng } from '../src/assets/images/index.js';
import { paintLandscape } from './card-art.js';

const HEADER_BYTES = 12;
const ROW_BYTES = 32;

/** An archive of a format that grafs does not know: a count and a pointer, the data, and rows of name, offset and size. */
export async function exampleUnknown(): Promise<Record<string, Uint8Array>> {
  const files: [name: string, content: Uint8Array][] = [['greeting.txt', Buffer.from('Hello\n')]];
  for (const [index, name] of ['cave', 'coast', 'field', 'hills', 'lake', 'marsh'].entries())
    files.push([`${name}.png`, await encodePng(paintLandscape(64, 48, index))]);
  const table = Buffer.alloc(files.length * ROW_BYTES);
  let at = HEADER_BYTES;
  for (const [row, [name, content]] of files.entries()) {
    table.write(name, row * ROW_BYTES);
    table.writeUInt32LE(at, row * ROW_BYTES + 24);
    table.writeUInt32LE(content.length, row * ROW_BYTES + 28);
    at += content.length;
  }
  const header = Buffer.alloc(HEADER_BYTES);
  header.write('LVLS');
  header.writeUInt32LE(files.length, 4);
  header.writeUInt32LE(at, 8);
  return { 'levels.pac': Buffer.concat([header, ...files.map(([, content]) => content), table]) };
}
