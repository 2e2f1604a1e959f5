import { concatBytes, latin1Bytes, latin1Text } from '../io/index.js';

/** Larger text is not merged. */
export const MERGE_LIMIT_BYTES: number = 64 * 2 ** 20;

/** Control characters that no text file has. Tabs, line ends, form feeds, DOS's end mark and escapes may occur. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is looked for
const BINARY = /[\0-\x08\x0e-\x19\x1c-\x1f]/;

/** A text file cut into lines. Outside UTF-16 a character stands for one byte, so the encoding need not be known. */
export interface TextLines {
  /** The byte order mark, one character a byte. */
  mark: string;
  lines: string[];
  /** What follows each line. The last is empty where the file ends without a line end. */
  ends: string[];
  /** The zero bytes after the text, with which some archives fill a sector. */
  padding: number;
}

const UTF16_MARKS: Record<string, string | undefined> = { '\xff\xfe': 'utf-16le', '\xfe\xff': 'utf-16be' };

/** Undefined for what is not text. */
export function splitLines(bytes: Uint8Array): TextLines | undefined {
  if (bytes.length > MERGE_LIMIT_BYTES) return undefined;
  const mark = /^(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?/.exec(latin1Text(bytes.subarray(0, 3)))?.[0] ?? '';
  const wide = UTF16_MARKS[mark];
  const decode = (part: Uint8Array): string => (wide ? new TextDecoder(wide).decode(part) : latin1Text(part));
  let end = bytes.findLastIndex((byte) => byte !== 0) + 1;
  if (wide) end += end % 2;
  if (end > bytes.length || BINARY.test(decode(bytes.subarray(mark.length, Math.min(end, 1024))))) return undefined;
  const text = decode(bytes.subarray(mark.length, end));
  if (BINARY.test(text) || (wide && text.includes('\ufffd'))) return undefined;
  const pieces = text.split(/(\r\n|\n|\r)/);
  if (pieces.at(-1) === '') pieces.pop();
  else pieces.push('');
  return {
    mark,
    lines: pieces.filter((_, index) => index % 2 === 0),
    ends: pieces.filter((_, index) => index % 2 === 1),
    padding: bytes.length - end,
  };
}

export function joinLines({ mark, lines, ends, padding }: TextLines): Uint8Array {
  const text = lines.map((line, index) => line + ends[index]).join('');
  return concatBytes([
    latin1Bytes(mark),
    isWide(mark) ? wideBytes(text, mark) : latin1Bytes(text),
    new Uint8Array(padding),
  ]);
}

export function isWide(mark: string): boolean {
  return UTF16_MARKS[mark] !== undefined;
}

function wideBytes(text: string, mark: string): Uint8Array {
  const view = new DataView(new ArrayBuffer(text.length * 2));
  const isLittleEndian = UTF16_MARKS[mark] === 'utf-16le';
  for (let index = 0; index < text.length; index++) view.setUint16(index * 2, text.charCodeAt(index), isLittleEndian);
  return new Uint8Array(view.buffer);
}

/** The line end that most lines have, if any has one. */
export function usualEnd({ ends }: TextLines): string | undefined {
  const counts = new Map<string, number>();
  for (const end of ends) if (end) counts.set(end, (counts.get(end) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0];
}

export function endsOpen({ ends }: TextLines): boolean {
  return ends.at(-1) === '';
}
