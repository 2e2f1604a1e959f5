import { damaged } from '../failures.js';

/** Where each group of adaptive probabilities starts in one shared array. */
export const IS_MATCH = 0;
export const IS_REPEAT = 192;
export const IS_OLDER_THAN_FIRST = 204;
export const IS_OLDER_THAN_SECOND = 216;
export const IS_OLDER_THAN_THIRD = 228;
export const IS_LONG_REPEAT = 240;
const DISTANCE_SLOTS = 432;
export const NEAR_DISTANCES = 688;
export const ALIGN = 816;
export const MATCH_LENGTH = 832;
export const REPEAT_LENGTH = 1346;
const LITERALS = 1860;

/** Within a length coder: two choice bits, then trees for 8 short, 8 medium and 256 long lengths. */
export const SHORT_LENGTHS = 2;
export const MEDIUM_LENGTHS = 130;
export const LONG_LENGTHS = 258;

export const MIN_MATCH = 2;
export const MAX_MATCH = 273;
/** Slots from here on code their middle bits with no model. */
export const FIRST_FAR_SLOT = 14;
/** States below this follow a literal. */
export const LITERAL_STATES = 7;
export const PROBABILITY_BITS = 11;
export const CERTAIN: number = 1 << PROBABILITY_BITS;
export const ADAPTATION = 5;

/** What the encoder and the decoder both track. */
export class Model {
  readonly probabilities: Uint16Array;
  readonly positionMask: number;
  state = 0;
  /** The last four distances, newest first. */
  readonly recent: number[] = [1, 1, 1, 1];
  private readonly contextBits: number;
  private readonly literalPositionMask: number;

  /** `properties` is the byte (pb * 5 + lp) * 9 + lc. */
  constructor(properties: number) {
    if (properties >= 9 * 5 * 5) throw damaged('its LZMA properties are invalid');
    const literalPositionBits = Math.floor(properties / 9) % 5;
    this.contextBits = properties % 9;
    this.literalPositionMask = (1 << literalPositionBits) - 1;
    this.positionMask = (1 << Math.floor(properties / 45)) - 1;
    this.probabilities = new Uint16Array(LITERALS + (0x300 << (this.contextBits + literalPositionBits)));
    this.probabilities.fill(CERTAIN / 2);
  }

  literalTree(position: number, previousByte: number): number {
    const context =
      ((position & this.literalPositionMask) << this.contextBits) + (previousByte >> (8 - this.contextBits));
    return LITERALS + 0x300 * context;
  }

  noteLiteral(): void {
    this.state = this.state < 4 ? 0 : this.state - (this.state < 10 ? 3 : 6);
  }

  noteMatch(distance: number): void {
    this.state = this.state < LITERAL_STATES ? 7 : 10;
    this.promote(3, distance);
  }

  noteRepeat(index: number): void {
    this.state = this.state < LITERAL_STATES ? 8 : 11;
    this.promote(index, this.recent[index]);
  }

  noteRepeatedByte(): void {
    this.state = this.state < LITERAL_STATES ? 9 : 11;
  }

  private promote(dropped: number, distance: number): void {
    const { recent } = this;
    for (let index = dropped; index > 0; index--) recent[index] = recent[index - 1];
    recent[0] = distance;
  }
}

export function slotTree(length: number): number {
  return DISTANCE_SLOTS + (Math.min(length - MIN_MATCH, 3) << 6);
}
