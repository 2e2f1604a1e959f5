import type { Descriptor } from './descriptor.js';

// biome-ignore format: a line for each converter
export const TEXT_CONVERTERS: readonly Descriptor[] = [
];
