/** The type of hint that has a StoredSound as its data. */
export const BANK_SOUND = 'bank-sound';

/** The bytes and the frames of one channel's block, for the codecs in which both are fixed. */
const BLOCKS = {
  u8: [1, 1],
  s8: [1, 1],
  s16: [2, 1],
  s16be: [2, 1],
  s24: [3, 1],
  s32: [4, 1],
  f32: [4, 1],
  'xbox-adpcm': [36, 64],
  dsp: [8, 14],
  psx: [16, 28],
  fadpcm: [140, 256],
} as const;

export type BankCodec =
  | keyof typeof BLOCKS
  | ('ms-adpcm' | 'mpeg' | 'vorbis' | 'wma' | 'wma-pro')
  | ('xma' | 'hevag' | 'celt' | 'atrac9' | 'xwma' | 'opus' | 'unknown');

/** What a bank's table says of a sound whose data has no header. */
export interface StoredSound {
  codec: BankCodec;
  rate: number;
  channels: number;
  frames: number;
  loop?: { start: number; end: number };
  /** Microsoft ADPCM and WMA: the size of a block of all channels. */
  blockBytes?: number;
  /** WMA: the bytes of a second, and how many bytes of samples each block brings the sound to. */
  byteRate?: number;
  seekTable?: number[];
  /** Vorbis: the CRC-32 of the setup header, which is left out. */
  setupCrc?: number;
  /** GameCube ADPCM: 16 for each channel. */
  weights?: number[][];
}

/** The size of a block of all channels, where every block has the same count of frames. */
export function blockOf({
  codec,
  channels,
  blockBytes = 0,
}: StoredSound): { bytes: number; frames: number } | undefined {
  if (codec === 'ms-adpcm') return { bytes: blockBytes, frames: (blockBytes / channels - 7) * 2 + 2 };
  const block = BLOCKS[codec as keyof typeof BLOCKS];
  return block && { bytes: block[0] * channels, frames: block[1] };
}

/** The extension is not one that a player would try to open. */
export function rawName(name: string, { codec }: StoredSound): string {
  return `${name}.${BLOCKS[codec as keyof typeof BLOCKS]?.[1] === 1 ? 'pcm' : 'raw'}`;
}

export function detailsOf({ codec, rate, channels, frames, loop }: StoredSound): Record<string, string | number> {
  return { codec, rate, channels, frames, ...(loop && { loopStart: loop.start, loopEnd: loop.end }) };
}

/** The loop of a sound that has a new length. One that ran to the end still does. */
export function fittedLoop({ loop, frames: oldFrames }: StoredSound, frames: number): StoredSound['loop'] {
  return (
    loop && {
      start: loop.start < frames ? loop.start : 0,
      end: loop.end >= oldFrames ? frames : Math.min(loop.end, frames),
    }
  );
}
