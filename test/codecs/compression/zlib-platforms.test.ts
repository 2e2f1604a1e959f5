import { deflateRawSync, deflateSync, inflateRawSync, inflateSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import * as node from '../../../src/codecs/platform/zlib.node.js';
import * as web from '../../../src/codecs/platform/zlib.web.js';
import { collect, sampleData, sharedChunks } from './support.js';

const wrappers = [
  { wrapper: 'zlib', pack: deflateSync, unpack: inflateSync },
  { wrapper: 'raw', pack: deflateRawSync, unpack: inflateRawSync },
];
const large = sampleData(2_500_000);
const same = (left, right) => expect(Buffer.compare(left, right)).toBe(0);

describe.each([
  ['Node', node],
  ['browsers', web],
])('zlib in %s', (_, platform) => {
  describe.each(wrappers)('$wrapper', ({ wrapper, pack, unpack }) => {
    const settings = { wrapper, level: 1, windowBits: 15 };

    it('inflates from any first capacity, and stops at the end of the stream', () => {
      fc.assert(
        fc.property(fc.nat(3000), fc.nat(3000), (size, capacity) => {
          const data = large.subarray(0, size);
          const packed = pack(data);
          const result = platform.inflate(Buffer.concat([packed, packed]), { wrapper, capacity, limit: size });
          same(result.output, data);
          expect(result.consumed).toBe(packed.length);
          same(unpack(platform.deflate(data, settings)), data);
        }),
      );
    });

    it('refuses excess and cut streams', () => {
      const packed = pack(large.subarray(0, 5000));
      const options = { wrapper, capacity: 5000, limit: 5000 };
      expect(() => platform.inflate(packed, { ...options, limit: 4999 })).toThrow('more than the stated 4999');
      expect(() => platform.inflate(packed.subarray(0, 500), options)).toThrow('ends too early');
      const { output } = platform.inflate(packed.subarray(0, 500), { ...options, partial: true });
      same(output, large.subarray(0, Math.max(1, output.length)));
    });

    it('gives the same output with a spare buffer, large enough or not', () => {
      for (const room of [0, 5000, 5001, 20_000, 40_000]) {
        const options = { wrapper, capacity: 5000, limit: 30_000, spare: new Uint8Array(room) };
        same(platform.inflate(pack(large.subarray(0, 30_000)), options).output, large.subarray(0, 30_000));
      }
    });

    it('uses a dictionary', () => {
      const dictionary = large.subarray(0, 900);
      const packed = platform.deflate(dictionary, { ...settings, dictionary });
      same(unpack(packed, { dictionary }), dictionary);
      same(platform.inflate(packed, { wrapper, dictionary, capacity: 900, limit: 900 }).output, dictionary);
    });

    it('streams chunks that share a buffer', async () => {
      const packed = await collect(platform.deflateStream(sharedChunks(large, 300_000), settings));
      same(unpack(packed), large);
      const inflated = (input) => collect(platform.inflateStream(sharedChunks(input, 100_000), { wrapper }));
      same(await inflated(packed), large);
      same(await inflated(Buffer.concat([packed, large])), large);
      await expect(inflated(packed.subarray(0, -9))).rejects.toThrow('ends too early');
    });

    it('passes on a failure of the input', async () => {
      const failure = new Error('unreadable');
      function* input() {
        yield pack(large.subarray(0, 5000)).subarray(0, 100);
        throw failure;
      }
      await expect(collect(platform.inflateStream(input(), { wrapper }))).rejects.toBe(failure);
    });
  });
});
