export type * from './file-system.js';
export * from './helpers.js';
export * from './memory.js';
