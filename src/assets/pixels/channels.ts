import { GrafsError } from '../../io/index.js';
import type { PictureEdit } from '../images/edit.js';
import { isOpaque, toRgba, type Warn } from '../images/picture.js';
import type { PixelFormat } from './format.js';

/** Editors' conversions to and from grey can leave the channels this far apart. */
const TOLERANCE = 3;
const NO_ALPHA = 'has no alpha';
const COLOUR_NAMES = ['red', 'green', 'blue'];

/** Why a format cannot hold what was painted, to follow its name. */
export function lackOf(
  { channels }: Pick<PixelFormat, 'channels'>,
  { image, changed, before }: PictureEdit,
): string | undefined {
  const { data } = image;
  if (!channels.includes('a') && !isOpaque(image)) {
    // An engine may ignore transparency that the blocks hold, so only what the edit added counts.
    const old = changed && before && toRgba(before).data;
    if (data.some((level, at) => at % 4 === 3 && level < 255 && level !== old?.[at])) return NO_ALPHA;
  }
  const isGrey = channels.includes('l');
  for (const [channel, name] of COLOUR_NAMES.entries()) {
    if (channels.includes(name[0]) || (channel === 2 && channels.includes('z'))) continue;
    for (let at = 0; at < data.length; at += 4) {
      const isSeen = data[at + 3] > 0 && Math.abs(data[at + channel] - (isGrey ? data[at + 1] : 0)) > TOLERANCE;
      if (isSeen) return isGrey ? 'is grey' : `has no ${name} channel`;
    }
  }
  return undefined;
}

export function refusal(lack: string, format: string): GrafsError {
  const what = lack === NO_ALPHA ? 'transparent pixels' : 'colours';
  const hint = lack === NO_ALPHA ? 'Flatten the picture and save it again.' : undefined;
  return new GrafsError('refused', `the PNG has ${what} that cannot be stored, since ${format} ${lack}`, { hint });
}

/** Refuses an edit that lies in channels which the format does not have. */
export function requireChannels(format: PixelFormat, edit: PictureEdit, warn: Warn): void {
  const lack = lackOf(format, edit);
  if (lack) throw refusal(lack, format.name);
  warnOfLosses(format, edit, warn);
}

export function warnOfLosses(
  { name, channels, isCutOut }: PixelFormat,
  { image: { data } }: PictureEdit,
  warn: Warn,
): void {
  if (isCutOut && data.some((level, at) => at % 4 === 3 && level > 0 && level < 255)) {
    warn(`${name} has no partial transparency; each pixel was made opaque or transparent`);
  }
  if (channels.includes('z') && data.some((level, at) => at % 4 === 2 && level !== 0 && level !== 128)) {
    warn(`${name} stores only red and green; blue was left out`);
  }
}
