import {
  type Directory,
  defineFormat,
  type Edit,
  type Format,
  Layout,
  type RawEntry,
  type ReadContext,
  type Rewrite,
  signatureBid,
} from '../../archive/index.js';
import { Cursor, copyOf, GrafsError, type Source, untilNul, viewOf } from '../../io/index.js';
import { requireBareSounds } from './replacements.js';
import { BANK_SOUND, blockOf, detailsOf, fittedLoop, rawName, type StoredSound } from './stored-sound.js';

/*
 * After the signature and two versions come the places of five segments. A row has flags (4 bits) and frames (28), a
 * format, an offset, a size and a loop. In a compact bank all sounds have one format, and a row is only the offset in
 * units of the alignment (21 bits) and the padding after the data (11). The Xbox 360's banks are big-endian.
 */
const SIGNATURES = ['WBND', 'DNBW'];
const FIRST_VERSION = 42;
const SEGMENTS_AT = 12;
const DATA_SIZE_AT = SEGMENTS_AT + 4 * 8 + 4;
const COMPACT = 0x20000;
const ROW_BYTES = 24;
const NO_SEEK_TABLE = 0xffffffff;
const WMA_BLOCK_BYTES = [
  929, 1487, 1280, 2230, 8917, 8192, 4459, 5945, 2304, 1536, 1485, 1008, 2731, 4096, 6827, 5462, 1280,
];
const WMA_BYTE_RATES = [12000, 24000, 4000, 6000, 8000, 20000, 2500];

interface Segment {
  offset: number;
  size: number;
}

interface Bank {
  littleEndian: boolean;
  rows: Segment;
  seekTables: Segment;
  names: Segment;
  data: Segment;
  count: number;
  rowBytes: number;
  nameBytes: number;
  alignment: number;
  /** The format of every sound, in a compact bank. */
  compactFormat?: number;
}

interface SoundEntry extends RawEntry {
  sound: StoredSound;
}

export const xactXwb: Format = defineFormat<SoundEntry>({
  id: 'xact-xwb',
  title: 'XACT wave bank',
  games: ['Terraria', 'Stardew Valley', 'and other games with XNA or XACT'],
  extensions: ['.xwb'],
  versions: '42 to 46',
  operations: ['replace'],
  limits: { archiveBytes: 2 ** 32 - 1 },
  holdsAssets: true,
  detect: (source) => signatureBid(source, SIGNATURES),
  read,
});

function readBank(source: Source): Bank {
  const littleEndian = !source.startsWith(SIGNATURES[1]);
  const cursor = new Cursor(source, 4, littleEndian);
  const version = cursor.u32('the header');
  if (version < FIRST_VERSION)
    throw new GrafsError('unsupported', `it is of version ${version}`, { file: source.name });
  cursor.position = SEGMENTS_AT;
  const readSegment = (): Segment => ({ offset: cursor.u32('the header'), size: cursor.u32('the header') });
  const [bank, rows, seekTables, names, data] = Array.from({ length: 5 }, readSegment);
  cursor.position = bank.offset;
  const [flags, count] = [cursor.u32('the bank'), cursor.u32('the bank')];
  cursor.skip(64);
  const [rowBytes, nameBytes, alignment, format] = Array.from({ length: 4 }, () => cursor.u32('the bank'));
  if (rowBytes < (flags & COMPACT ? 4 : ROW_BYTES)) {
    throw new GrafsError('damaged', `its rows have only ${rowBytes} bytes`, { file: source.name });
  }
  const compactFormat = flags & COMPACT ? format : undefined;
  return {
    littleEndian,
    rows,
    seekTables,
    names,
    data,
    count,
    rowBytes,
    nameBytes,
    alignment: alignment || 1,
    compactFormat,
  };
}

/** A codec (2 bits), channels (3), a rate (18), the size of a block (8), and a flag for 16 bits or for WMA Pro. */
function describe(format: number, size: number, littleEndian: boolean): StoredSound {
  const [channels, rate, block, isWide] = [
    (format >> 2) & 7,
    (format >> 5) & 0x3ffff,
    (format >> 23) & 255,
    format >>> 31,
  ];
  const codecs: Pick<StoredSound, 'codec' | 'blockBytes' | 'byteRate'>[] = [
    { codec: isWide ? (littleEndian ? 's16' : 's16be') : 'u8' },
    { codec: 'xma' },
    { codec: 'ms-adpcm', blockBytes: (block + 22) * channels },
    {
      codec: isWide ? 'wma-pro' : 'wma',
      blockBytes: WMA_BLOCK_BYTES[block & 31],
      byteRate: WMA_BYTE_RATES[block >> 5],
    },
  ];
  const sound = { ...codecs[format & 3], channels, rate, frames: 0 };
  return { ...sound, frames: framesIn(sound, size) };
}

function framesIn(sound: StoredSound, size: number): number {
  const block = blockOf(sound);
  return block?.bytes ? Math.floor(size / block.bytes) * block.frames : 0;
}

