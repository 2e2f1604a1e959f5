import { deflate, inflate } from '#platform/zlib';
import { FRAME_OPCODE_BYTES } from '../../../formats/python/unpickle.js';
import type { PlacedText } from '../../../formats/python/values.js';
import { Cursor, GrafsError, latin1Bytes, latin1Text, record, u32 } from '../../../io/index.js';
import type { Converter } from '../../converter.js';
import { Splicer, uint32Bytes } from '../../splice.js';
import { UTF8_TEXT } from '../charset.js';
import { defineTable, type Table } from '../table.js';
import type { Message } from '../text.js';
import { readScriptTexts, type ScriptText } from './renpy-statements.js';

/*
 * A signature, a table of slots, and a zlib stream of a pickle in each: the script as parsed in slot 1, and ready for
 * translation in slot 2, which the game prefers. An old file is one bare stream. The MD5 at the end is that of the
 * .rpy. While it matches, the game does not compile the .rpy again, so it is kept.
 */
const SIGNATURE = 'RENPY RPC2';
const Slot = record({ id: u32, offset: u32, size: u32 });
const MAX_SLOTS = 4;
const MAX_PICKLE_BYTES = 256 * 2 ** 20;
const POP = latin1Bytes('0');
const BINUNICODE = latin1Bytes('X');

interface Stream {
  /** Where its row is in the table, if there is one. */
  rowAt?: number;
  offset: number;
  size: number;
}

interface Script extends Stream {
  pickle: Uint8Array;
  texts: ScriptText[];
  frames: number[];
}

export const renpyScript: Converter<'text'> = defineTable({
  id: 'renpy-rpyc',
  title: "Ren'Py compiled script",
  games: ["Ren'Py 6, 7 and 8"],
  extensions: ['.rpyc', '.rpymc'],
  detect: (head, { path }) => hasSlots(head) || (/\.rpym?c$/i.test(path) && head[0] === 0x78),
  read,
});

function hasSlots(bytes: Uint8Array): boolean {
  return latin1Text(bytes.subarray(0, SIGNATURE.length)) === SIGNATURE;
}

/** The streams, the one that the game runs first. */
function streamsOf(bytes: Uint8Array): Stream[] {
  if (!hasSlots(bytes)) return [{ offset: 0, size: bytes.length }];
  const cursor = new Cursor(bytes, SIGNATURE.length);
  const slots: (Stream & { id: number })[] = [];
  while (slots.length < MAX_SLOTS) {
    const slot = { rowAt: cursor.position, ...cursor.record(Slot, 'the table of slots') };
    if (slot.id === 0) break;
    cursor.source.require(slot.offset, slot.size, `slot ${slot.id}`);
    slots.push(slot);
  }
  if (slots.length === 0) throw new GrafsError('damaged', 'it has no script');
  return slots.sort((a, b) => b.id - a.id);
}

function readScript(bytes: Uint8Array, stream: Stream): Script {
  const stored = bytes.subarray(stream.offset, stream.offset + stream.size);
  const options = { wrapper: 'zlib', capacity: stored.length * 4, limit: MAX_PICKLE_BYTES } as const;
  const { output, consumed } = inflate(stored, options);
  return { ...stream, size: consumed, pickle: output, ...readScriptTexts(output) };
}

function read(bytes: Uint8Array): Table | undefined {
  const streams = streamsOf(bytes);
  const main = readScript(bytes, streams[0]);
  if (main.texts.length === 0) return undefined;
  return {
    messages: main.texts.map(({ key, text, comment }) => ({ key, text, comment })),
    write(changes) {
      const names = sharedNames(main.texts);
      const byName = new Map([...changes].map(([index, message]) => [names[index], message]));
      const splicer = new Splicer(bytes);
      const scripts = [main, ...streams.slice(1).map((stream) => readScript(bytes, stream))];
      const sizes = scripts.map((script) => {
        const stored = deflate(rewrite(script, byName), { wrapper: 'zlib', level: 6, windowBits: 15 });
        splicer.replace(script.offset, script.offset + script.size, stored);
        return stored.length;
      });
      const moved = splicer.mover();
      for (const [index, { rowAt, offset }] of scripts.entries()) {
        if (rowAt) splicer.replace(rowAt + 4, rowAt + Slot.size, uint32Bytes(moved(offset)), uint32Bytes(sizes[index]));
      }
      return splicer.finish();
    },
  };
}

/** Names for texts that are the same in both slots, of which only one has identifiers. */
function sharedNames(texts: readonly ScriptText[]): string[] {
  const counts = new Map<string, number>();
  return texts.map(({ scriptLine, text }) => {
    const name = `${scriptLine} ${text}`;
    counts.set(name, (counts.get(name) ?? 0) + 1);
    return `${counts.get(name)} ${name}`;
  });
}

function rewrite({ pickle, texts, frames }: Script, changes: ReadonlyMap<string, Message>): Uint8Array {
  const splicer = new Splicer(pickle);
  // Frames are optional, and their lengths would be wrong.
  for (const at of frames) splicer.replace(at, at + FRAME_OPCODE_BYTES);
  for (const [index, name] of sharedNames(texts).entries()) {
    const change = changes.get(name);
    if (change) replaceString(splicer, texts[index].place, UTF8_TEXT.encode(change));
  }
  return splicer.finish();
}

/** A string that is used again later stays for the memo's sake, and is then dropped for the new one. */
function replaceString(splicer: Splicer, { start, end, memoEnd, isRecalled }: PlacedText, text: Uint8Array): void {
  const literal = [BINUNICODE, uint32Bytes(text.length), text];
  if (isRecalled && memoEnd) splicer.insert(memoEnd, POP, ...literal);
  else splicer.replace(start, end, ...literal);
}
