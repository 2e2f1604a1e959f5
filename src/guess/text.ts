import { alignUp } from '../io/index.js';
import { BYTE, type Region, USUAL_TYPES } from './region.js';
import type { NameCoding } from './rows.js';

export const LONGEST_NAME = 260;

const USUAL = /[\w ./\\:$#@~()&+'!,-]/;
/** 2 for a character that names usually have, 1 for one that they may have. */
const CHARACTERS = Uint8Array.from({ length: 256 }, (_, byte) => {
  if (USUAL.test(String.fromCharCode(byte))) return 2;
  return byte < 0x20 || byte === 0x7f || byte === 0xff ? 0 : 1;
});

export const mayBeInName = (byte: number): boolean => byte > 0 && CHARACTERS[byte] > 0;
export const isUsualInName = (byte: number): boolean => byte > 0 && CHARACTERS[byte] === 2;

/** Whether four characters could be a chunk's tag. */
export const isTag = (text: string): boolean => /^[A-Za-z][\w ]{3}$/.test(text);

/** The text at a place, one character a unit, up to the first that no name has. */
export function textAt(region: Region, at: number, mostBytes: number, isWide = false): string {
  const step = isWide ? 2 : 1;
  let text = '';
  for (let next = at; next + step <= at + mostBytes; next += step) {
    const code = region.byte(next) + (isWide ? region.byte(next + 1) * 256 : 0);
    if (code < 256 && !mayBeInName(code)) break;
    text += String.fromCharCode(code);
  }
  return text;
}

const HAS_EXTENSION = /[^.]\.[a-z\d_]{1,8}$/i;

/** How unlikely it is that bytes which are no name would read like this, in bits. Below zero, they are no name. */
export function nameBits(padded: string): number {
  const name = padded.trimEnd();
  let bits = 0;
  for (let index = 0; index < name.length; index++) bits += isUsualInName(name.charCodeAt(index)) ? 0.8 : -1.5;
  // Names in other scripts have nothing usual but their extension.
  if (name.length > 3 && HAS_EXTENSION.test(name)) return 3 + Math.min(Math.max(bits, 0), 6) + bits / 1000;
  return /^(.)\1{3,}$/.test(name) ? 0 : Math.min(bits, 5) + bits / 1000;
}

/** Where a name that starts at `head` ends, with its terminator and padding. -1 if no name starts there. */
export function nameEnd(region: Region, head: number, coding: NameCoding): number {
  const { length, terminator, isWide, alignment } = coding;
  const origin = coding.alignsInFile ? 0 : head;
  const step = isWide ? 2 : 1;
  const stated = length ? region.number(head + length.at, length.type) * (length.countsBytes ? 1 : step) : undefined;
  const room = stated ?? LONGEST_NAME * step;
  if (room === 0 || room > LONGEST_NAME * step || room % step !== 0) return -1;
  let used = 0;
  while (used < room && isNameUnit(region, head + used, isWide)) used += step;
  if (used === 0) return -1;
  const next = region.byte(head + used);
  if (stated === undefined) return next === terminator ? origin + alignUp(head - origin + used + step, alignment) : -1;
  return used === stated || (next === 0 && stated - used <= 16) ? head + alignUp(stated, alignment) : -1;
}

function isNameUnit(region: Region, at: number, isWide: boolean): boolean {
  return mayBeInName(region.byte(at)) && (!isWide || region.byte(at + 1) === 0);
}

/** A place where a name may start, and one way in which its end may be marked. */
export interface NameStart {
  head: number;
  coding: NameCoding;
}

const LENGTH_TYPES = [...USUAL_TYPES, BYTE];
/** Other fields may lie between a name and its length. */
const FARTHEST_LENGTH = 60;
const TERMINATORS = [0, 0x0a];

/** The first `most` runs of text in a range, each with every coding that explains where it ends. A name with a
 * terminator may start up to `mostSkipped` characters into its run. */
export function nameStarts(region: Region, from: number, to: number, most: number, mostSkipped = 0): NameStart[] {
  const starts: NameStart[] = [];
  for (let at = from, runs = 0; at < to && runs < most; at++) {
    if (!isUsualInName(region.byte(at))) continue;
    const isWide = region.byte(at + 1) === 0 && isUsualInName(region.byte(at + 2)) && region.byte(at + 3) === 0;
    const text = textAt(region, at, LONGEST_NAME, isWide);
    if (text.length < 2 || Math.max(nameBits(text.slice(0, 4)), nameBits(text.slice(0, 8)) - 3) < 1.5) continue;
    // The last bytes of the field before a name may look like text themselves.
    for (let skipped = 0; skipped < Math.min(isWide ? 2 : 5, text.length - 1); skipped++) {
      const head = at + skipped * (isWide ? 2 : 1);
      for (const coding of codingsAt(region, head, isWide))
        if (coding.length || skipped <= mostSkipped) starts.push({ head, coding });
    }
    runs++;
    at += (isWide ? (/^[\0-\xff]*/.exec(text)?.[0].length ?? 0) : text.length) * (isWide ? 2 : 1) - 1;
  }
  return starts;
}

function codingsAt(region: Region, head: number, isWide: boolean): NameCoding[] {
  const codings: NameCoding[] = TERMINATORS.map((terminator) => ({
    length: undefined,
    terminator,
    isWide,
    alignment: 1,
  }));
  const visible = textAt(region, head, LONGEST_NAME, isWide).length;
  for (let distance = 0; distance <= FARTHEST_LENGTH; distance++) {
    for (const type of LENGTH_TYPES) {
      const at = -distance - type.bytes;
      const value = region.number(head + at, type);
      for (const countsBytes of isWide ? [false, true] : [true]) {
        const units = isWide && countsBytes ? value / 2 : value;
        const isClose = distance === 0 || (type.bytes > 1 && units >= visible - 3);
        if (units >= 2 && isClose)
          codings.push({ length: { at, type, countsBytes }, terminator: 0, isWide, alignment: 1 });
      }
    }
  }
  // A length just before the name is the most telling, so it is tried first.
  const isCounted = ({ length }: NameCoding): number =>
    Number(length !== undefined && length.at === -length.type.bytes);
  return codings.filter((coding) => nameEnd(region, head, coding) > 0).sort((a, b) => isCounted(b) - isCounted(a));
}
