import { LIMITS, latin1Text } from '../../io/index.js';
import type { Codec } from '../types.js';
import { FlagReader } from './core/bit-readers.js';
import { decoder } from './core/define.js';
import { damaged } from './failures.js';

/** aPLib. After a first literal, up to three 1 bits choose a literal, a match, a short match, or one recent byte. */
export const aplib: Codec = decoder('stated', (input, output) => {
  if (latin1Text(input.bytes.subarray(0, 4)) === 'AP32') {
    input.skip(4);
    input.skip(Math.max(input.littleEndian(4) - 8, 0));
  }
  const flags = new FlagReader(input, 'msb');
  const gamma = (): number => {
    let value = 1;
    do {
      value = value * 2 + flags.bit();
      if (value > LIMITS.bufferBytes) throw damaged('a number is too large');
    } while (flags.bit());
    return value;
  };
  output.byte(input.byte());
  for (let distance = 0, followsMatch = false; ; ) {
    let kind = 0;
    while (kind < 3 && flags.bit()) kind++;
    if (kind === 0) output.byte(input.byte());
    else if (kind === 1) {
      const high: number = gamma() - (followsMatch ? 2 : 3);
      if (high >= 0) distance = high * 256 + input.byte();
      const bonus = high < 0 ? 0 : distance < 128 || distance >= 32_000 ? 2 : Number(distance >= 1280);
      output.match(distance, gamma() + bonus);
    } else if (kind === 2) {
      const byte = input.byte();
      distance = byte >> 1;
      if (distance === 0) return;
      output.match(distance, 2 + (byte & 1));
    } else {
      const back = flags.bits(4);
      if (back === 0) output.byte(0);
      else output.match(back, 1);
    }
    followsMatch = kind === 1 || kind === 2;
  }
});
