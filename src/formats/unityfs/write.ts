import { type Edit, Layout, loadAlgorithms, observedAlignment, type Rewrite } from '../../archive/index.js';
import { concatBytes, equalBytes, JoinedSource, record, type Source, toSource, u32be } from '../../io/index.js';
import { refuseKeepingDamaged } from '../common/damaged-rows.js';
import { withRanges } from '../common/stored-ranges.js';
import { BlockRow, type BlockStream, codecOf, METHOD_MASK } from './blocks.js';
import {
  ALIGNMENT,
  type Bundle,
  type BundleEntry,
  blocksStartOf,
  Flag,
  HASH_BYTES,
  Header,
  NodeRow,
  RESOURCE_NAME,
  SERIALIZED,
} from './read.js';

const Count = record({ count: u32be });
const LZ4_BLOCK_BYTES = 128 * 1024;
const LARGEST_BLOCK_BYTES = 2 ** 32 - 1;
/** A block that is read from its start, as the one block of an LZMA or uncompressed bundle is. */
const STREAMED = 0x40;

interface NewBlock {
  size: number;
  flags: number;
  stored: Source;
}

export async function writeBundle(bundle: Bundle, edit: Edit<BundleEntry>): Promise<Rewrite<BundleEntry>> {
  const { source, header, stream, directory, bodyStart } = bundle;
  refuseKeepingDamaged(edit);
  const rangeOf = ({ node }: BundleEntry): { offset: number; storedSize: number } => ({
    offset: node.offset,
    storedSize: node.size,
  });
  const isAligned = observedAlignment(bundle.entries.map((entry) => ({ ...entry, ...rangeOf(entry) }))) >= ALIGNMENT;
  const layout = new Layout(stream);
  const area = { start: 0, end: stream.size, alignment: isAligned ? ALIGNMENT : 1 };
  const spots = await layout.placeEntries(withRanges(edit, rangeOf), area);
  await loadAlgorithms({ name: '', source, offset: 0, storedSize: 0, size: 0, parts: stream.blocks });
  const blocks = await packBlocks(stream, layout.settle(), edit);

  const nodes = edit.items.flatMap(({ operation, entry, name }, index) => {
    const flags = entry?.node.flags ?? (RESOURCE_NAME.test(name) ? 0 : SERIALIZED);
    const { offset, length: size } = spots[index];
    return [
      NodeRow.encode({ offset, size, flags }),
      entry && operation !== 'rename' ? entry.storedName : bundle.encoding.encode(name),
      new Uint8Array(1),
    ];
  });
  const newDirectory = concatBytes([
    directory.subarray(0, HASH_BYTES),
    Count.encode({ count: blocks.length }),
    ...blocks.map((block) => BlockRow.encode({ ...block, storedSize: block.stored.size })),
    Count.encode({ count: edit.items.length }),
    ...nodes,
    directory.subarray(bundle.directoryUsed),
  ]);
  const storedDirectory = equalBytes(newDirectory, directory)
    ? bundle.storedDirectory
    : await edit.store(toSource(newDirectory), { codec: codecOf(header.flags) }, bundle.storedDirectory);

  const [before, after] = header.flags & Flag.directoryLast ? [[], [storedDirectory]] : [[storedDirectory], []];
  const paddingSize = blocksStartOf(header.flags, bodyStart, storedDirectory.size) - bodyStart - (before[0]?.size ?? 0);
  const oldBlocksEnd = stream.blocks.reduce((end, { storedSize }) => end + storedSize, bundle.blocksStart);
  const unknownEnd = Math.max(
    Math.min(header.size - (after.length ? header.storedDirectorySize : 0), source.size),
    oldBlocksEnd,
  );
  const body = new JoinedSource(source.name, [
    source.slice(bundle.headerOffset + Header.size, bodyStart - bundle.headerOffset - Header.size),
    ...before,
    new Uint8Array(paddingSize),
    ...blocks.map(({ stored }) => stored),
    source.slice(oldBlocksEnd, unknownEnd - oldBlocksEnd),
    ...after,
  ]);
  const newHeader = Header.encode({
    size: bundle.headerOffset + Header.size + body.size,
    storedDirectorySize: storedDirectory.size,
    directorySize: newDirectory.length,
    flags: header.flags,
  });
  const rest = source.slice(after.length ? header.size : unknownEnd);
  return { archive: new JoinedSource(source.name, [source.slice(0, bundle.headerOffset), newHeader, body, rest]) };
}

/**
 * Cuts the edited stream into blocks. AssetsTools.NET finds a block by division, so all but the last have one size.
 * An old block that falls on such a place whole is copied, not compressed again.
 */
async function packBlocks(stream: BlockStream, edited: Source, edit: Edit<BundleEntry>): Promise<NewBlock[]> {
  const model = stream.blocks.find(({ codec }) => codec) ?? stream.blocks[0];
  const flags = model?.flags ?? STREAMED;
  const isSolid = stream.blocks.length < 2 && (flags & STREAMED || model.codec?.name === 'lzma');
  const blockSize = isSolid
    ? LARGEST_BLOCK_BYTES
    : stream.blocks.reduce(
        (largest, { size }) => Math.max(largest, size),
        stream.blocks.length < 2 ? LZ4_BLOCK_BYTES : 1,
      );
  const original = model?.source.slice(model.offset, model.storedSize);
  const blocks: NewBlock[] = [];
  let packedEnd = 0;
  const packUpTo = async (end: number): Promise<void> => {
    while (packedEnd < end) {
      const content = edited.slice(packedEnd, Math.min(blockSize, end - packedEnd));
      const stored = await edit.store(content, { codec: model?.codec }, original);
      const { size } = content;
      const isWorthIt = isSolid || stored.size < size;
      blocks.push(isWorthIt ? { size, flags, stored } : { size, flags: flags & ~METHOD_MASK, stored: content });
      packedEnd += size;
    }
  };

  let position = 0;
  for (const { source, offset, length } of edited.spans()) {
    const isUntouched = length === edited.size && length === stream.size;
    const mayReuse = source === stream && (!isSolid || isUntouched);
    for (let index = stream.blockAt(offset); mayReuse && index < stream.blocks.length; index++) {
      const block = stream.blocks[index];
      const start = stream.starts[index] - offset;
      if (start + block.size > length) break;
      const isLast = position + start + block.size === edited.size;
      const fitsGrid = (position + start) % blockSize === 0 && (block.size === blockSize || isLast);
      if (start < 0 || !(fitsGrid || isUntouched)) continue;
      await packUpTo(position + start);
      blocks.push({ size: block.size, flags: block.flags, stored: block.source.slice(block.offset, block.storedSize) });
      packedEnd += block.size;
    }
    position += length;
  }
  await packUpTo(edited.size);
  return blocks;
}
