import type { Codec } from '../../types.js';
import { decoder } from '../core/define.js';

/** Storm's ADPCM: a byte for each sample, with IMA's steps. Two codes only move the step. */
const STEPS = [
  7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66, 73, 80, 88, 97, 107, 118,
  130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449, 494, 544, 598, 658, 724, 796, 876, 963, 1060,
  1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272, 2499, 2749, 3024, 3327, 3660, 4026, 4428, 4871, 5358, 5894, 6484,
  7132, 7845, 8630, 9493, 10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794, 32767,
];
/** For the odd codes. An even one lowers the step by one. */
const STEP_RISES = [0, 4, 2, 6, 1, 5, 3, 7, 1, 5, 3, 7, 2, 4, 6, 8];
const FIRST_STEP = 44;
const CODE = { repeat: 0x80, stepUp: 0x81, negative: 0x40 };

export function adpcm(channelCount: number): Pick<Codec, 'decode'> {
  return decoder('clipped', (input, output) => {
    const shift = input.bigEndian(2) & 0xff;
    const put = (sample: number): void => {
      if (output.room >= 2) output.littleEndian(sample & 0xffff, 2);
    };
    const channels = Array.from({ length: channelCount }, () => ({
      sample: (input.littleEndian(2) << 16) >> 16,
      step: FIRST_STEP,
    }));
    for (const { sample } of channels) put(sample);
    for (let turn = 0; !input.ended; ) {
      const channel = channels[turn % channelCount];
      const code = input.byte();
      let rise = code === CODE.stepUp ? 8 : -1;
      if (code !== CODE.stepUp && code !== CODE.repeat) {
        const step = STEPS[channel.step];
        let difference = step >> shift;
        for (let bit = 0; bit < 6; bit++) if (code & (1 << bit)) difference += step >> bit;
        channel.sample = Math.max(
          -32768,
          Math.min(32767, channel.sample + (code & CODE.negative ? -difference : difference)),
        );
        if (code & 1) rise = STEP_RISES[(code & 31) >> 1];
      }
      channel.step = Math.max(0, Math.min(STEPS.length - 1, channel.step + rise));
      if (code === CODE.stepUp) continue;
      put(channel.sample);
      turn++;
    }
  });
}
