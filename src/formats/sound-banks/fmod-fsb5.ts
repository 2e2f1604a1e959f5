import {
  type Directory,
  defineFormat,
  type Edit,
  type Format,
  type RawEntry,
  type ReadContext,
  type Rewrite,
  signatureBid,
} from '../../archive/index.js';
import { alignUp, Cursor, concatBytes, GrafsError, JoinedSource, type Source, toSource } from '../../io/index.js';
import {
  ALIGNMENT,
  CHUNK,
  describeRow,
  encodeRow,
  Header,
  type Row,
  readTable,
  type Table,
  words,
} from './fsb5-table.js';
import { mpegFrames, vorbisPackets } from './packets.js';
import { requireBareSounds } from './replacements.js';
import { BANK_SOUND, blockOf, detailsOf, fittedLoop, rawName, type StoredSound } from './stored-sound.js';

interface SoundEntry extends RawEntry {
  row: Row;
  sound: StoredSound;
  /** The bytes up to the next sound. */
  room: number;
}

const [SHORT_BLOCK, LONG_BLOCK] = [256, 2048];
/** Below it, libvorbis has only one mode. */
const FIRST_RATE_WITH_LONG_BLOCKS = 15_000;

export const fmodFsb5: Format = defineFormat<SoundEntry>({
  id: 'fmod-fsb5',
  title: 'FMOD sound bank',
  games: ['Unity', "Don't Starve", 'and other games with FMOD'],
  extensions: ['.fsb'],
  versions: 'FSB5',
  operations: ['replace'],
  limits: { archiveBytes: 2 ** 32 - 1 },
  holdsAssets: true,
  detect: (source) => signatureBid(source, 'FSB5'),
  read,
});

function read(source: Source, { encoding }: ReadContext): Directory<SoundEntry> {
  const table = readTable(source);
  const { header, rows } = table;
  const namesStart = table.rowsStart + header.rowBytes;
  const dataStart = namesStart + header.nameBytes;
  const [offsets, names] = [new Cursor(source, namesStart), new Cursor(source)];
  const entries = rows.map((row, index): SoundEntry => {
    if (header.nameBytes > 0) names.position = namesStart + offsets.u32('the table of names');
    const name = header.nameBytes > 0 ? encoding.decode(names.untilNul()) : '';
    const sound = describeRow(row, header);
    const room = Math.max((rows[index + 1]?.offset ?? header.dataBytes) - row.offset, 0);
    const size = Math.min(sizeOf(sound) ?? room, room);
    const extent = { source, offset: dataStart + row.offset, storedSize: size, size };
    return {
      name: rawName(name || String(index), sound),
      ...extent,
      hint: { type: BANK_SOUND, data: sound },
      row,
      sound,
      room,
    };
  });
  return {
    entries,
    details: ({ sound }) => detailsOf(sound),
    objection: ({ entry }) =>
      entry && !blockOf(entry.sound) && entry.sound.codec !== 'vorbis' && entry.sound.codec !== 'mpeg'
        ? { reason: `grafs cannot work out the length of a sound in ${entry.sound.codec}, which the bank has to give` }
        : undefined,
    write: (edit) => write(source, table, edit),
  };
}

/** Only the frames tell data from the padding after it. */
function sizeOf(sound: StoredSound): number | undefined {
  const block = blockOf(sound);
  return block?.bytes ? Math.ceil(sound.frames / block.frames) * block.bytes : undefined;
}

