import {
  ALL_OPERATIONS,
  ContentReader,
  type Directory,
  defineFormat,
  type Edit,
  type Extent,
  hasNewName,
  type Item,
  type ReadContext,
  type Rewrite,
  signatureBid,
} from '../archive/index.js';
import type { CipherSpec, CodecSpec } from '../codecs/index.js';
import {
  bytes,
  Cursor,
  concatBytes,
  copyOf,
  type Field,
  GrafsError,
  JoinedSource,
  LIMITS,
  latin1Bytes,
  latin1Text,
  NO_BYTES,
  record,
  type Source,
  toSource,
  u16be,
  u32be,
  viewOf,
} from '../io/index.js';
import { decryptBytes, encryptBytes } from './common/apply-codec.js';
import { placeAfterIndex } from './common/leading-index.js';
import { asciiUpper, compareText, encodeNames, keepsNames, type NamedEntry } from './common/stored-items.js';

/**
 * PSARC, big-endian: the Header, a Row for each file, the stored size of every block, then the blocks. The first file
 * is the manifest, with the names of the others. The game finds a file by the MD5 of its name.
 */
const Header = record({
  signature: bytes(4),
  major: u16be,
  minor: u16be,
  method: bytes(4),
  dataStart: u32be,
  rowSize: u32be,
  count: u32be,
  blockSize: u32be,
  flags: u32be,
});
const Row = record({ digest: bytes(16), firstBlock: u32be, size: bigEndian(5), offset: bigEndian(5) });
const FLAG = { ignoresCase: 1, absolutePaths: 2, encrypted: 4 };
const CODECS: Record<string, CodecSpec | undefined> = {
  zlib: { name: 'zlib' },
  lzma: { name: 'lzma_86head' },
  oodl: { name: 'oodle' },
};
/** Every copy of Rocksmith 2014 masks its tables with this one key. */
const ROCKSMITH: CipherSpec = {
  name: 'aes_256_cfb',
  key: latin1Bytes(
    '\xc5\x3d\xb2\x38\x70\xa1\xa2\xf7\x1c\xae\x64\x06\x1f\xdd\x0e\x11\x57\x30\x9d\xc8\x52\x04\xd4\xc5\xbf\xdf\x25\x09\x0d\xf2\x57\x2c',
  ),
};

function bigEndian(size: number): Field<number> {
  const raw = bytes(size);
  return {
    size,
    read: (view, at) => raw.read(view, at).reduce((sum, byte) => sum * 256 + byte, 0),
    write: (view, at, value, label) =>
      raw.write(
        view,
        at,
        Uint8Array.from({ length: size }, (_, index) => Math.floor(value / 256 ** (size - 1 - index)) % 256),
        label,
      ),
  };
}

interface PsarcEntry extends NamedEntry {
  digest: Uint8Array;
  parts: Extent[];
}

type DigestedItem = Item<PsarcEntry> & { digest: Uint8Array };

export const sonyPsarc = defineFormat<PsarcEntry>({
  id: 'sony-psarc',
  title: 'PlayStation PSARC',
  games: ['Rocksmith 2014', "No Man's Sky", 'The Last of Us', 'Other PlayStation 3 and Vita games'],
  extensions: ['.psarc', '.pak'],
  versions: "1.2 to 1.4 with zlib or LZMA, and Rocksmith's",
  operations: ALL_OPERATIONS,
  limits: { archiveBytes: 2 ** 40 - 1 },
  detect: (source) => signatureBid(source, 'PSAR\0\x01'),
  read,
  create: {
    blank(fileName) {
      const dataStart = Header.size + Row.size;
      const fields = { major: 1, minor: 4, dataStart, rowSize: Row.size, count: 1, blockSize: 0x10000 };
      const header = Header.encode({ signature: latin1Bytes('PSAR'), method: latin1Bytes('zlib'), ...fields });
      return { [fileName]: concatBytes([header, Row.encode({ offset: dataStart })]) };
    },
  },
});

