import { expect, test } from 'vitest';
import { type Codec, codecs } from '../../../src/codecs/index.js';
import { GrafsError } from '../../../src/io/index.js';

const text = (length: number): Buffer =>
  Buffer.from(Array.from({ length }, (_, index) => `${(index * index) % 977} `).join('')).subarray(0, length);

const PLAINS = [1, 70, 5000, 300_000, 500_000].map(text);

test.each(['zlib', 'deflate', 'zstd', 'lz4f'])('%s keeps nothing of one stream for the next', async (name) => {
  const codec = (await codecs.load(name)) as Required<Codec>;
  await codec.loadEncoder?.();
  const spec = { name };
  const streams = PLAINS.map((plain) => Buffer.from(codec.encode(plain, spec)));
  for (const spare of [undefined, new Uint8Array(400_000).fill(7)]) {
    for (const [index, plain] of PLAINS.entries()) {
      const packed = streams[index];
      const cut = packed.subarray(0, packed.length >> 1);
      const broken = Buffer.from(packed).fill(0xff, packed.length >> 3);
      for (const bad of [cut, broken]) {
        expect(() => codec.decode(bad, plain.length, spec, spare)).toThrow(GrafsError);
        expect(plain.equals(codec.decode(packed, plain.length, spec, spare))).toBe(true);
      }
    }
  }
});

test('loading zstd leaves fetch in place', async () => {
  await codecs.load('zstd');
  expect(await (await fetch('data:,here')).text()).toBe('here');
});
