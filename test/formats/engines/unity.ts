import assert from 'node:assert';
import { be16, be32, be64, bytesOf } from '../../support/bytes.js';
import { CODECS, lengthOf, padding, piecesOf, reader, times } from './common.js';

/** The low bits of `flags` and `blockFlags` are 0 for stored or 2 for LZ4. */
export function buildBundle(
  files,
  { version = 6, engine = '2018.4.1f1', flags = 0x42, blockFlags = 2, blockSize = 1500 } = {},
) {
  const pack = (bytes, bits) => (bits & 2 ? CODECS.lz4.pack(bytes) : bytes);
  const contents = files.map(({ content }) => content);
  const blocks = piecesOf(bytesOf(contents), blockSize).map((block) => ({
    size: block.length,
    stored: pack(block, blockFlags),
  }));
  const directory = bytesOf(
    [
      new Uint8Array(16),
      be32(blocks.length),
      blocks.map(({ size, stored }) => [be32(size), be32(stored.length), be16(blockFlags)]),
    ],
    be32(files.length),
    files.map(({ name, content }, index) => [
      be64(lengthOf(contents.slice(0, index))),
      be64(content.length),
      be32(4),
      `${name}\0`,
    ]),
  );
  const stored = pack(directory, flags);
  const frontWith = (size) => {
    const header = bytesOf(
      'UnityFS\0',
      be32(version),
      `5.x.x\0${engine}\0`,
      be64(size),
      [stored.length, directory.length, flags].map(be32),
    );
    const front = bytesOf(
      header,
      padding(header.length, version >= 7 || engine.startsWith('2019.4.4') ? 16 : 1),
      flags & 0x80 ? [] : stored,
    );
    return [front, padding(front.length, flags & 0x200 ? 16 : 1)];
  };
  const rest = [blocks.map((block) => block.stored), flags & 0x80 ? stored : []];
  return bytesOf(frontWith(lengthOf(frontWith(0), rest)), rest);
}

/** The stored blocks, and the files' contents. */
export function parseBundle(bytes) {
  const input = reader(bytes, 8, false);
  const [version, , engine] = [input.number(4), input.text(), input.text()];
  const [size, storedSize, , flags] = [8, 4, 4, 4].map(input.number);
  assert.equal(size, bytes.length);
  const align = () => input.bytes(padding(input.at, 16).length);
  const unpack = (stored, bits) => (bits & 2 ? CODECS.lz4.unpack(stored) : stored);
  if (version >= 7 || engine.startsWith('2019.4.4')) align();
  const directory = reader(
    unpack(flags & 0x80 ? bytes.subarray(-storedSize) : input.bytes(storedSize), flags),
    16,
    false,
  );
  if (flags & 0x200) align();
  const blocks = times(directory.number(4), () => {
    const [size, storedSize, bits] = [4, 4, 2].map(directory.number);
    const stored = input.bytes(storedSize);
    assert.equal(unpack(stored, bits).length, size);
    return { stored, content: unpack(stored, bits) };
  });
  // AssetsTools.NET throws unless all blocks but the last have one size.
  for (const { content } of blocks.slice(0, -1)) assert.equal(content.length, blocks[0].content.length);
  const stream = bytesOf(blocks.map(({ content }) => content));
  const contents = times(directory.number(4), () => {
    const [offset, size] = [8, 8, 4].map(directory.number);
    directory.text();
    return reader(stream, offset).bytes(size);
  });
  return { blocks: blocks.map(({ stored }) => stored), contents };
}
