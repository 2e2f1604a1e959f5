import {
  type Directory,
  type Edit,
  hasNewName,
  type RawEntry,
  type Rewrite,
  spelling,
  usualSeparator,
} from '../../archive/index.js';
import { nextRgssKey } from '../../codecs/ciphers/rgss-key.js';
import {
  type Content,
  Cursor,
  concatBytes,
  copyOf,
  type Encoding,
  GrafsError,
  JoinedSource,
  LIMITS,
  record,
  type Source,
  u32,
} from '../../io/index.js';
import { isJunk } from './junk.js';
import { contentCipher, HEADER_BYTES, NAME_BYTES } from './keys.js';

/**
 * Version 1 has no table. Each file is its name's length, the name, its size and its content. One key stream runs
 * through the lengths, names and sizes of the whole archive, and each content branches off from it.
 */
const FIRST_KEY = 0xdeadcafe | 0;
const Word = record({ value: u32 });

interface ChainedEntry extends RawEntry {
  /** Where its name's length lies. */
  start: number;
  /** The key at `start`. */
  startKey: number;
}

class KeyChain {
  key: number;

  constructor(key: number) {
    this.key = key;
  }

  word(value: number): number {
    const result = (value ^ this.key) >>> 0;
    this.key = nextRgssKey(this.key);
    return result;
  }

  /** Each byte uses up a whole key. */
  name(bytes: Uint8Array): Uint8Array {
    const result = copyOf(bytes);
    for (let at = 0; at < result.length; at++) result[at] = this.word(result[at]);
    return result;
  }
}

export function readVersion1(source: Source, encoding: Encoding): Directory<ChainedEntry> {
  const cursor = new Cursor(source, HEADER_BYTES);
  const chain = new KeyChain(FIRST_KEY);
  const entries: ChainedEntry[] = [];
  try {
    while (cursor.remaining > 0 && entries.length <= LIMITS.entries) {
      const start = cursor.position;
      const startKey = chain.key;
      if (entries.length > 0 && isJunk(source, start, startKey)) break;
      const name = encoding.decode(readName(cursor, chain));
      const size = chain.word(cursor.u32("a file's size"));
      const cipher = contentCipher(chain.key);
      entries.push({ name, source, offset: cursor.position, storedSize: size, size, cipher, start, startKey });
      cursor.skip(size);
    }
  } catch (error) {
    if (!(error instanceof GrafsError) || error.code !== 'damaged' || entries.length === 0) throw error;
    return { entries, failure: error };
  }
  const end = Math.min(cursor.position, source.size);
  const junk = entries.length > LIMITS.entries ? 0 : source.size - end;
  return {
    entries,
    notes: junk > 0 ? [`the archive is followed by ${junk} other bytes, which an update keeps`] : [],
    write: (edit) => write(source, end, entries, encoding, edit),
  };
}

function readName(cursor: Cursor, chain: KeyChain): Uint8Array {
  const offset = cursor.position;
  const length = chain.word(cursor.u32("a name's length"));
  if (length <= NAME_BYTES) return chain.name(cursor.bytes(length, 'a name'));
  throw new GrafsError('damaged', `a name cannot be ${length} bytes long`, {
    offset,
    hint: 'The file is damaged, or its game uses a key of its own.',
  });
}

async function write(
  source: Source,
  end: number,
  entries: ChainedEntry[],
  encoding: Encoding,
  edit: Edit<ChainedEntry>,
): Promise<Rewrite<ChainedEntry>> {
  const separator = usualSeparator(entries, '\\');
  const cursor = new Cursor(source);
  const chain = new KeyChain(FIRST_KEY);
  const pieces: Content[] = [source.slice(0, HEADER_BYTES)];
  for (const item of edit.items) {
    const { entry, content } = item;
    const startKey = chain.key;
    cursor.position = entry?.start ?? 0;
    const plainName =
      entry && !hasNewName(item)
        ? readName(cursor, new KeyChain(entry.startKey))
        : encoding.encode(spelling(item, separator));
    const size = content?.size ?? (entry as ChainedEntry).size;
    const word = (value: number): Uint8Array => Word.encode({ value: chain.word(value) });
    const head = concatBytes([word(plainName.length), chain.name(plainName), word(size)]);
    if (item.operation === 'keep' && entry?.startKey === startKey) {
      pieces.push(source.slice(entry.start, head.length + size));
      continue;
    }
    // Removing or renaming a file changes the key of each one after it. Enciphering with the old key deciphers.
    const { offset, cipher } = entry ?? {};
    const plain = content ?? (await edit.store(source.slice(offset as number, size), { cipher }));
    pieces.push(head, await edit.store(plain, { cipher: contentCipher(chain.key) }));
  }
  return { archive: new JoinedSource(source.name, [...pieces, source.slice(end)]) };
}
