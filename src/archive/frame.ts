import { JoinedSource, NO_BYTES, type Source } from '../io/index.js';
import type { Directory, Format, Frame, ReadContext } from './format.js';

/** Reads the archive inside a frame. An edit puts the frame's bytes back, since the game expects them. */
export async function readFramed(
  source: Source,
  format: Format,
  context: ReadContext,
  frame?: Frame,
): Promise<Directory> {
  if (!frame) return format.read(source, context);
  const { before, after, signature: { offset, bytes } = { offset: 0, bytes: NO_BYTES } } = frame;
  const inner = source.slice(before, source.size - before - after);
  const directory = await format.read(overwritten(inner, offset, bytes), context);
  const { write } = directory;
  return {
    ...directory,
    notes: [...notesOn(frame), ...(directory.notes ?? [])],
    write:
      write &&
      (async (edit) => {
        const rewrite = await write.call(directory, edit);
        if (!rewrite.archive) return rewrite;
        const signed = overwritten(rewrite.archive, offset, inner.read(offset, bytes.length));
        const parts = [source.slice(0, before), signed, source.slice(source.size - after)];
        return { ...rewrite, archive: new JoinedSource(source.name, parts) };
      }),
  };
}

function overwritten(source: Source, offset: number, bytes: Uint8Array): Source {
  if (bytes.length === 0) return source;
  return new JoinedSource(source.name, [source.slice(0, offset), bytes, source.slice(offset + bytes.length)]);
}

function notesOn({ before, after, signature }: Frame): string[] {
  return [
    before > 0 && `the archive starts after ${before} other bytes, which an update keeps`,
    after > 0 && `the archive is followed by ${after} other bytes, which an update keeps`,
    signature !== undefined && 'its signature is not the usual one; an update keeps it as it is',
  ].filter((note) => note !== false);
}
