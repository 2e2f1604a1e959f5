import { deflate, inflate } from '#platform/zlib';
import { GrafsError, NO_BYTES } from '../../../io/index.js';
import { type Converter, defineConverter } from '../../converter.js';
import { type Dump, isMarshal, RubyString, readMarshal } from '../../ruby/marshal.js';
import { replaceStrings } from '../../ruby/replace-strings.js';
import { UTF8_TEXT } from '../charset.js';

/* An array of sections, each a number, a title, and Ruby source as a zlib stream. They run in this order. */
const MAX_SOURCE_BYTES = 256 * 2 ** 20;
const MAX_TITLE_LENGTH = 60;

export const rpgMakerScripts: Converter<'file'> = defineConverter({
  id: 'rpg-maker-scripts',
  title: 'RPG Maker scripts',
  kind: 'file',
  games: ['RPG Maker XP, VX and VX Ace'],
  extensions: ['.rxdata', '.rvdata', '.rvdata2'],
  output: '.rb',
  detect: (head, { path }) => isMarshal(head) && /\.(rxdata|rvdata2?)$/i.test(path) && startsWithSection(head),

  decode(bytes) {
    let limit = MAX_SOURCE_BYTES;
    return [...sectionsOf(readMarshal(bytes))].map(([name, { stored }]) => {
      const options = { wrapper: 'zlib', capacity: stored.bytes.length * 4, limit } as const;
      const source = stored.bytes.length > 0 ? inflate(stored.bytes, options).output : NO_BYTES;
      limit -= source.length;
      return { name, asset: { extension: '.rb', bytes: source } };
    });
  },

  encode(edits, original) {
    const dump = readMarshal(original as Uint8Array);
    const changes = new Map<RubyString, Uint8Array>();
    for (const [name, code] of sectionsOf(dump)) {
      const source = edits.get(name);
      if (source) changes.set(code, deflate(withoutMark(source), { wrapper: 'zlib', level: 6, windowBits: 15 }));
    }
    return replaceStrings(dump, changes);
  },
});

/** An array whose first member is an array that starts with a number. Game.ini may give the file any name. */
export function startsWithSection(head: Uint8Array): boolean {
  // A count is one byte, or up to four after their number.
  const after = (countAt: number): number => countAt + 1 + (head[countAt] <= 4 ? head[countAt] : 0);
  const section = after(3);
  return /^\[\[[il]$/.test(String.fromCharCode(head[2], head[section], head[after(section + 1)]));
}

/** The code of each section, by its place and title. */
function sectionsOf({ root }: Dump): Map<string, RubyString> {
  const sections = Array.isArray(root) ? root : [];
  return new Map(
    sections.map((section, index) => {
      const [, title, code] = Array.isArray(section) ? section : [];
      if (!(title instanceof RubyString && code instanceof RubyString)) {
        throw new GrafsError('damaged', `section ${index} is not a script`);
      }
      const words = UTF8_TEXT.decode(title.stored.bytes.subarray(0, MAX_TITLE_LENGTH * 4)).match(/[\p{L}\p{N}_]+/gu);
      const name = [String(index).padStart(3, '0'), ...(words ?? [])].join('_');
      return [[...name].slice(0, MAX_TITLE_LENGTH).join(''), code];
    }),
  );
}

/** Notepad starts UTF-8 with a byte-order mark, which the Ruby 1.8 of XP and VX takes for a name. */
function withoutMark(source: Uint8Array): Uint8Array {
  return source[0] === 0xef && source[1] === 0xbb && source[2] === 0xbf ? source.subarray(3) : source;
}
