import type { Descriptor } from './descriptor.js';

// biome-ignore format: a line for each converter
export const SOUND_CONVERTERS: readonly Descriptor[] = [
];

/** Banks of sounds. */
// biome-ignore format: a line for each format
export const SOUND_FORMATS: readonly Descriptor[] = [
];
