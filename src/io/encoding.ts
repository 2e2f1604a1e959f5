import { concatBytes, equalBytes } from './bytes.js';
import { GrafsError } from './errors.js';

/** Turns stored names into text and back. */
export interface Encoding {
  readonly name: string;
  decode(bytes: Uint8Array): string;
  /** Throws where the encoding has no bytes for a character. */
  encode(text: string): Uint8Array;
}

const utf8Decoder = new TextDecoder('utf-8', { ignoreBOM: true });
const utf8Encoder = new TextEncoder();
const ESCAPED_BYTE = /%([89A-F][0-9A-F])/;

/** The default. A name that is not UTF-8 shows its high bytes as `%83`, so that it stays distinct and maps back. */
export const UTF8: Encoding = {
  name: 'utf-8',
  decode(bytes) {
    const text = utf8Decoder.decode(bytes);
    if (!text.includes('\uFFFD') || equalBytes(utf8Encoder.encode(text), bytes)) return text;
    return Array.from(bytes, (byte) =>
      byte < 0x80 ? String.fromCharCode(byte) : `%${byte.toString(16).toUpperCase()}`,
    ).join('');
  },
  encode(text) {
    if (!ESCAPED_BYTE.test(text)) return utf8Encoder.encode(text);
    const pieces = text.split(ESCAPED_BYTE);
    const unescaped = concatBytes(
      pieces.map((piece, index) => (index % 2 ? Uint8Array.of(Number.parseInt(piece, 16)) : utf8Encoder.encode(piece))),
    );
    return UTF8.decode(unescaped) === text ? unescaped : utf8Encoder.encode(text);
  },
};

/** Loads an encoding by any common label: `shift_jis`, `gbk`, `windows-1251`, `cp437`, `932`. */
export async function loadEncoding(name: string): Promise<Encoding> {
  // The layout of a GTA font is for tables of text alone, and says nothing of names.
  if (/^(utf-?8|gta-(western|russian|polish))$/i.test(name)) return UTF8;
  const iconv = await import('iconv-lite');
  if (!iconv.encodingExists(name)) {
    throw new GrafsError('usage', `unknown encoding "${name}"`, { hint: 'Try shift_jis, gbk, windows-1252 or cp437.' });
  }
  return {
    name,
    decode: (bytes) => iconv.decode(bytes, name),
    encode(text) {
      const encoded = iconv.encode(text, name);
      if (iconv.decode(encoded, name) !== text)
        throw new GrafsError('refused', `"${text}" cannot be written in ${name}`);
      return encoded;
    },
  };
}
