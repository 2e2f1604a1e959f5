declare module 'qoa-format' {
  interface Audio {
    sampleRate: number;
    channelData: Float32Array[];
  }
  export function decode(data: Uint8Array): Audio;
  export function encode(audio: Audio): Uint8Array;
}
