import { allocate } from '../../../io/index.js';

/** The bytes of each channel, where they take turns in pieces of `pieceBytes`. A last turn that is cut off is dropped. */
export function splitChannels(data: Uint8Array, channels: number, pieceBytes: number): Uint8Array[] {
  if (channels === 1) return [data];
  const turns = Math.floor(data.length / pieceBytes / channels);
  return Array.from({ length: channels }, (_, channel) => {
    const stream = new Uint8Array(turns * pieceBytes);
    for (let turn = 0, out = 0; turn < turns; turn++) {
      const start = (turn * channels + channel) * pieceBytes;
      for (let at = start; at < start + pieceBytes; at++) stream[out++] = data[at];
    }
    return stream;
  });
}

/** The reverse, with the last turn padded. */
export function joinChannels(streams: readonly Uint8Array[], pieceBytes: number): Uint8Array {
  const turns = Math.ceil(streams[0].length / pieceBytes);
  const data = allocate(turns * streams.length * pieceBytes, 'the sound');
  for (let piece = 0; piece < turns * streams.length; piece++) {
    const start = Math.floor(piece / streams.length) * pieceBytes;
    data.set(streams[piece % streams.length].subarray(start, start + pieceBytes), piece * pieceBytes);
  }
  return data;
}
