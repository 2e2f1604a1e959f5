import { loadEncoding } from '../../io/index.js';
import { cannotHold } from './table.js';
import type { Message } from './text.js';

/** How a table stores its text. */
export interface Charset {
  decode(bytes: Uint8Array): string;
  /** Refuses a character that it has no bytes for, naming the message. */
  encode(message: Message): Uint8Array;
}

const utf8Decoder = new TextDecoder('utf-8', { ignoreBOM: true });
const utf8Encoder = new TextEncoder();

export const UTF8_TEXT: Charset = {
  decode: (bytes) => utf8Decoder.decode(bytes),
  encode: ({ text }) => utf8Encoder.encode(text),
};

const utf16Decoder = new TextDecoder('utf-16le', { ignoreBOM: true });

export const UTF16_TEXT: Charset = {
  decode: (bytes) => utf16Decoder.decode(bytes),
  encode: ({ text }) => new Uint8Array(Uint16Array.from(text.split(''), (unit) => unit.charCodeAt(0)).buffer),
};

export async function loadCharset(name = 'utf-8'): Promise<Charset> {
  if (/^utf-?8$/i.test(name)) return UTF8_TEXT;
  const encoding = await loadEncoding(name);
  const tryEncoding = (text: string): Uint8Array | undefined => {
    try {
      return encoding.encode(text);
    } catch {
      return undefined;
    }
  };
  return {
    decode: encoding.decode,
    encode(message) {
      // macOS and some editors store an accent apart from its letter, which no code page does.
      const text = message.text.normalize();
      const bytes = tryEncoding(message.text) ?? tryEncoding(text);
      if (bytes) return bytes;
      throw cannotHold(message, [...text].find((character) => !tryEncoding(character)) ?? text, name);
    },
  };
}

/** The bytes from `start` up to a NUL of `unitBytes` bytes, or to the end. */
export function stringAt(bytes: Uint8Array, start: number, unitBytes: number): Uint8Array {
  let end = start;
  while (end + unitBytes <= bytes.length && (bytes[end] | bytes[end + unitBytes - 1]) !== 0) end += unitBytes;
  return bytes.subarray(start, end);
}
