import { type Edit, hasNewName, type Item, Layout, type Rewrite, type Spot, totalSize } from '../../archive/index.js';
import {
  baseName,
  Cursor,
  concatBytes,
  type Encoding,
  equalBytes,
  JoinedSource,
  latin1Text,
  NO_BYTES,
  type RowOf,
  type Source,
  splitExtension,
  toSource,
} from '../../io/index.js';
import { hasBlankChecksums } from '../common/blank-checksums.js';
import { grouped } from '../common/grouped.js';
import type { VpkFile } from './file.js';
import type { Branch, VpkEntry } from './read.js';
import {
  EMBEDDED,
  Header,
  MAGIC,
  NOTHING,
  Row,
  Sections,
  SIGNATURE,
  SignatureHead,
  signatureEnd,
  TERMINATOR,
} from './structures.js';
import { hasSums, sumsOf, updatedChunkHashes } from './sums.js';

/** Where Valve's own packer starts a new part. */
const PART_BYTES = 200 * 2 ** 20;
const NEW_ROW = { crc: 0, preload: 0, part: EMBEDDED, offset: 0, length: 0, terminator: TERMINATOR };
const NUL = new Uint8Array(1);

interface Leaf {
  branch: Branch;
  stem: Uint8Array;
  row: RowOf<typeof Row>;
  preload: Uint8Array;
}

interface Planned extends Leaf {
  item: Item<VpkEntry>;
  spot?: Spot;
}

/** Only the parts that hold a changed entry are rewritten. */
export async function writeVpk(
  file: VpkFile,
  entries: VpkEntry[],
  treeEnd: number,
  edit: Edit<VpkEntry>,
): Promise<Rewrite<VpkEntry>> {
  const cursor = new Cursor(file.tree);
  const leafOf = ({ branch, nameOffset }: VpkEntry): Leaf => {
    cursor.position = nameOffset;
    const stem = cursor.untilNul();
    const row = cursor.record(Row);
    return { branch, stem, row, preload: cursor.bytes(row.preload) };
  };
  const leaves = edit.items.map((item): Planned => {
    const leaf = item.entry ? leafOf(item.entry) : { row: { ...NEW_ROW }, preload: NO_BYTES };
    return { ...leaf, ...(hasNewName(item) && placeInTree(item, file.context.encoding)), item } as Planned;
  });

  const parts = new Parts(file, entries, totalSize(edit.items.flatMap(({ content }) => content ?? [])));
  for (const { row } of edit.removed.map(leafOf)) parts.holding(row)?.drop(row.offset, row.length);
  for (const leaf of leaves) {
    const { row } = leaf;
    const { content } = leaf.item;
    if (!content) continue;
    leaf.preload = content.head(row.preload);
    const rest = content.slice(leaf.preload.length);
    leaf.spot = parts.holding(row)?.replace(row.offset, row.length, rest);
    if (!leaf.spot && rest.size > 0) [row.part, leaf.spot] = parts.append(rest);
    Object.assign(row, {
      crc: hasBlankChecksums(entries) ? 0 : await edit.checksum(content, 'crc32'),
      preload: leaf.preload.length,
      length: rest.size,
    });
  }
  for (const leaf of leaves) {
    const { part, offset, length } = leaf.row;
    if (!leaf.item.content) leaf.spot = parts.layouts.get(part)?.keep(offset, length);
  }
  const changed = new Map([...parts.layouts].map(([part, layout]) => [part, layout.settle()]));
  for (const { row, spot } of leaves) if (spot) row.offset = spot.offset;

  const sorted = edit.items.some(hasNewName) ? inTreeOrder(leaves) : leaves;
  const tree = concatBytes([...encodeTree(sorted), file.tree.read(treeEnd)]);
  const archive = await encodeDirectory(file, tree, changed);
  changed.delete(EMBEDDED);
  const siblings = new Map([...changed].map(([part, data]) => [file.partName(part), data]));
  return { archive, siblings, order: sorted.map(({ item }) => item) };
}

/** The parts being edited, and the choice of one for new data. */
class Parts {
  readonly layouts = new Map<number, Layout>();
  private readonly file: VpkFile;
  private last: number;
  private filled: number;

  constructor(file: VpkFile, entries: VpkEntry[], newBytes: number) {
    const highest = entries.reduce((most, { part }) => (part < EMBEDDED ? Math.max(most, part) : most), -1);
    // The engine looks for parts only beside a file named like this.
    const outgrows = /_dir\.vpk$/i.test(file.context.fileName) && entries.length === 0 && newBytes > PART_BYTES;
    this.file = file;
    this.last = outgrows ? 0 : highest >= 0 && file.part(highest) ? highest : EMBEDDED;
    this.filled = this.dataOf(this.last).size;
  }

