import { viewOf } from '../../../io/index.js';
import { type BlockEncoder, hiddenPixels } from '../blocks.js';
import { colourDecoder } from './colours.js';
import { fitHalves } from './fit-halves.js';
import { fitPlanar, fitTwoColours } from './fit-modes.js';

export type Dialect = 'etc1' | 'etc2' | 'cut-out';

/** A block's squared error at about 39 dB. Below it, the modes for blocks of two hues seldom do better. */
const TWO_COLOUR_ERROR = 400;

const trial = viewOf(new Uint8Array(8));
const decodedPixels = new Int32Array(16);
const decoded = new Uint8Array(decodedPixels.buffer);

/** Each mode proposes a block, which is decoded to see how close it really comes. */
export function colourEncoder(dialect: Dialect): BlockEncoder {
  const isCutOut = dialect === 'cut-out';
  const decode = colourDecoder(isCutOut);
  let best = 0;
  const consider = (block: Uint8Array, view: DataView, at: number): void => {
    decode(trial, 0, decodedPixels, 0, 4);
    let error = 0;
    for (let index = 0; index < 64; index += 4) {
      if (decoded[index + 3] === 0) continue;
      const red = decoded[index] - block[index];
      const green = decoded[index + 1] - block[index + 1];
      const blue = decoded[index + 2] - block[index + 2];
      error += red * red + green * green + blue * blue;
    }
    if (error >= best) return;
    best = error;
    view.setInt32(at, trial.getInt32(0));
    view.setInt32(at + 4, trial.getInt32(4));
  };
  return (block, view, at) => {
    const hidden = isCutOut ? hiddenPixels(block) : 0;
    const hasMoreModes = dialect !== 'etc1' && !hidden;
    best = 1 << 30;
    if (hasMoreModes) {
      fitPlanar(block, trial);
      consider(block, view, at);
    }
    for (let flip = 0; flip < 2 && best > 0; flip++) {
      fitHalves(block, flip, hidden, !isCutOut, trial);
      consider(block, view, at);
    }
    for (let mode = 0; mode < 3 && hasMoreModes && best > TWO_COLOUR_ERROR; mode++) {
      fitTwoColours(block, mode, trial);
      consider(block, view, at);
    }
  };
}
