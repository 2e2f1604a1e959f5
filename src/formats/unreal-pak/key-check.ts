import type { CipherSpec } from '../../codecs/index.js';
import { alignUp, equalBytes, latin1Bytes, latin1Text } from '../../io/index.js';
import { AES_BLOCK, decrypted } from '../common/aes-key.js';
import { cipherOf, type PakEntry } from './entry.js';
import { methodOf, type PakFile } from './file.js';
import { Flag } from './records.js';

const SAMPLE = { entries: 64, bytes: 256 };
/** With fewer bytes of padding, a wrong key would match too often. */
const TELLING_PADDING = 4;
const STREAM_STARTS: Record<string, string[]> = {
  zlib: ['\x78\x01', '\x78\x5e', '\x78\x9c', '\x78\xda'],
  oodle: ['\x8c\x06', '\x8c\x0a', '\x8c\x0c', '\xcc\x06', '\xcc\x0a', '\xcc\x0c'],
  gzip: ['\x1f\x8b'],
  zstd: ['\x28\xb5\x2f\xfd'],
};

/**
 * Whether the key fits the files of a pak whose index is not encrypted; undefined where they cannot tell.
 * The hashes are of the encrypted bytes, so without this a wrong key would extract noise and report nothing.
 */
export async function keyFitsData(file: PakFile, entries: PakEntry[]): Promise<boolean | undefined> {
  const { source, key } = file;
  const encrypted = entries.filter(
    ({ record, offset, storedSize }) =>
      record.flags & Flag.encrypted && storedSize > 0 && source.has(offset, alignUp(storedSize, AES_BLOCK)),
  );
  if (!key || encrypted.length === 0) return true;
  let verdict: false | undefined;
  const step = Math.ceil(encrypted.length / SAMPLE.entries);
  for (const { record, offset, storedSize } of encrypted.filter((_, index) => index % step === 0)) {
    const padded = alignUp(storedSize, AES_BLOCK);
    const read = (start: number, length: number): Promise<Uint8Array> =>
      decrypted(source.read(offset + start, length), cipherOf(file, record, start) as CipherSpec);
    const head = await read(0, Math.min(padded, SAMPLE.bytes));
    if (!looksRandom(head)) return true;
    const starts = STREAM_STARTS[methodOf(file, record.method).name.toLowerCase()];
    if (starts?.some((start) => latin1Text(head).startsWith(start))) return true;
    const hasPadding = record.method === 0 && padded - storedSize >= TELLING_PADDING;
    if (hasPadding) {
      // The engine pads with the file's first bytes, and other packers with zeros.
      const last = await read(padded - AES_BLOCK, AES_BLOCK);
      const padding = last.subarray(storedSize % AES_BLOCK);
      if (!padding.some(Boolean) || equalBytes(padding, head.subarray(0, padding.length))) return true;
    }
    if (starts || hasPadding) verdict = false;
  }
  return verdict;
}

/**
 * Noise has about as many different bytes as chance gives, and hardly a zero. Text and tables have far fewer, and even
 * a compressed picture or sound has zeros in its header. Equal blocks stay equal under any key, so each counts once.
 */
function looksRandom(bytes: Uint8Array): boolean {
  const blocks = new Set<string>();
  for (let at = 0; at < bytes.length; at += AES_BLOCK) blocks.add(latin1Text(bytes.subarray(at, at + AES_BLOCK)));
  const distinct = latin1Bytes([...blocks].join(''));
  const zeros = distinct.subarray(0, 2 * AES_BLOCK).filter((byte) => byte === 0).length;
  return zeros < 4 && new Set(distinct).size > 0.65 * 256 * (1 - (255 / 256) ** distinct.length);
}
