import type { Edit, RawEntry } from '../../archive/index.js';
import { GrafsError, hex, latin1Text, type Source, viewOf } from '../../io/index.js';
import type { StoredSound } from './stored-sound.js';

/* A bank takes any bytes, and the game would then play noise or nothing. */

const WHOLE_SOUND_FILE = /^(RIF[FX]....(WAVE|XWMA)|FORM....AIF|OggS\0|fLaC|ID3.\0|FSB5)/s;
const WEM_START = /^RIF[FX]....WAVEfmt .{6}/s;
const TAG_AT = 20;
const HEAD_BYTES = TAG_AT + 2;

function refusal(name: string, reason: string, hint: string): GrafsError {
  return new GrafsError('refused', `the new "${name}" ${reason}`, { hint: `${hint} --force goes on all the same.` });
}

/** For FSB5 and XWB, whose tables describe data that has no header. */
export function requireBareSounds({ items, force }: Edit<RawEntry & { sound: StoredSound }>): void {
  for (const { entry, content } of force ? [] : items) {
    if (!entry || !content || !WHOLE_SOUND_FILE.test(latin1Text(content.head(HEAD_BYTES)))) continue;
    const { codec, rate, channels } = entry.sound;
    const hint = `The bank takes ${codec} with no header, at ${rate} Hz and with ${channels} channel${channels > 1 ? 's' : ''}.`;
    throw refusal(entry.name, 'is a whole sound file', hint);
  }
}

/** Undefined for a file that is not a WEM. */
function codecOf(wem: Source): number | undefined {
  const head = wem.head(HEAD_BYTES);
  const text = latin1Text(head);
  return WEM_START.test(text) ? viewOf(head).getUint16(TAG_AT, text.startsWith('RIFF')) : undefined;
}

/** For Wwise, where the object that plays a sound names its codec. */
export function requireSameCodecs(bank: Source, { items, force }: Edit): void {
  for (const { entry, content } of force ? [] : items) {
    if (!entry || !content || !bank.has(entry.offset, entry.size)) continue;
    const [old, tag] = [bank.slice(entry.offset, entry.size), content].map(codecOf);
    if (old === undefined || tag === old) continue;
    const reason = tag === undefined ? 'is not a WEM' : `is in the codec ${hex(tag)}, and the game expects ${hex(old)}`;
    throw refusal(entry.name, reason, 'Convert the sound with Wwise, to the codec of the old one.');
  }
}
