import type { Item, RawEntry } from '../../archive/index.js';
import { alignUp, latin1Text, type Source, splitExtension, viewOf } from '../../io/index.js';
import { dataOf } from '../common/stored-items.js';

// Games hand a SARC's textures and shaders to the GPU where they lie, so each needs an alignment that no table states.

const LEAST = 4;
const MOST = 0x2000;
const BY_EXTENSION: Record<string, number> = {
  '.gtx': 0x2000,
  '.bffnt': 0x2000,
  '.sharc': 0x1000,
  '.sharcb': 0x1000,
  '.baglmf': 0x80,
  '.bclim': 0x80,
  '.bcfnt': 0x80,
  '.ksky': 8,
  '.bksky': 8,
};
const SWITCH_HEADER_BYTES = 32;
const IMAGE_FOOTER_BYTES = 40;

const isAlignment = (value: number): boolean => value > 0 && value <= MOST && (value & (value - 1)) === 0;

/** The alignment that a file's own header or footer asks for. */
function statedAlignment(content: Source): number {
  if (content.size < IMAGE_FOOTER_BYTES) return LEAST;
  const head = content.head(SWITCH_HEADER_BYTES);
  // A nested archive's entries are aligned from its start, and Wii U models hold textures.
  if (content.startsWith('SARC')) return MOST;
  const mark = latin1Text(head.subarray(12, 14));
  const hasSwitchHeader =
    (mark === '\xff\xfe' || mark === '\xfe\xff') && viewOf(head).getUint32(28, mark === '\xff\xfe') === content.size;
  if (hasSwitchHeader) return 2 ** head[14];
  if (content.startsWith('FRES')) return MOST;
  const footer = content.read(content.size - IMAGE_FOOTER_BYTES);
  if (latin1Text(footer.subarray(0, 4)) !== 'FLIM') return LEAST;
  return viewOf(footer).getUint16(32, footer[4] === 0xff);
}

/** What the old archive shows: for each extension, the least alignment that explains the padding before its files. */
function observedAlignments(entries: readonly RawEntry[], indexEnd: number): Map<string, number> {
  const alignments = new Map<string, number>();
  let end = indexEnd;
  for (const { name, offset, size } of entries.toSorted((a, b) => a.offset - b.offset)) {
    let alignment = LEAST;
    while (alignment < MOST && alignUp(end, alignment) < offset && offset % (2 * alignment) === 0) alignment *= 2;
    const [, extension] = splitExtension(name);
    // The padding before the first file is for the sake of all of them.
    if (end > indexEnd || entries.length === 1)
      alignments.set(extension, Math.max(alignment, alignments.get(extension) ?? 0));
    end = Math.max(end, offset + size);
  }
  return alignments;
}

/** The alignment of each item. An old entry is never given more than it had, unless its content is new. */
export function alignmentsOf(items: readonly Item[], entries: readonly RawEntry[], indexEnd: number): number[] {
  const observed = observedAlignments(entries, indexEnd);
  const usual = [...observed.values()].reduce(
    (least, alignment) => Math.min(least, alignment),
    observed.size ? MOST : LEAST,
  );
  return items.map((item) => {
    const [, extension] = splitExtension(item.name);
    const stated = statedAlignment(dataOf(item));
    const needed = Math.max(BY_EXTENSION[extension] ?? LEAST, isAlignment(stated) ? stated : LEAST);
    let alignment = Math.max(needed, observed.get(extension) ?? usual);
    while (item.entry && item.entry.offset % alignment !== 0 && (!item.content || alignment > needed)) alignment /= 2;
    return alignment;
  });
}
