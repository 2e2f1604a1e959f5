import { Cursor, concatBytes, GrafsError, latin1Text, record, u8, u16, u32 } from '../../../io/index.js';
import { type Converter, defineConverter } from '../../converter.js';
import { uint32Bytes } from '../../splice.js';
import { decodeCreativeAdpcm } from '../codecs/creative-adpcm.js';
import { decodePcm, encodePcm, type PcmFormat } from '../codecs/pcm.js';
import { allocateSamples, checkFormat, editedSamples, loopWithin } from '../samples.js';
import type { Loop, Samples } from '../sound.js';

/* A header, then blocks, each a type and a 24-bit size. The old sound block gives its rate as a divisor of 1 MHz. */
const SIGNATURE = 'Creative Voice File\x1a';
const BLOCK = { end: 0, sound: 1, more: 2, silence: 3, repeat: 6, repeatEnd: 7, extended: 8, newSound: 9 };
const NewSound = record({ rate: u32, bits: u8, channels: u8, codec: u16, reserved: u32 });
const PCM_FORMATS: Record<number, PcmFormat | undefined> = { 0: 'u8', 4: 's16', 6: 'alaw', 7: 'ulaw' };
const [UNSIGNED_8, LAST_ADPCM, SIGNED_16] = [0, 3, 4];
const FOREVER = 0xffff;
/** A multiple of every size of frame, within a block's 24 bits. */
const MAX_DATA_BYTES = 2 ** 24 - 256;

interface Format {
  rate: number;
  channels: number;
  codec: number;
  /** What a first sound block of this format starts with, and the extended block before that. */
  blockType: number;
  fields: Uint8Array;
  extended?: Uint8Array;
}

/** Blocks that continue one another, a stretch of silence, or a bound of the loop. */
type Run = { format: Format; pieces: Uint8Array[] } | { silentFrames: number } | keyof Loop;

export const creativeVoc: Converter<'sound'> = defineConverter({
  id: 'creative-voc',
  title: 'Creative Voice File',
  kind: 'sound',
  games: ['Duke Nukem 3D', 'Shadow Warrior', 'Dark Forces'],
  extensions: ['.voc'],
  detect: (head) => latin1Text(head.subarray(0, SIGNATURE.length)) === SIGNATURE,
  decode: (bytes) => [{ asset: decode(readRuns(bytes)) }],

  encode(edits, original) {
    const { format, dataStart } = readRuns(original as Uint8Array);
    return concatBytes([(original as Uint8Array).subarray(0, dataStart), ...encode(editedSamples(edits), format)]);
  },
});

function readFormat(type: number, body: Uint8Array, extended: Uint8Array | undefined): Format {
  const cursor = new Cursor(body);
  if (type === BLOCK.newSound) {
    return { ...cursor.record(NewSound, 'a sound block'), blockType: type, fields: body.subarray(0, NewSound.size) };
  }
  const fields = cursor.bytes(2, 'a sound block');
  const format = { rate: Math.floor(1e6 / (256 - fields[0])), channels: 1, codec: fields[1], blockType: type, fields };
  if (!extended) return format;
  const [low, high, codec, isStereo] = new Cursor(extended).bytes(4, 'an extended block');
  const channels = isStereo + 1;
  return { ...format, rate: Math.floor(256e6 / (channels * (65536 - low - high * 256))), channels, codec, extended };
}

