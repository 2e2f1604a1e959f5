import type { AssetContext } from '../../converter.js';
import { type Charset, loadCharset, UTF16_TEXT } from '../charset.js';
import { cannotHold } from '../table.js';

/* A GXT holds positions in the game's font. They agree with ASCII, and nothing in the file names the rest. */
const FIRST_EXTRA = 0x80;
const FONTS = {
  western: 'ÀÁÂÄÆÇÈÉÊËÌÍÎÏÒÓÔÖÙÚÛÜßàáâäæçèéêëìíîïòóôöùúûüÑñ¿¡',
  russian: 'АБВГДЕЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯабвгдежзийклмнопрстуфхцчшщъыьэюя',
  polish: `${'ŚŹŁĄ ĆĘŃÓŻ'.padEnd(23)}śźłą ćęńóż`,
};
type FontName = keyof typeof FONTS;

/** A position that the font has no known letter for is shown as this plus the position, a private-use character. */
const UNKNOWN_GLYPHS = 0xf0000;
/** After GTA III, the western font has its inverted exclamation mark where ASCII has `^`. */
const CARET = 0x5e;
const FIRST_IDEOGRAPH = 0x2e80;

function codesOf(bytes: Uint8Array, unitBytes: number): number[] {
  if (unitBytes === 1) return Array.from(bytes);
  return Array.from({ length: bytes.length >> 1 }, (_, index) => bytes[2 * index] | (bytes[2 * index + 1] << 8));
}

function fontCharset(name: FontName, unitBytes: number, isGta3: boolean): Charset {
  const letters = new Map<number, string>();
  for (let code = 1; code < FIRST_EXTRA; code++) letters.set(code, String.fromCharCode(code));
  for (const [index, letter] of [...FONTS[name]].entries())
    if (letter !== ' ') letters.set(FIRST_EXTRA + index, letter);
  if (name === 'western' && !isGta3) letters.set(CARET, '¡').delete(FIRST_EXTRA + FONTS.western.indexOf('¡'));
  const codes = new Map([...letters].map(([code, letter]) => [letter, code]));
  const hint = 'If you have changed the font, name its layout with --encoding.';
  return {
    decode: (bytes) =>
      codesOf(bytes, unitBytes)
        .map((code) => letters.get(code) ?? String.fromCodePoint(UNKNOWN_GLYPHS + code))
        .join(''),
    encode(message) {
      const stored = Array.from(message.text.normalize(), (character) => {
        const code = codes.get(character) ?? (character.codePointAt(0) as number) - UNKNOWN_GLYPHS;
        if (code > 0 && code < 256 ** unitBytes) return code;
        throw cannotHold(message, character, `the game's ${name} font`, hint);
      });
      return unitBytes === 1 ? Uint8Array.from(stored) : new Uint8Array(Uint16Array.from(stored).buffer);
    },
  };
}

/** A code page, as fan translations use with a font of their own. GTA III and Vice City give each byte two. */
async function codePage(name: string, unitBytes: number): Promise<Charset> {
  const charset = await loadCharset(name);
  if (unitBytes === 1 || /^utf-?16/i.test(name)) return charset;
  return {
    decode: (bytes) => charset.decode(Uint8Array.from(codesOf(bytes, unitBytes))),
    encode: (message) => new Uint8Array(Uint16Array.from(charset.encode(message)).buffer),
  };
}

/** The font that the user names, or else the one that the mix of codes and the file's name point to. */
export async function chooseFont(
  strings: readonly Uint8Array[],
  unitBytes: number,
  isGta3: boolean,
  { path, options, warn }: AssetContext,
): Promise<Charset> {
  const named = options.encoding?.toLowerCase().replace(/^gta-/, '');
  if (named && Object.hasOwn(FONTS, named)) return fontCharset(named as FontName, unitBytes, isGta3);
  if (named) return codePage(named, unitBytes);
  const letters = strings.flatMap((string) => codesOf(string, unitBytes).filter((code) => code > 0x40));
  const share = (from: number, to: number): number =>
    letters.filter((code) => code >= from && code < to).length / letters.length;
  if (share(FIRST_IDEOGRAPH, 0x8000) > 0.1) return UTF16_TEXT;
  // Only the Russian font has letters past the western one's last.
  const isRussian = share(FIRST_EXTRA, 0xc0) > 0.5 && share(0xb1, 0xc0) > 0.05;
  if (isRussian) return fontCharset('russian', unitBytes, isGta3);
  if (share(FIRST_EXTRA, 0x10000) > 0.25) {
    warn('its font is not one that grafs knows, so letters outside ASCII may be shown wrongly; try --encoding');
  }
  return fontCharset(isGta3 && /polish\.gxt$/i.test(path) ? 'polish' : 'western', unitBytes, isGta3);
}
