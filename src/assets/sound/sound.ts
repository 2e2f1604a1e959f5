import type { PlainFile } from '../plain-file.js';

export interface Samples {
  rate: number;
  channels: number;
  /** Interleaved. */
  samples: Int16Array;
  /** In frames. `end` is the first frame after the loop. */
  loop?: { start: number; end: number };
}

/** Samples, or a stream that players open as it is, such as Ogg or MIDI. */
export type Sound = Samples | PlainFile;
