import { ContentReader, damageOf, type RawEntry } from '../../archive/index.js';
import { fileTypeOf, looksLikeText } from '../../io/file-types.js';
import { copyOf, GrafsError, latin1Text, NO_BYTES } from '../../io/index.js';

// A game's cipher leaves no mark in the index, and the engine runs it over every file. So it is told from the content.

const SAMPLED_ENTRIES = 1000;
const PROBED_ENTRIES = 4;
const SHORTEST_PROBED = 8;
const HEAD_BYTES = 256;
/** Files whose first bytes are known. */
const SIGNED = /\.(png|jpe?g|bmp|tlg|ogg|opus|wav|webp|ttf|otf|wmv|mp4|dll|tpm)$/i;
const SCRIPT = /\.(tjs|ks|txt|csv|ini|asd|sli|func)$/i;
/** The engine's own pictures, scrambled or packed text, and bytecode. */
const ENGINE_SIGNATURE = /^(TLG[056]\.0|\xfe\xfe|TJS2|mdf\0|PSB\0|BM|MZ)/;

export interface Candidate extends RawEntry {
  isProtected: boolean;
}

type Verdict = 'encrypted' | 'plain' | 'unknown';

/** Whether the files are encrypted. Checksums are tried only on files of up to `mostBytes`. */
export async function judgeEncryption(entries: readonly Candidate[], mostBytes: number): Promise<Verdict> {
  const step = Math.ceil(entries.length / SAMPLED_ENTRIES);
  const usable = entries.filter(
    (entry, index) => index % step === 0 && entry.size >= SHORTEST_PROBED && !damageOf(entry),
  );
  const flagged = usable.filter(({ isProtected }) => isProtected);
  const suspects = flagged.length > 0 ? flagged : usable;
  const summed = suspects.filter(({ checksum, size }) => checksum && size <= mostBytes);
  const missed = await countMissedSums(smallest(summed));
  // Stock sums are of the plain content. One miss alone is more likely damage.
  if (missed >= (flagged.length > 0 ? 1 : 2)) return 'encrypted';

  const heads: { name: string; head: Uint8Array }[] = [];
  for (const pattern of [SIGNED, SCRIPT]) {
    for (const entry of smallest(suspects.filter(({ name }) => pattern.test(name)))) {
      const head = await headOf(entry);
      if (head.length > 0) heads.push({ name: entry.name, head });
    }
  }
  if (heads.some(({ name, head }) => looksPlain(name, head))) return 'plain';
  // Some packers sum the encrypted bytes. With no flag, odd content under right sums takes stronger proof.
  const hasRightSums = summed.length > 0 && missed === 0;
  const isSuspect = flagged.length > 0 || (!hasRightSums && heads.length > 1);
  if (heads.length > 0 && (isSuspect || heads.some(({ name, head }) => isMasked(name, head)))) return 'encrypted';
  return hasRightSums || (missed === 0 && flagged.length === 0) ? 'plain' : 'unknown';
}

function smallest<E extends RawEntry>(entries: E[]): E[] {
  const found: E[] = [];
  for (const entry of entries) {
    if (found.length === PROBED_ENTRIES && entry.size >= found[PROBED_ENTRIES - 1].size) continue;
    found.push(entry);
    found.sort((a, b) => a.size - b.size).splice(PROBED_ENTRIES);
  }
  return found;
}

/** How many entries unpack but miss their sums; 0 as soon as one meets its sum. */
async function countMissedSums(entries: RawEntry[]): Promise<number> {
  let missed = 0;
  for (const entry of entries) {
    const result = await tryChecksum(entry);
    if (result === 'met') return 0;
    if (result === 'missed') missed++;
  }
  return missed;
}

/** Undefined where the entry does not even unpack. */
export function tryChecksum(entry: RawEntry): Promise<'met' | 'missed' | undefined> {
  return unlessDamaged(async () => {
    let isMissed = false;
    for await (const _ of new ContentReader().chunks(entry, () => (isMissed = true)));
    return isMissed ? 'missed' : 'met';
  });
}

async function headOf(entry: RawEntry): Promise<Uint8Array> {
  const head = await unlessDamaged(async () => {
    for await (const chunk of new ContentReader().chunks(entry)) return copyOf(chunk.subarray(0, HEAD_BYTES));
    return undefined;
  });
  return head ?? NO_BYTES;
}

async function unlessDamaged<Result>(read: () => Promise<Result>): Promise<Result | undefined> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof GrafsError && error.code !== 'system') return undefined;
    throw error;
  }
}

function hasSignature(head: Uint8Array): boolean {
  return fileTypeOf(head) !== undefined || ENGINE_SIGNATURE.test(latin1Text(head.subarray(0, 8)));
}

/** Masking keeps some text free of control characters, but not its spaces and line ends. */
function looksPlain(name: string, head: Uint8Array): boolean {
  if (hasSignature(head)) return true;
  const isSpaced = head.length < 40 || head.includes(0x0a) || head.includes(0x20);
  return SCRIPT.test(name) && looksLikeText(head) && isSpaced;
}

/** Whether XOR with one byte, the commonest cipher, gives the signature that the name promises, or lines of text. */
function isMasked(name: string, head: Uint8Array): boolean {
  for (let key = 1; key < 256; key++) {
    const plain = head.map((byte) => byte ^ key);
    const text = latin1Text(plain);
    const isScript = /^[\t\r\n -~]{24,}$/.test(text) && /[a-z]{3}.*\r?\n/.test(text) && text.includes(' ');
    if (SCRIPT.test(name) ? isScript : /^(\x89PNG|OggS|RIFF|TLG[056]\.0|\xff\xd8\xff[\xe0\xe1\xdb])/.test(text))
      return true;
  }
  return false;
}
