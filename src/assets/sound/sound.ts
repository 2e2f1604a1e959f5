import type { PlainFile } from '../plain-file.js';

/** In frames. `end` is the first frame after the loop. */
export interface Loop {
  start: number;
  end: number;
}

export interface Samples {
  rate: number;
  channels: number;
  /** Interleaved. */
  samples: Int16Array;
  loop?: Loop;
}

/** Samples, or a stream that players open as it is, such as Ogg or MIDI. */
export type Sound = Samples | PlainFile;
