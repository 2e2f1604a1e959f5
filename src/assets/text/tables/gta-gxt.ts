import {
  bytes as bytesField,
  Cursor,
  concatBytes,
  GrafsError,
  latin1Text,
  record,
  u32,
  untilNul,
} from '../../../io/index.js';
import type { AssetContext, Converter } from '../../converter.js';
import { Splicer, uint32Bytes } from '../../splice.js';
import { stringAt } from '../charset.js';
import { packStrings } from '../string-pool.js';
import { defineTable, hexKey, type Table, textBudget } from '../table.js';
import { chooseFont } from './gta-fonts.js';

/*
 * GTA III has one TKEY chunk of keys and one TDAT chunk of texts. Vice City has a pair for each mission, listed in a
 * TABL chunk. San Andreas puts a version and the bits of a character before that, and has hashes for keys.
 */
const SectionRow = record({ name: bytesField(8), offset: u32 });
const NamedKey = record({ offset: u32, name: bytesField(8) });
const HashedKey = record({ offset: u32, hash: u32 });
const SIGNATURES = ['TKEY', 'TABL', '\x04\0\x08\0TABL', '\x04\0\x10\0TABL'];

interface Key {
  name: string;
  /** Where its row is, which starts with `offset`. */
  at: number;
  offset: number;
  string: Uint8Array;
}

interface Section {
  keys: Key[];
  dataStart: number;
  dataEnd: number;
}

export const gtaGxt: Converter<'text'> = defineTable({
  id: 'gta-gxt',
  title: 'GTA text table',
  games: ['GTA III', 'GTA: Vice City', 'GTA: San Andreas'],
  extensions: ['.gxt'],
  detect(head) {
    const start = latin1Text(head.subarray(0, 20));
    return start.startsWith('TKEY') || (SIGNATURES.some((sign) => start.startsWith(sign)) && start.includes('MAIN'));
  },
  read,
});

/** Returns the chunk's size. */
function enterChunk(cursor: Cursor, tag: string): number {
  if (cursor.source.startsWith(tag, cursor.position)) return cursor.skip(4).u32(`the ${tag} chunk`);
  throw new GrafsError('damaged', `a ${tag} chunk is missing`, { offset: cursor.position });
}

async function read(bytes: Uint8Array, context: AssetContext): Promise<Table> {
  const cursor = new Cursor(bytes);
  const isGta3 = cursor.source.startsWith('TKEY');
  const isHashed = bytes[0] === 4;
  const unitBytes = isHashed ? cursor.skip(2).u16('the header') / 8 : 2;
  if (unitBytes !== 1 && unitBytes !== 2) throw new GrafsError('damaged', 'its characters are not of 8 or 16 bits');
  const rows = isGta3
    ? []
    : cursor.table(SectionRow, Math.floor(enterChunk(cursor, 'TABL') / SectionRow.size), 'TABL', (row, at) => ({
        ...row,
        at,
      }));
  const spend = textBudget(bytes.length);

  const readSection = (prefix: string, start: number): Section => {
    // Every section but the first repeats its name.
    cursor.position = cursor.source.startsWith('TKEY', start) ? start : start + 8;
    const size = enterChunk(cursor, 'TKEY');
    spend(size * 32);
    const names = isHashed
      ? cursor.table(HashedKey, size >>> 3, 'TKEY', ({ offset, hash }, at) => ({ at, offset, name: hexKey(hash) }))
      : cursor.table(NamedKey, Math.floor(size / NamedKey.size), 'TKEY', ({ offset, name }, at) => ({
          at,
          offset,
          name: latin1Text(untilNul(name)),
        }));
    const data = cursor.bytes(enterChunk(cursor, 'TDAT'), 'the TDAT chunk');
    const keys = names.map(({ at, offset, name }) => {
      if (offset > data.length) throw new GrafsError('damaged', `the text of ${name} is missing`, { offset: at });
      const string = stringAt(data, offset, unitBytes);
      spend(string.length);
      return { name: prefix + name, at, offset, string };
    });
    return { keys, dataStart: cursor.position - data.length, dataEnd: cursor.position };
  };

  const sections = isGta3
    ? [readSection('', 0)]
    : rows.map(({ name, offset }) => readSection(`${latin1Text(untilNul(name))}/`, offset));
  const keys = sections.flatMap((section) => section.keys);
  const strings = keys.map(({ string }) => string);
  const font = await chooseFont(strings, unitBytes, isGta3, context);
  return {
    messages: keys.map(({ name, string }) => ({ key: name, text: font.decode(string) })),
    write(changes) {
      const splicer = new Splicer(bytes);
      const texts = new Map([...changes].map(([index, message]) => [keys[index], font.encode(message)]));
      for (const section of sections) {
        if (section.keys.some((key) => texts.has(key))) rewrite(splicer, section, texts, new Uint8Array(unitBytes));
      }
      const moved = splicer.mover();
      for (const { at, offset } of rows) splicer.setUint32(at + 8, moved(offset));
      return splicer.finish();
    },
  };
}

function rewrite(splicer: Splicer, section: Section, texts: Map<Key, Uint8Array>, nul: Uint8Array): void {
  const { keys, dataStart, dataEnd } = section;
  const { pool, offsets } = packStrings(
    keys.map((key) => ({
      offset: key.offset,
      bytes: concatBytes([texts.get(key) ?? key.string, nul]),
      isChanged: texts.has(key),
    })),
  );
  for (const [index, { at }] of keys.entries()) splicer.setUint32(at, offsets[index]);
  // The sections after it stay on multiples of four.
  const padding = new Uint8Array((dataEnd - dataStart - pool.length) & 3);
  splicer.replace(dataStart - 4, dataEnd, uint32Bytes(pool.length + padding.length), pool, padding);
}
