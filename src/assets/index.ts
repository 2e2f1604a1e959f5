export * from './context.js';
export * from './converter.js';
export * from './exchange.js';
export { Finder } from './finder.js';
export * from './listed-resolver.js';
export * from './media.js';
export type * from './plain-file.js';