function readRuns(file: Uint8Array): { format: Format; runs: Run[]; dataStart: number } {
  const cursor = new Cursor(file, SIGNATURE.length);
  const dataStart = cursor.u16('the header');
  const runs: Run[] = [];
  let [first, current]: (Format | undefined)[] = [];
  let extended: Uint8Array | undefined;
  for (cursor.position = dataStart; cursor.remaining >= 4 && file[cursor.position] !== BLOCK.end; ) {
    const word = cursor.u32();
    const type = word & 0xff;
    // Many files claim a few bytes more than they have.
    const body = cursor.bytes(Math.min(word >>> 8, cursor.remaining));
    const last = runs[runs.length - 1];
    if (type === BLOCK.sound || type === BLOCK.newSound) {
      current = readFormat(type, body, extended);
      first ??= current;
      extended = undefined;
      runs.push({ format: current, pieces: [body.subarray(current.fields.length)] });
    } else if (type === BLOCK.more && current) {
      if (typeof last === 'object' && 'pieces' in last) last.pieces.push(body);
      else runs.push({ format: current, pieces: [body] });
    } else if (type === BLOCK.silence) runs.push({ silentFrames: new Cursor(body).u16('a silence') + 1 });
    else if (type === BLOCK.repeat || type === BLOCK.repeatEnd) runs.push(type === BLOCK.repeat ? 'start' : 'end');
    else if (type === BLOCK.extended) extended = body;
  }
  if (!first) throw new GrafsError('damaged', 'it has no sound block');
  checkFormat(first.rate, first.channels);
  return { format: first, runs, dataStart };
}

function decodeRun({ codec, channels }: Format, data: Uint8Array): Int16Array {
  const format = PCM_FORMATS[codec];
  if (format) return decodePcm(data, format, channels);
  if (codec <= LAST_ADPCM && channels === 1) return decodeCreativeAdpcm(data, codec);
  throw new GrafsError('unsupported', `its samples are in the codec ${codec}, with ${channels} channels`);
}

function decode({ format: { rate, channels }, runs }: ReturnType<typeof readRuns>): Samples {
  const decoded: [offset: number, samples: Int16Array][] = [];
  const bounds: Partial<Loop> = {};
  let length = 0;
  for (const run of runs) {
    if (typeof run === 'string') bounds[run] ??= Math.floor(length / channels);
    else if ('silentFrames' in run) length += run.silentFrames * channels;
    else {
      const samples = decodeRun(run.format, concatBytes(run.pieces));
      decoded.push([length, samples]);
      length += samples.length;
    }
  }
  const frames = Math.ceil(length / channels);
  const samples = allocateSamples(frames * channels);
  for (const [offset, piece] of decoded) samples.set(piece, offset);
  return {
    rate,
    channels,
    samples,
    loop: loopWithin({ start: bounds.start ?? frames, end: bounds.end ?? frames }, frames),
  };
}

function block(type: number, ...parts: Uint8Array[]): Uint8Array {
  const body = concatBytes(parts);
  return concatBytes([uint32Bytes(body.length * 256 + type), body]);
}

/** ADPCM, A-law and μ-law are written as PCM, which whatever plays those also plays. */
function encode({ samples, channels, loop }: Samples, format: Format): Uint8Array[] {
  const is16Bit = format.codec > LAST_ADPCM;
  const codec = is16Bit ? SIGNED_16 : UNSIGNED_8;
  const { blockType, extended } = format;
  const fields =
    blockType === BLOCK.sound
      ? Uint8Array.of(format.fields[0], codec)
      : NewSound.encode({ codec, bits: is16Bit ? 16 : 8 }, format.fields);
  const soundBlocks = (start: number, end = samples.length / channels): Uint8Array[] => {
    const data = encodePcm(samples.subarray(start * channels, end * channels), is16Bit ? 's16' : 'u8');
    const blocks =
      data.length > 0 && extended ? [block(BLOCK.extended, Uint8Array.from(extended).fill(codec, 2, 3))] : [];
    for (let at = 0; at < data.length; at += MAX_DATA_BYTES) {
      const piece = data.subarray(at, at + MAX_DATA_BYTES);
      blocks.push(at === 0 ? block(blockType, fields, piece) : block(BLOCK.more, piece));
    }
    return blocks;
  };
  const end = Uint8Array.of(BLOCK.end);
  if (!loop) return [...soundBlocks(0), end];
  return [
    ...soundBlocks(0, loop.start),
    block(BLOCK.repeat, uint32Bytes(FOREVER).subarray(0, 2)),
    ...soundBlocks(loop.start, loop.end),
    block(BLOCK.repeatEnd),
    ...soundBlocks(loop.end),
    end,
  ];
}
