import { concatBytes, copyOf, hex, viewOf } from '../../../io/index.js';
import type { Codec } from '../../types.js';
import { bzip2 } from '../bzip2/index.js';
import { decoder } from '../core/define.js';
import { dcl } from '../dcl.js';
import { zlib } from '../deflate.js';
import { damaged, unsupported } from '../failures.js';
import { lzmaCodec } from '../lzma/index.js';
import { adpcm } from './adpcm.js';
import { adaptiveHuffman } from './huffman.js';
import { changeKey, FLAG, fileOf, isCompressed, sectorsOf } from './spec.js';

/** A big-endian size, then runs of literals and of zeros. */
const sparse = decoder('clipped', (input, output) => {
  output.expect(input.bigEndian(4));
  while (output.room > 0 && !input.ended) {
    const control = input.byte();
    if (control & 0x80) output.literals(input, Math.min(output.room, control - 0x7f));
    else output.fill(0, Math.min(output.room, control + 3));
  }
});

const METHOD = { zlib: 0x02, pkware: 0x08, lzma: 0x12 };
/** A compressed sector starts with a bit for each method. They are undone in this order. */
const STAGES: [bit: number, codec: Pick<Codec, 'decode'>][] = [
  [0x10, bzip2],
  [METHOD.pkware, dcl],
  [METHOD.zlib, zlib],
  [0x01, adaptiveHuffman],
  [0x80, adpcm(2)],
  [0x40, adpcm(1)],
  [0x20, sparse],
];
const NO_STAGE = 0x04;
const LZMA = lzmaCodec({ version: 1, filterByte: true, sizeBytes: 8 });
const PLAIN = { name: '' };

function unpackSector(sector: Uint8Array, size: number, flags: number): Uint8Array {
  if (sector.length >= size) return sector.subarray(0, size);
  if (!(flags & FLAG.compressed)) return dcl.decode(sector, size, PLAIN);
  const methods = sector[0];
  let data = sector.subarray(1);
  if (methods === METHOD.lzma) {
    // The size in the stream's header is not to be relied on.
    const stream = copyOf(data);
    if (stream.length >= 14) viewOf(stream).setBigUint64(6, BigInt(size), true);
    return LZMA.decode(stream, size, PLAIN);
  }
  if (methods & NO_STAGE) throw unsupported(`MPQ compression ${hex(methods)}`);
  for (const [bit, codec] of STAGES) if (methods & bit) data = codec.decode(data, size, PLAIN);
  return data;
}

/** A whole file of an MPQ. The encoder leaves encrypting to `changeKey`, since the key depends on the stored size. */
export const mpq: Codec = {
  decode(input, size, spec) {
    const file = fileOf(spec);
    const { flags, key } = file;
    const stored = flags & FLAG.encrypted ? changeKey(copyOf(input), size, { ...file, key: undefined }, key) : input;
    if (!isCompressed(flags)) return stored.subarray(0, size);
    if (flags & FLAG.singleUnit) return unpackSector(stored, size, flags);
    return concatBytes(
      sectorsOf(stored, size, file).map((sector, number) => {
        const expected = Math.min(file.sectorSize, size - number * file.sectorSize);
        const plain = unpackSector(sector, expected, flags);
        if (plain.length !== expected) throw damaged(`a sector holds ${plain.length} bytes instead of ${expected}`);
        return plain;
      }),
    );
  },

  encode(input, spec) {
    const { flags, sectorSize, implodes } = fileOf(spec);
    const packSector = (plain: Uint8Array): Uint8Array => {
      const hasMethod = (flags & FLAG.compressed) !== 0;
      const [method, codec] = implodes || !hasMethod ? [METHOD.pkware, dcl] : [METHOD.zlib, zlib];
      const packed = (codec as Required<Codec>).encode(plain, PLAIN);
      const sector = hasMethod ? concatBytes([Uint8Array.of(method), packed]) : packed;
      return sector.length < plain.length ? sector : plain;
    };
    if (flags & FLAG.singleUnit) return packSector(input);
    const sectors: Uint8Array[] = [];
    for (let at = 0; at < input.length; at += sectorSize) sectors.push(packSector(input.subarray(at, at + sectorSize)));
    const table = new Uint8Array(4 * (sectors.length + 1));
    for (let number = 0, offset = table.length; number <= sectors.length; offset += sectors[number++]?.length ?? 0)
      viewOf(table).setUint32(4 * number, offset, true);
    return concatBytes([table, ...sectors]);
  },
};
