import { GrafsError, hex } from '../../../io/index.js';
import { libvorbisSetup } from './libvorbis.js';

/**
 * FMOD encodes with libvorbis at a quality from 1 to 100, and stores only the CRC-32 of the setup header. For each
 * count of channels and rate, these are the CRCs of the headers that libvorbis makes, by the first quality to give
 * each. Searching for the setting would take seconds.
 */
// biome-ignore format: a table
export const FMOD_SETUPS: [channels: number, rate: number, crcs: Record<number, number>][] = [
  [1, 44100, {
    1: 0xa330d2e3, 3: 0x80be28db, 6: 0xf3276e47, 9: 0x7298b9d2, 10: 0xe0f25222, 12: 0xcada6a40, 19: 0x84199294, 21:
    0x08474b3b, 28: 0xf20a3571, 30: 0xd8220d13, 33: 0xb720b682, 37: 0x782ee3ee, 38: 0x5d041107, 42: 0x41e240a0, 45:
    0x1751f4d5, 46: 0x61f44196, 50: 0x7d121031, 52: 0xdddcadec, 55: 0x6b88bd52, 56: 0xd6e0bbd4, 64: 0x571c7954, 73:
    0xc55efa16, 82: 0x56e8ad09, 91: 0xb62ad8df,
  }],
  [1, 48000, {
    1: 0x9c0cf6b0, 2: 0x08a73d14, 4: 0x7b3e7b88, 7: 0xd0a9947f, 10: 0x2f8dd637, 13: 0x9e8a1a84, 19: 0x910d8ea5, 20:
    0x632b1fac, 28: 0x84ca616c, 29: 0xaee2590e, 37: 0x355295ca, 38: 0x84d3ac87, 42: 0x9835fd20, 46: 0x2ba1a444, 52:
    0x3747f5e3, 55: 0x29d547a7, 56: 0xf337612f,
  }],
  [1, 32000, {
    1: 0x93da8f09, 4: 0xe043c995, 8: 0x61fc1e00, 10: 0xad60cd6a, 19: 0x704fb87e, 20: 0x977d3546, 24: 0x4f739c2d, 28:
    0x35a86f68, 29: 0x1f80570a, 30: 0x070ba3b6, 33: 0x7973eb10, 37: 0x8e53ea46, 38: 0x1c08a6ff, 46: 0x6aad13bc,
  }],
  [1, 96000, {
    1: 0x27e1938c, 5: 0xa65e4419, 10: 0x050ba98c, 11: 0x2f2391ee, 19: 0x50df6f5f, 28: 0x4b1ba2a0, 30: 0x9dc30b8e,
    37: 0x34cb9f5e, 43: 0x282dcef9, 45: 0xe5ff9c50, 46: 0x935a2913, 52: 0xb670dbfa, 55: 0xd5841e57, 56: 0x138fc169,
    57: 0xcb9071f0, 58: 0x2ef2b47c, 59: 0x92cf18a1, 60: 0x69752b43, 61: 0xb16a9bda, 62: 0x54085e56,
  }],
  [2, 44100, {
    1: 0x0f0f92d1, 2: 0x690ff2fd, 3: 0xba1cc75e, 5: 0xeef645f4, 6: 0x3de57057, 7: 0x93a128f3, 8: 0x40b21d50, 10:
    0x1fdf9e1c, 12: 0x6288f31b, 13: 0x76c75260, 16: 0xf13ee569, 19: 0x988e56d5, 21: 0x203c9fa1, 25: 0x28f00387, 28:
    0xc3151226, 29: 0x4bb2e8cf, 31: 0x82d3098a, 34: 0xc04a00f0, 37: 0x3bf54b18, 38: 0xb352b1f1, 40: 0xbec759ec, 41:
    0x3660a305, 42: 0xb6b3868b, 43: 0xf42a8ff1, 45: 0x7c8d7518, 46: 0xc2ea917f, 47: 0x7d6d597b, 50: 0x6d1cdf90, 52:
    0x90021eee, 55: 0x6c87a72f, 56: 0x20591e7a, 64: 0xbe82e3b1, 73: 0xa4f666fc, 82: 0x69ef6302, 91: 0x6d39bf3e,
  }],
  [2, 48000, {
    1: 0x002d2931, 3: 0x54c7ab9b, 4: 0x87d49e38, 6: 0x2990c69c, 7: 0xfa83f33f, 8: 0xdc1ca772, 10: 0x84e079ce, 11:
    0x4ca44146, 15: 0xcb5df64f, 19: 0x30efa143, 24: 0xad11d38d, 28: 0xe6f41e4a, 29: 0x6e53e4a3, 30: 0x7de548bb, 34:
    0x3f7c41c1, 37: 0xc4c30a29, 38: 0x4c64f0c0, 40: 0x38aa59ce, 42: 0xb00da327, 43: 0x796c4262, 46: 0x87c121d5, 48:
    0xf2781a42, 51: 0xa68da568, 52: 0x6b01ef2b, 54: 0x961f2e55, 55: 0x9650d164, 56: 0x7fc2bbef,
  }],
  [2, 32000, {
    1: 0x82fcf363, 3: 0xd61671c9, 4: 0x0505446a, 6: 0xab411cce, 7: 0x7852296d, 9: 0x0294199a, 10: 0x273faa21, 19:
    0x95f09cdf, 20: 0x7bab8576, 22: 0x690dd8ab, 24: 0xd1bf11df, 26: 0x89803b76, 28: 0x14be1423, 29: 0x55780f8f, 31:
    0x17e106f5, 33: 0x9f46fc1c, 35: 0x92d31401, 37: 0x696c5fe9, 38: 0xaf2e687e, 46: 0x1bbad506,
  }],
  [2, 96000, {
    1: 0x5b850bc6, 2: 0xf5c15362, 4: 0x26d266c1, 7: 0x5c145636, 10: 0x04e8888a, 13: 0x8755c753, 19: 0x93f86c71, 20:
    0x815e31ac, 28: 0xe7dbd08f, 29: 0x6f7c2a66, 37: 0x94c3618e, 38: 0x074f4b5d, 42: 0x8fe8b1b4, 43: 0x468950f1, 46:
    0x47a918eb, 52: 0x135ca7c1, 55: 0x676a8842, 56: 0xfe1b3e27, 57: 0xf0eeb9f2, 58: 0x48496586, 59: 0x9fe26383, 60:
    0xd4207b5b, 61: 0x038b7d5e, 62: 0xa0077110, 63: 0x77ac7715,
  }],
];

export function setupAt(channels: number, rate: number, quality: number): Promise<Uint8Array> {
  // From 1 to 100, to from -1 to 10.
  return libvorbisSetup(channels, rate, ((quality - 1 + (quality - 100) * 0.1) / 99) * 10);
}

export function fmodSetup(crc: number, channels: number): Promise<Uint8Array> {
  for (const [count, rate, crcs] of FMOD_SETUPS) {
    const quality = Object.keys(crcs).find((key) => crcs[Number(key)] === crc);
    if (quality && count === channels) return setupAt(channels, rate, Number(quality));
  }
  const reason =
    channels > 2
      ? `its Vorbis has ${channels} channels, and grafs makes headers for one or two`
      : `its Vorbis header, ${hex(crc)}, is not one that libvorbis makes`;
  throw new GrafsError('unsupported', reason);
}
