import type { Descriptor } from './descriptor.js';

/** The tag of a WAV file's format, where `fmt` is its first chunk. */
const waveTag = (tag: string): readonly [number, string] => [20, tag];

// biome-ignore format: a line for each converter
export const SOUND_CONVERTERS: readonly Descriptor[] = [
  { id: 'bank-sound', hints: ['bank-sound'], load: () => import('../assets/sound/files/bank-sound.js') },
  { id: 'adpcm-wav', magic: [[8, 'WAVE']], extensions: ['.wav'], load: () => import('../assets/sound/files/adpcm-wav.js') },
  { id: 'wwise-wem', magic: [waveTag('\xff\xff'), waveTag('\x11\x83')], extensions: ['.wem'], load: () => import('../assets/sound/files/wwise-wem.js') },
  { id: 'doom-sound', magic: ['\x03\0'], load: () => import('../assets/sound/files/doom-sound.js') },
  { id: 'doom-mus', magic: ['MUS\x1a'], extensions: ['.mus'], load: () => import('../assets/sound/files/doom-mus.js') },
  { id: 'creative-voc', magic: ['Creative Voice File\x1a'], extensions: ['.voc'], load: () => import('../assets/sound/files/creative-voc.js') },
  { id: 'cri-adx', magic: ['\x80\0'], extensions: ['.adx'], load: () => import('../assets/sound/files/cri-adx.js') },
  { id: 'sony-vag', magic: ['VAGp', 'VAGi'], extensions: ['.vag'], load: () => import('../assets/sound/files/sony-vag.js') },
  { id: 'godot-audio', magic: [[28, 'AudioStream']], extensions: ['.sample', '.oggstr', '.oggvorbisstr', '.mp3str'], load: () => import('../assets/sound/files/godot-audio.js') },
  { id: 'rpg-maker-audio', extensions: ['.rpgmvo', '.rpgmvm', '.ogg_', '.m4a_'], load: () => import('../assets/sound/files/rpg-maker-audio.js') },
  { id: 'bethesda-fuz', magic: ['FUZE'], extensions: ['.fuz'], load: () => import('../assets/sound/files/bethesda-fuz.js') },
];

/** Banks of sounds. */
// biome-ignore format: a line for each format
export const SOUND_FORMATS: readonly Descriptor[] = [
  { id: 'fmod-fsb5', magic: ['FSB5'], load: () => import('../formats/sound-banks/fmod-fsb5.js') },
  { id: 'xact-xwb', magic: ['WBND', 'DNBW'], load: () => import('../formats/sound-banks/xact-xwb.js') },
  { id: 'wwise-bnk', magic: ['BKHD'], load: () => import('../formats/sound-banks/wwise-bnk.js') },
  { id: 'wwise-pck', magic: ['AKPK'], load: () => import('../formats/sound-banks/wwise-pck.js') },
];