async function read(source: Source, { encoding }: ReadContext): Promise<Directory<PsarcEntry>> {
  const header = new Cursor(source).record(Header, 'the header');
  const { dataStart, blockSize, flags } = header;
  const codec = CODECS[latin1Text(header.method)];
  if (!codec) throw new GrafsError('unsupported', `the compression "${latin1Text(header.method)}" is not supported`);
  if (header.rowSize !== Row.size || blockSize < 256 || header.count === 0)
    throw new GrafsError('damaged', 'its header has impossible sizes');
  const stored = source.read(Header.size, dataStart - Header.size, 'the file table');
  const table = new Cursor(flags & FLAG.encrypted ? await decryptBytes(ROCKSMITH, stored) : stored);
  const rows = table.table(Row, header.count, 'the file table', (row) => row);
  // A block that is stored whole has the size 0.
  const Block = record({ size: bigEndian(Math.ceil(Math.log2(blockSize) / 8)) });
  const blocks = table.table(
    Block,
    Math.floor(table.remaining / Block.size),
    'the block table',
    ({ size }) => size || blockSize,
  );
  if (rows.reduce((sum, { size }) => sum + Math.ceil(size / blockSize), 0) > blocks.length + LIMITS.entries) {
    throw new GrafsError('damaged', 'its files have far more blocks than its block table');
  }
  const [manifest, ...entries] = rows.map(({ digest, firstBlock, size, offset }): PsarcEntry => {
    if (size > 0 && firstBlock + size / blockSize > blocks.length)
      throw new GrafsError('damaged', 'a file runs past the end of the block table');
    let storedSize = 0;
    const parts = blocks.slice(firstBlock, firstBlock + Math.ceil(size / blockSize)).map((length, index): Extent => {
      const partSize = Math.min(blockSize, size - index * blockSize);
      const isPlain = length === partSize || length === blockSize;
      const part = {
        source,
        offset: offset + storedSize,
        storedSize: isPlain ? partSize : length,
        size: partSize,
        codec: isPlain ? undefined : codec,
      };
      storedSize += part.storedSize;
      return part;
    });
    return { name: '', source, offset, storedSize, size, parts, digest, nameBytes: NO_BYTES };
  });
  if (manifest.size > LIMITS.bufferBytes / 4)
    throw new GrafsError('limit', `its list of names takes ${manifest.size} bytes`);
  let list = '';
  for await (const chunk of new ContentReader().chunks(manifest)) list += latin1Text(chunk);
  const separator = list.includes('\0') ? '\0' : '\n';
  const names = list.split(separator);
  if (names.length < entries.length) throw new GrafsError('damaged', 'its list of names is too short');
  const root = flags & FLAG.absolutePaths || names[0].startsWith('/') ? '/' : '';
  entries.forEach((entry, index) => {
    entry.nameBytes = latin1Bytes(names[index]);
    entry.name = encoding.decode(entry.nameBytes).replace(/^\//, '');
  });

  const write = async (edit: Edit<PsarcEntry>): Promise<Rewrite<PsarcEntry>> => {
    const order: (DigestedItem & { nameBytes: Uint8Array })[] = [];
    for (const item of encodeNames(edit.items, encoding, (name) => root + name)) {
      const hashed = flags & FLAG.ignoresCase ? latin1Bytes(asciiUpper(latin1Text(item.nameBytes))) : item.nameBytes;
      order.push({
        ...item,
        digest: hasNewName(item) ? await edit.checksum(toSource(hashed), 'md5') : (item.entry as PsarcEntry).digest,
      });
    }
    const byDigest = (a: { digest: Uint8Array }, b: { digest: Uint8Array }): number =>
      compareText(latin1Text(a.digest), latin1Text(b.digest));
    if (entries.every((entry, index) => index === 0 || byDigest(entries[index - 1], entry) <= 0)) order.sort(byDigest);
    const newList =
      order.map(({ nameBytes }) => latin1Text(nameBytes)).join(separator) +
      (entries.length > 0 && list.endsWith(separator) ? separator : '');
    const content = keepsNames(edit) ? undefined : toSource(latin1Bytes(newList));
    const items: DigestedItem[] = [
      { operation: 'keep' as const, name: '', entry: manifest, content, digest: manifest.digest },
      ...order,
    ];

    const packed: Source[][] = [];
    for (const { content } of items) packed.push(content ? await packBlocks(content, blockSize, codec, edit) : []);
    const sizes = items.map(({ entry, content }, place) =>
      content ? packed[place].map(({ size }) => size) : (entry?.parts ?? []).map(({ storedSize }) => storedSize),
    );
    const blocksStart = Header.size + items.length * Row.size;
    const index = new Uint8Array(blocksStart + sizes.flat().length * Block.size);
    const { archive, spots } = await placeAfterIndex(
      source,
      { dataStart },
      { bytes: index, order: items },
      edit.removed,
      (content, _, place) => new JoinedSource(content.name, packed[place]),
    );
    const view = viewOf(index);
    let firstBlock = 0;
    items.forEach(({ digest, entry, content }, place) => {
      Row.write(view, Header.size + place * Row.size, {
        digest,
        firstBlock,
        size: (content ?? entry)?.size,
        offset: spots[place].offset,
      });
      for (const size of sizes[place])
        Block.write(view, blocksStart + firstBlock++ * Block.size, { size: size === blockSize ? 0 : size });
    });
    if (flags & FLAG.encrypted) index.set(await encryptBytes(ROCKSMITH, index.subarray(Header.size)), Header.size);
    index.set(Header.encode({ dataStart: index.length, count: items.length }, copyOf(source.head(Header.size))));
    return { archive, order };
  };
  return { entries, variant: flags & FLAG.encrypted ? 'rocksmith' : latin1Text(header.method), write };
}

async function packBlocks(
  content: Source,
  blockSize: number,
  codec: CodecSpec,
  edit: Pick<Edit, 'store'>,
): Promise<Source[]> {
  // Readers tell a compressed block by the header of zlib's highest level.
  const original = codec === CODECS.zlib ? toSource(Uint8Array.of(0x78, 0xda)) : undefined;
  const blocks: Source[] = [];
  for (let at = 0; at < content.size; at += blockSize) {
    const plain = content.slice(at, Math.min(blockSize, content.size - at));
    const packed = codec === CODECS.oodl ? plain : await edit.store(plain, { codec }, original);
    blocks.push(packed.size < plain.size ? packed : plain);
  }
  return blocks;
}
