import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { Kernel } from '../../../src/codecs/compression/kernels/kernel.js';
import { type Codec, type CodecSpec, codecs } from '../../../src/codecs/index.js';
import { GrafsError } from '../../../src/io/index.js';

const settings = (text: string): Uint8Array => new TextEncoder().encode(text);
const SPECS: CodecSpec[] = [
  { name: 'lz4' },
  { name: 'lzo1x' },
  { name: 'lzss' },
  { name: 'lzss0' },
  { name: 'lzss', parameter: settings('11 5 2 2 7') },
  { name: 'lzss', parameter: settings('9 7 1 0 255') },
];

/** Noise of any length, repeats of every period, and copies from far back. */
const content = fc
  .array(
    fc.tuple(
      fc.uint8Array({ maxLength: 300 }),
      fc.oneof(fc.nat(20), fc.nat(50_000)),
      fc.oneof(fc.nat(40), fc.nat(9000)),
    ),
    {
      minLength: 1,
      maxLength: 30,
      size: 'max',
    },
  )
  .map((pieces) => {
    const bytes = [0];
    for (const [literals, back, length] of pieces) {
      bytes.push(...literals);
      const distance = 1 + (back % bytes.length);
      for (let count = 0; count < length; count++) bytes.push(bytes[bytes.length - distance]);
    }
    return Buffer.from(bytes);
  });

/** What the kernel makes of a stream, and what the decoder in JavaScript does. Either may refuse it. */
function bothWays(codec: Codec, input: Uint8Array, size: number, spec: CodecSpec): (Buffer | undefined)[] {
  let fromKernel: Uint8Array | undefined;
  const offer = vi.spyOn(Kernel.prototype, 'offer').mockImplementation(function (this: Kernel, ...given) {
    fromKernel = this.run(given[0], given[1], given[3]);
    return undefined;
  });
  try {
    const decoded = Buffer.from(codec.decode(input, size, spec));
    return [fromKernel && Buffer.from(fromKernel), decoded];
  } catch (error) {
    if (!(error instanceof GrafsError)) throw error;
    return [fromKernel && Buffer.from(fromKernel), undefined];
  } finally {
    offer.mockRestore();
  }
}

describe.each(SPECS)('the kernel of $name', (spec) => {
  const load = async (): Promise<Required<Codec>> => (await codecs.load(spec.name)) as Required<Codec>;

  test('unpacks every sound stream itself', async () => {
    const codec = await load();
    const property = fc.property(content, fc.nat(1), (plain, excess) => {
      const [fromKernel] = bothWays(codec, codec.encode(plain, spec), plain.length + excess, spec);
      return fromKernel?.equals(plain) === true;
    });
    fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test('gives up on a damaged stream, or agrees with the decoder in JavaScript', async () => {
    const codec = await load();
    const change = fc.tuple(fc.nat(), fc.oneof(fc.nat(255), fc.constantFrom(0, 16, 32, 255)));
    const damage = fc.tuple(fc.array(change, { maxLength: 3 }), fc.nat(4), fc.integer({ min: -20, max: 20 }));
    const property = fc.property(content, fc.array(damage, { minLength: 20, maxLength: 20 }), (plain, damages) => {
      const packed = codec.encode(plain, spec);
      return damages.every(([changes, cut, excess]) => {
        const input = Uint8Array.from(packed.subarray(0, Math.max(packed.length - cut, 1)));
        for (const [place, byte] of changes) input[place % input.length] = byte;
        const [fromKernel, decoded] = bothWays(codec, input, Math.max(plain.length + excess, 0), spec);
        return !fromKernel || decoded?.equals(fromKernel) === true;
      });
    });
    fc.assert(property, { seed: 2, numRuns: 30 });
  });

  test('is not overwritten by the next stream, with or without a spare buffer', async () => {
    const codec = await load();
    const plains = [1, 2, 3].map((byte) => Buffer.alloc(2_000_000, byte));
    const results = plains.map((plain, index) =>
      codec.decode(codec.encode(plain, spec), plain.length, spec, index ? undefined : new Uint8Array(plain.length)),
    );
    expect(results.map((result, index) => plains[index].equals(result))).toEqual([true, true, true]);
  });
});

test('without WebAssembly a kernel gives up', () => {
  vi.stubGlobal('WebAssembly', undefined);
  try {
    expect(new Kernel('$stop').run(Uint8Array.of(1), 1)).toBeUndefined();
  } finally {
    vi.unstubAllGlobals();
  }
  expect(new Kernel('$stop').run(Uint8Array.of(1), 1)).toHaveLength(1);
});
