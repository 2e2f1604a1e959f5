import type { Descriptor } from './descriptor.js';

// biome-ignore format: a line for each format
export const CLASSIC_FORMATS: readonly Descriptor[] = [
];
