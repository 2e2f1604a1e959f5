import { fileTypeOf } from '../../io/file-types.js';
import { type Encoding, GrafsError, latin1Bytes, latin1Text, untilNul } from '../../io/index.js';
import { bareName, hashAsName, hashBytes, hashName } from './hash.js';

/** Enough of an entry to tell its kind and to read the name in a WVL header. */
export const HEAD_BYTES = 20;
const WVL_NAME = { start: 8, end: 20 };
const TEMPLATE_LETTERS = ['', 'a', 'b', 'c', 'd', 'e', 'f', 't', 'x'];
const TEMPLATE_NUMBERS = 10_000;

const KIND_NAMES = ['wvl', 'pcx', 'png', 'dds', 'bmp', 'wav'];
const WVL_MARK = [0x9c, 0, 0, 0];

/** The extension of the content, if it is of a kind that the games use. */
function kindOf(head: Uint8Array): string | undefined {
  if (WVL_MARK.every((byte, at) => head[4 + at] === byte)) return 'wvl';
  const extension = fileTypeOf(head)?.extension;
  return KIND_NAMES.find((name) => name === extension);
}

/** Finds the names behind hashes. Hashes collide easily, so a candidate must also fit the content. */
export class NameRecovery {
  private readonly listed = new Map<number, string[]>();

  constructor(names: readonly string[], encoding: Encoding) {
    for (const name of names) {
      const bare = bareName(name).replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
      try {
        const hash = hashName(bare, encoding);
        this.listed.set(hash, [...(this.listed.get(hash) ?? []), bare]);
      } catch (error) {
        // A name that the encoding cannot spell is in no archive.
        if (!(error instanceof GrafsError)) throw error;
      }
    }
  }

  nameOf(hash: number, head: Uint8Array): string {
    const kind = kindOf(head);
    if (kind === 'wvl')
      return storedName(hash, head) ?? this.listedName(hash, kind) ?? templateName(hash) ?? hashAsName(hash, kind);
    return this.listedName(hash, kind) ?? hashAsName(hash, kind ?? 'bin');
  }

  /** A listed name is the user's word, so it is turned down only where its extension contradicts the content. */
  private listedName(hash: number, kind: string | undefined): string | undefined {
    const candidates = this.listed.get(hash);
    if (!candidates) return undefined;
    const extensionOf = (name: string): string => name.slice(name.lastIndexOf('.') + 1);
    return (
      candidates.find((name) => extensionOf(name) === kind) ??
      candidates.find((name) => !KIND_NAMES.includes(extensionOf(name))) ??
      (kind ? undefined : candidates[0])
    );
  }
}

/** A WVL holds the name of its source picture, such as `c0067.tif` for `0067.wvl`. */
function storedName(hash: number, head: Uint8Array): string | undefined {
  const source = latin1Text(untilNul(head.subarray(WVL_NAME.start, WVL_NAME.end))).toLowerCase();
  const name = `${source.split('.')[0]}.wvl`;
  return [name.replace(/^c/, ''), name].find((candidate) => hashBytes(latin1Bytes(candidate)) === hash);
}

let template: Map<number, number> | undefined;

/** The first of `0000.wvl` … `9999.wvl`, `0000a.wvl` … `9999x.wvl` with this hash. */
function templateName(hash: number): string | undefined {
  template ??= indexTemplate();
  const index = template.get(hash);
  if (index === undefined) return undefined;
  const number = String(index % TEMPLATE_NUMBERS).padStart(4, '0');
  return `${number}${TEMPLATE_LETTERS[Math.floor(index / TEMPLATE_NUMBERS)]}.wvl`;
}

/** Filled backwards, so that the earliest name of each hash remains. */
function indexTemplate(): Map<number, number> {
  const indices = new Map<number, number>();
  for (let row = TEMPLATE_LETTERS.length - 1; row >= 0; row--) {
    const name = latin1Bytes(`0000${TEMPLATE_LETTERS[row]}.wvl`);
    for (let number = TEMPLATE_NUMBERS - 1; number >= 0; number--) {
      for (let digit = 3, rest = number; digit >= 0; digit--, rest = (rest / 10) | 0) name[digit] = 0x30 + (rest % 10);
      indices.set(hashBytes(name), row * TEMPLATE_NUMBERS + number);
    }
  }
  return indices;
}
