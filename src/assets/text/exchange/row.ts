import { GrafsError } from '../../../io/index.js';

/** One entry of a translator's file. */
export interface Row {
  key: string | undefined;
  /** The text that was translated. */
  source: string;
  translation: string;
  line: number;
  isFuzzy?: boolean;
}

export function syntaxError(line: number, reason: string, hint?: string): GrafsError {
  return new GrafsError('damaged', `line ${line}: ${reason}`, { hint });
}

/** gettext reserves NUL and EOT, so they are written as their symbols. */
export function withSymbols(text: string): string {
  return text.replaceAll('\0', '␀').replaceAll('\x04', '␄');
}

export function withoutSymbols(text: string): string {
  return text.replaceAll('␀', '\0').replaceAll('␄', '\x04');
}

/** A translator's file as text. A byte-order mark overrules `charset`. */
export function decodeFile(bytes: Uint8Array, charset: string, hint: string): string {
  const marked = { 65534: 'utf-16le', 65279: 'utf-16be', 61371: 'utf-8' }[(bytes[0] << 8) | bytes[1]];
  try {
    return new TextDecoder(marked ?? charset, { fatal: true }).decode(bytes);
  } catch (cause) {
    throw new GrafsError('damaged', `it is not valid ${(marked ?? charset).toUpperCase()} text`, { hint, cause });
  }
}
