import type { Format, ReadContext } from '../archive/index.js';
import { CLASSIC_FORMATS } from '../catalogue/classic-formats.js';
import { Catalogue, type Descriptor } from '../catalogue/descriptor.js';
import { ENGINE_FORMATS } from '../catalogue/formats.js';
import { PICTURE_FORMATS } from '../catalogue/pictures.js';
import { SOUND_FORMATS } from '../catalogue/sounds.js';
import { fileTypeOf } from '../io/file-types.js';
import { EMPTY_FOLDER, GrafsError, JoinedSource, latin1Bytes, Source } from '../io/index.js';
import { type Span, trueEnd } from './archive-ends.js';
import type { Signature } from './signatures.js';

const formats = new Catalogue<Format>([...ENGINE_FORMATS, ...CLASSIC_FORMATS, ...PICTURE_FORMATS, ...SOUND_FORMATS]);

/** Shorter signatures, and those that are mostly zeros, turn up too often by chance. A program's is not the archive's own. */
const isTelling = (bytes: string): boolean =>
  bytes.length >= 4 && bytes.replaceAll('\0', '').length >= 2 && fileTypeOf(latin1Bytes(bytes)) === undefined;

/** The signatures of the formats that grafs reads. */
export function archiveSignatures(): Signature<Descriptor>[] {
  return formats.descriptors.flatMap((kind) =>
    (kind.magic ?? [])
      .map((magic) =>
        typeof magic === 'string' ? { bytes: magic, at: 0, kind } : { bytes: magic[1], at: magic[0], kind },
      )
      .filter(({ bytes, at }) => isTelling(bytes) && at <= 16),
  );
}

/** Notes how far a reader has read. Readers buffer, so its tables may end well before that. */
class WatchedSource extends Source {
  reached = 0;
  private readonly inner: Source;

  constructor(inner: Source) {
    super(inner.name, inner.size);
    this.inner = inner;
  }

  protected fill(target: Uint8Array, offset: number): void {
    this.inner.readInto(target, offset);
    this.reached = Math.max(this.reached, offset + target.length);
  }
}

/** The entries' names and where the last ends, if a format reads this source without fault. */
async function listing(
  format: Format,
  source: Source,
  context: ReadContext,
): Promise<{ names: string; spans: Span[]; end: number } | undefined> {
  try {
    const bid = format.detect(source, context);
    if (!bid || bid === 'no' || (typeof bid === 'object' && bid.score === 0)) return undefined;
    const { entries, failure } = await format.read(source, context);
    for (const entry of entries) entry.locate?.();
    const spans = entries.flatMap((entry) => entry.parts ?? [entry]).filter((extent) => extent.storedSize > 0);
    if (
      failure ||
      entries.some(({ damage }) => damage) ||
      spans.some((span) => !span.source.has(span.offset, span.storedSize))
    )
      return undefined;
    const own = spans
      .flatMap((span) => span.source.spans(span.offset, span.storedSize))
      .filter((span) => span.source === source);
    const end = own.reduce((most, { offset, length }) => Math.max(most, offset + length), 0);
    return spans.length > 0 ? { names: entries.map(({ name }) => name).join('\0'), spans: own, end } : undefined;
  } catch (error) {
    if (error instanceof GrafsError) return undefined;
    throw error;
  }
}

/**
 * The length of an archive at the start of `rest`: the shortest at which its format still reads the same entries. That
 * takes in a table at its end without knowing the format's layout.
 */
export async function measureArchive(
  descriptor: Descriptor,
  rest: Source,
  outer: ReadContext,
): Promise<{ length: number; extension: string } | undefined> {
  const format = await formats.load(descriptor);
  const extension = format.extensions[0]?.slice(1) ?? 'bin';
  const context = {
    ...outer,
    fileName: `scanned.${extension}`,
    folder: EMPTY_FOLDER,
    isFormatGiven: false,
    close: undefined,
  };
  const whole = new WatchedSource(rest);
  const listed = await listing(format, whole, context);
  if (!listed) return undefined;
  const listingOf = (source: Source): ReturnType<typeof listing> => listing(format, new WatchedSource(source), context);
  // A last entry that takes whatever follows it would hide the rest of the file.
  if (listed.end === rest.size) {
    const longer = await listingOf(new JoinedSource(rest.name, [rest, new Uint8Array(1)]));
    if (longer && longer.end > rest.size) return undefined;
  }
  const isEnough = async (length: number): Promise<boolean> =>
    (await listingOf(rest.slice(0, length)))?.names === listed.names;
  let [short, enough] = [listed.end, Math.max(listed.end, whole.reached)];
  if (await isEnough(short)) enough = short;
  while (enough - short > 1) {
    const middle = Math.floor((short + enough) / 2);
    if (await isEnough(middle)) enough = middle;
    else short = middle;
  }
  return { length: trueEnd(descriptor.id, rest, listed.spans, enough), extension };
}
