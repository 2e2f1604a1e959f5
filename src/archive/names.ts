import { type Encoding, UTF8 } from '../io/index.js';
import type { RawEntry } from './entry.js';
import { safePath } from './paths.js';

/** The separator that most of an archive's names use, so that new names follow its habit. */
export function usualSeparator(entries: readonly RawEntry[], otherwise: '/' | '\\'): '/' | '\\' {
  let balance = 0;
  for (const { name } of entries) balance += Number(name.includes('/')) - Number(name.includes('\\'));
  if (balance === 0) return otherwise;
  return balance > 0 ? '/' : '\\';
}

/** A list of names as people save it: one a line, with any line ends, stray spaces or quotes, and `#` comments. */
export function parseNameList(text: string): string[] {
  return text
    .split(/[\r\n]+/)
    .map((line) => line.trim().replace(/^"(.*)"$/, '$1'))
    .filter((line) => line !== '' && !line.startsWith('#'));
}

/** Points to `--encoding` where names have bytes that are not UTF-8, and so show as `%B0`. */
export function encodingNotes(entries: readonly RawEntry[], encoding: Encoding): string[] {
  if (encoding !== UTF8) return [];
  const hasEscapes = (name: string): boolean => name.includes('%') && UTF8.encode(name).length < name.length;
  const escaped = entries.find(({ name }) => hasEscapes(name));
  if (!escaped) return [];
  const advice = "--encoding reads them in the game's code page, such as windows-1252 or shift_jis";
  return [`some names are not UTF-8, such as "${safePath(escaped.name)}"; ${advice}`];
}

/** A context's `shareName`, for names that are likely to be read in this order. */
export function nameSharer(knownAt: (index: number) => string | undefined): (name: string) => string {
  let shared = 0;
  return (name) => (name === knownAt(shared) ? (knownAt(shared++) as string) : name);
}
