import { sameChunks } from '../../../archive/compare.js';
import type { Source } from '../../../io/index.js';
import { calculate, operator } from '../../language/operators.js';
import { isBlank } from '../layout/file-map.js';
import { Refusal } from '../refusal.js';
import { type Operand, Traced } from '../trace/numbers.js';
import { type Destination, endOf, type Segment, type Trace } from '../trace/trace.js';
import type { Chunked, Chunker } from './chunks.js';
import { DestinationEdit } from './edits.js';
import type { Encoder } from './encoder.js';
import { distributeLines, isLines } from './lines.js';

/** A stretch of a destination's content that is stored as one: a segment, or a list of chunks. */
interface Section {
  at: number;
  length: number;
  segment?: Segment;
  chunked?: Chunked;
}

/** Plain segments that follow each other in the file, as when only an entry's first bytes are encrypted. */
function areAdjacent(parts: Segment[]): boolean {
  const follows = (part: Segment, before?: Segment): boolean =>
    !before || (part.space === before.space && part.start === endOf(before) && part.at === before.at + before.decoded);
  return (
    parts.length > 1 && parts.every((part, index) => !part.codec && !part.decryption && follows(part, parts[index - 1]))
  );
}

/** One segment in place of adjacent ones. Its bytes go in as they are; the script's next run shows how it cuts them. */
function joined(parts: Segment[], trace: Trace): Segment {
  const add = operator('+', trace.bits);
  const length = endOf(parts[parts.length - 1]) - parts[0].start;
  const storedSize = parts.reduce<Operand>((sum, part) => calculate(add, sum, part.storedSize ?? 0) as Operand, 0);
  return {
    ...parts[0],
    length,
    decoded: length,
    storedSize,
    size: undefined,
    blockSize: undefined,
    cipher: undefined,
    hasUnknownCipher: false,
  };
}

function sectionsOf(parts: Segment[], chunked: Chunked | undefined, size: number): Section[] {
  const sections = parts
    .filter((part) => part.loop !== chunked?.loop || !chunked)
    .map((segment): Section => ({ at: segment.at, length: segment.decoded, segment }));
  if (!chunked) return sections;
  const at = chunked.chunks[0]?.at ?? 0;
  return [...sections, { at, length: (sections.find((section) => section.at > at)?.at ?? size) - at, chunked }].sort(
    (a, b) => a.at - b.at,
  );
}

export interface ContentTools {
  trace: Trace;
  encoder: Encoder;
  chunker: Chunker;
}

/**
 * Shares a destination's new content out among its segments. One section takes up the change in size: the one at `editedAt`,
 * or else the last whose size comes from the file. What the script itself wrote between them is left for it to write again.
 */
export async function distribute(
  { trace, encoder, chunker }: ContentTools,
  destination: Destination,
  content: Source,
  editedAt?: number,
): Promise<DestinationEdit> {
  if (isLines(destination)) return distributeLines(destination, content);
  const edit = new DestinationEdit();
  const oldSize = destination.space?.size ?? destination.entry?.size ?? 0;
  const chunked = chunker.chunksOf(destination);
  let parts = destination.parts.filter((part) => !isBlank(part));
  if (!chunked && content.size !== oldSize && areAdjacent(parts)) {
    for (const part of parts) edit.dropped.add(part);
    parts = [joined(parts, trace)];
  }
  const sections = sectionsOf(parts, chunked, oldSize);
  const isResizable = ({ segment }: Section): boolean =>
    !segment || segment.decryption !== undefined || segment.storedSize instanceof Traced;
  const resizable =
    sections.findLast((section) => editedAt !== undefined && section.at <= editedAt && isResizable(section)) ??
    sections.findLast(isResizable) ??
    sections.at(-1);
  if (!resizable)
    throw new Refusal('the script makes its content, which is stored nowhere', destination.parts[0]?.statement, {
      destination,
    });
  const growth = content.size - oldSize;
  for (const section of sections) {
    const at = section.at + (section.at > resizable.at ? growth : 0);
    const length = section.length + (section === resizable ? growth : 0);
    const { segment } = section;
    if (length < 0 || !content.has(at, length))
      throw new Refusal(
        'it is shorter than the part that the script adds to it',
        (segment ?? section.chunked?.loop)?.statement,
        { destination },
      );
    const part = content.slice(at, length);
    const old =
      sections.length > 1 && length === section.length
        ? destination.space?.content.slice(section.at, length)
        : undefined;
    if (old && (await sameChunks(old.chunks(), part.chunks()))) continue;
    if (segment) edit.stored.set(segment, await encoder.encode(segment, part));
    else await chunker.cut(destination, section.chunked as Chunked, part, edit, encoder);
  }
  return edit;
}