function write(source: Source, table: Table, edit: Edit<SoundEntry>): Rewrite<SoundEntry> {
  requireBareSounds(edit);
  const { header, rowsStart } = table;
  const rows: Uint8Array[] = [];
  const data: Source[] = [];
  let offset = 0;
  const order = edit.items.map((item) => {
    const entry = item.entry as SoundEntry;
    const replaced = item.content && replacement(entry, item.content, edit.force);
    const stored = replaced?.content ?? source.slice(entry.offset, entry.room);
    rows.push(encodeRow({ ...(replaced?.row ?? entry.row), offset }));
    const isUnpadded = !replaced && item === edit.items[edit.items.length - 1];
    const padded = isUnpadded ? stored : paddedTo(stored, alignUp(stored.size, ALIGNMENT));
    data.push(padded);
    offset += padded.size;
    return replaced ? { ...item, content: blockOf(entry.sound) ? stored : padded } : item;
  });
  // The table keeps its size, since no chunk changes its own.
  const newRows = concatBytes(rows);
  const dataStart = rowsStart + header.rowBytes + header.nameBytes;
  const pieces = [
    toSource(Header.encode({ ...header, dataBytes: offset })),
    source.slice(Header.size, rowsStart - Header.size),
    toSource(newRows),
    source.slice(rowsStart + newRows.length, dataStart - rowsStart - newRows.length),
    ...data,
    source.slice(dataStart + header.dataBytes),
  ];
  return { archive: new JoinedSource(source.name, pieces), order };
}

function paddedTo(content: Source, size: number): Source {
  return size === content.size
    ? content
    : new JoinedSource(content.name, [content, toSource(new Uint8Array(size - content.size))]);
}

/** New data, filled up to a whole block, and the row with its length, its loop and its table for seeking. */
function replacement(entry: SoundEntry, content: Source, force = false): { row: Row; content: Source } {
  const { row, sound } = entry;
  const block = blockOf(sound);
  const stored = block?.bytes ? paddedTo(content, alignUp(content.size, block.bytes)) : content;
  const packets = block ? [] : packetsOf(sound, content.read());
  const counted = block?.bytes ? (stored.size / block.bytes) * block.frames : (packets[packets.length - 1]?.frame ?? 0);
  if (counted === 0 && !force) {
    const hint = 'Give it data like that which extract writes without --convert.';
    throw new GrafsError('refused', `the new "${entry.name}" is not raw ${sound.codec}`, { hint });
  }
  // A sound may end inside its last block, which only the old length can tell.
  const frames = counted === 0 || (stored.size === entry.size && counted >= sound.frames) ? sound.frames : counted;
  const loop = fittedLoop(sound, frames);
  const chunks = row.chunks.map(({ type, bytes }) => {
    if (type === CHUNK.loop && loop)
      return { type, bytes: concatBytes([words(loop.start, Math.max(loop.end - 1, 0)), bytes.subarray(8)]) };
    return { type, bytes: type === CHUNK.vorbis && bytes.length >= 8 ? withSeekPoints(bytes, packets) : bytes };
  });
  return { row: { ...row, frames, chunks }, content: stored };
}

/** Where each packet starts, and how many frames have been played after it. */
interface Packet {
  offset: number;
  frame: number;
}

function packetsOf({ codec, rate }: StoredSound, data: Uint8Array): Packet[] {
  let [frame, lastBlock] = [0, 0];
  const placed = ({ byteOffset }: Uint8Array, frames: number): Packet => {
    frame += frames;
    return { offset: byteOffset - data.byteOffset, frame };
  };
  if (codec === 'mpeg') return mpegFrames(data).map(({ bytes, frames }) => placed(bytes, frames));
  return (codec === 'vorbis' ? vorbisPackets(data, rate >= FIRST_RATE_WITH_LONG_BLOCKS) : []).map(
    ({ bytes, isLong }) => {
      const [before, block] = [lastBlock, isLong ? LONG_BLOCK : SHORT_BLOCK];
      lastBlock = block;
      const packet = placed(bytes, before && (before + block) / 4);
      return { ...packet, offset: packet.offset - 2 };
    },
  );
}

/** After the CRC and a size come pairs of a frame and its packet's offset. As many as before are spread evenly. */
function withSeekPoints(chunk: Uint8Array, packets: Packet[]): Uint8Array {
  const count = packets.length > 0 ? (chunk.length - 8) >> 3 : 0;
  const points = Array.from({ length: count }, (_, index) => {
    const { frame, offset } = packets[Math.floor(((index + 1) * packets.length) / (count + 1))];
    return words(frame, offset);
  });
  return concatBytes([chunk.subarray(0, 8), ...points, chunk.subarray(8 + 8 * count)]);
}