  /** The layout of the part that has an entry's data, if any has. */
  holding({ part, offset, length }: Leaf['row']): Layout | undefined {
    return length > 0 && offset < this.dataOf(part).size ? this.layoutOf(part) : undefined;
  }

  append(content: Source): [part: number, spot: Spot] {
    while (this.last !== EMBEDDED && this.filled > 0 && this.filled + content.size > PART_BYTES)
      this.filled = this.dataOf(++this.last).size;
    this.filled += content.size;
    return [this.last, this.layoutOf(this.last).insert(this.dataOf(this.last).size, content)];
  }

  private dataOf(part: number): Source {
    return this.file.part(part) ?? toSource(NO_BYTES, this.file.partName(part));
  }

  private layoutOf(part: number): Layout {
    if (!this.layouts.has(part)) this.layouts.set(part, new Layout(this.dataOf(part)));
    return this.layouts.get(part) as Layout;
  }
}

/** The engine lowers a path before it looks it up, so it would never find a name with capitals. */
function placeInTree({ name, storedName }: Item<VpkEntry>, encoding: Encoding): Pick<Leaf, 'branch' | 'stem'> {
  const path = storedName ?? name.replace(/[A-Z]+/g, (capitals) => capitals.toLowerCase());
  const leafName = baseName(path);
  const [stem, dotted] = path.endsWith('.') ? [leafName, ''] : splitExtension(leafName);
  const encode = (text: string): Uint8Array => encoding.encode(text || NOTHING);
  return {
    branch: { extension: encode(dotted.slice(1)), folder: encode(path.slice(0, -leafName.length - 1)) },
    stem: encode(stem),
  };
}

/** Gathers each extension and each of its folders in one place. */
function inTreeOrder(leaves: Planned[]): Planned[] {
  return [...grouped(leaves, ({ branch }) => latin1Text(branch.extension)).values()].flatMap((ofExtension) =>
    [...grouped(ofExtension, ({ branch }) => latin1Text(branch.folder)).values()].flat(),
  );
}

function* encodeTree(leaves: Leaf[]): Generator<Uint8Array> {
  let open: Branch | undefined;
  for (const { branch, stem, row, preload } of leaves) {
    const isNewExtension = !open || !equalBytes(open.extension, branch.extension);
    if (isNewExtension || !equalBytes((open as Branch).folder, branch.folder)) {
      if (open) yield new Uint8Array(isNewExtension ? 2 : 1);
      if (isNewExtension) yield* [branch.extension, NUL];
      yield* [branch.folder, NUL];
    }
    open = branch;
    yield* [stem, NUL, Row.encode(row), preload];
  }
  yield new Uint8Array(open ? 3 : 1);
}

async function encodeDirectory(file: VpkFile, tree: Uint8Array, changed: Map<number, Source>): Promise<Source> {
  const { source, version, sections } = file;
  const data = changed.get(EMBEDDED) ?? (file.part(EMBEDDED) as Source);
  const header = Header.encode({ magic: MAGIC, version, treeSize: tree.length });
  if (version === 1) return new JoinedSource(source.name, [header, tree, data]);

  const chunkHashes = await updatedChunkHashes(file, changed);
  const { sums, rest } = file.trailer();
  // Only Valve can sign, and a signature that no longer fits is worse than none.
  const isUnchanged = changed.size === 0 && equalBytes(tree, file.tree.read());
  const signature = isUnchanged || sections.signatureSize === 0 ? undefined : unsigned(rest);
  const junk = rest.slice(Math.min(signatureEnd(rest, 0, sections.signatureSize), rest.size));
  const sizes = Sections.encode({
    ...sections,
    dataSize: data.size,
    chunkHashesSize: chunkHashes.length,
    signatureSize: signature?.length ?? sections.signatureSize,
  });
  const body = new JoinedSource(source.name, [header, sizes, tree, data, chunkHashes]);
  const newSums = hasSums(file) ? await sumsOf(body, toSource(tree), chunkHashes.length) : sums;
  return new JoinedSource(source.name, [body, newSums, ...(signature ? [signature, junk] : [rest])]);
}

function unsigned(signature: Source): Uint8Array {
  if (!signature.startsWith(SIGNATURE)) return NO_BYTES;
  return SignatureHead.encode(
    { keySize: 0, signatureSize: 0, reserved: 0 },
    signature.read(0, SignatureHead.size, 'the signature'),
  );
}