function read(source: Source, { encoding }: ReadContext): Directory<SoundEntry> {
  const bank = readBank(source);
  const { littleEndian, rows, names, data, count, rowBytes, nameBytes, compactFormat } = bank;
  const cursor = new Cursor(source, rows.offset, littleEndian);
  cursor.expect(count, rowBytes, 'the table of sounds');
  const wordsAt = (offset: number, length: number): number[] => {
    cursor.position = offset;
    cursor.expect(length, 4, 'a table');
    return Array.from({ length }, () => cursor.u32());
  };
  const rowOf = (index: number): number[] => {
    const at = rows.offset + index * rowBytes;
    if (compactFormat === undefined) return wordsAt(at, 6);
    const [word, next] = wordsAt(at, index + 1 < count ? 2 : 1);
    const [start, end] = [word, next].map((bits) =>
      bits === undefined ? data.size : (bits & 0x1fffff) * bank.alignment,
    );
    return [0, compactFormat, start, Math.max(end - start - (word >>> 21), 0), 0, 0];
  };
  let seekWordsLeft = bank.seekTables.size / 4;
  const seekTableOf = (index: number): number[] => {
    const [offset] = bank.seekTables.size > 0 ? wordsAt(bank.seekTables.offset + 4 * index, 1) : [NO_SEEK_TABLE];
    const at = bank.seekTables.offset + 4 * count + offset;
    const [length] = offset === NO_SEEK_TABLE ? [0] : wordsAt(at, 1);
    seekWordsLeft -= length;
    return length > 0 && seekWordsLeft >= 0 && source.has(bank.seekTables.offset, bank.seekTables.size)
      ? wordsAt(at + 4, length)
      : [];
  };
  const entries = Array.from({ length: count }, (_, index): SoundEntry => {
    const [duration, format, offset, size, loopStart, loopFrames] = rowOf(index);
    const sound = describe(format, size, littleEndian);
    sound.frames ||= duration >>> 4;
    if (loopFrames > 0) sound.loop = { start: loopStart, end: loopStart + loopFrames };
    if (sound.byteRate) sound.seekTable = seekTableOf(index);
    const name =
      names.size > 0
        ? encoding.decode(untilNul(source.read(names.offset + index * nameBytes, Math.min(nameBytes, 256), 'a name')))
        : '';
    const extent = { source, offset: data.offset + offset, storedSize: size, size };
    return { name: rawName(name || String(index), sound), ...extent, hint: { type: BANK_SOUND, data: sound }, sound };
  });
  return {
    entries,
    variant: compactFormat === undefined ? undefined : 'compact',
    details: ({ sound }) => detailsOf(sound),
    objection: ({ entry }) =>
      entry && !blockOf(entry.sound)
        ? { reason: `grafs cannot work out the length and the seek table of a sound in ${entry.sound.codec}` }
        : undefined,
    write: (edit) => write(source, bank, edit),
  };
}

async function write(source: Source, bank: Bank, edit: Edit<SoundEntry>): Promise<Rewrite<SoundEntry>> {
  requireBareSounds(edit);
  const { littleEndian, rows, data, alignment } = bank;
  const header = copyOf(source.read(0, DATA_SIZE_AT + 4));
  const table = copyOf(source.read(rows.offset, bank.count * bank.rowBytes));
  const dataEnd = Math.min(data.offset + data.size, source.size);
  if (rows.offset < header.length || rows.offset + table.length > data.offset || bank.names.offset > data.offset) {
    throw new GrafsError('unsupported', 'its tables are not before its data', { file: source.name });
  }
  const layout = new Layout(source, data.offset);
  layout.replace(0, header.length, header);
  layout.replace(rows.offset, table.length, table);
  const spots = await layout.placeEntries(edit, { start: data.offset, end: dataEnd, alignment });
  const end = layout.keep(dataEnd, 0, alignment);
  const archive = layout.settle();
  viewOf(header).setUint32(DATA_SIZE_AT, end.offset - data.offset, littleEndian);
  const view = viewOf(table);
  for (const [index, { offset, length }] of spots.entries()) {
    const at = index * bank.rowBytes;
    const setWord = (word: number, value: number): void => view.setUint32(at + 4 * word, value, littleEndian);
    const start = offset - data.offset;
    if (bank.compactFormat !== undefined) {
      setWord(0, compactRow(start / alignment, (spots[index + 1] ?? end).offset - offset - length));
      continue;
    }
    setWord(2, start);
    setWord(3, length);
    const { entry, content } = edit.items[index];
    const frames = entry && content && length !== entry.size ? framesIn(entry.sound, length) : undefined;
    if (!entry || frames === undefined || !blockOf(entry.sound)) continue;
    setWord(0, frames * 16 + (view.getUint32(at, littleEndian) & 15));
    const loop = fittedLoop(entry.sound, frames);
    if (loop) for (const [word, value] of [loop.start, loop.end - loop.start].entries()) setWord(4 + word, value);
  }
  return { archive };
}

function compactRow(units: number, padding: number): number {
  if (units >= 2 ** 21 || padding >= 2 ** 11)
    throw new GrafsError('limit', 'a compact wave bank cannot hold this much');
  return units + padding * 2 ** 21;
}
