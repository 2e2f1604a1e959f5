import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { assetContext } from '../../src/assets/context.js';
import { exportAsset, importAsset } from '../../src/assets/exchange.js';
import { findConverter } from '../../src/catalogue/index.js';
import { GrafsError } from '../../src/io/index.js';
import { hasShared, sharedPath } from '../support/samples.js';

/** A file with its converter, and the ways out and back. What they warn of collects in `warnings`. */
export async function asset(path, bytes, { hint = undefined, ...options } = {}) {
  const facts = { path, size: bytes.length, hint };
  const converter = await findConverter(bytes.subarray(0, 256), facts);
  if (!converter) throw new GrafsError('unknown-format', `nothing converts ${path}`);
  const warnings = [];
  const context = assetContext(facts, { ...options, warn: (warning) => warnings.push(warning) });
  return {
    converter,
    warnings,
    decode: async () => (await converter.decode(bytes, context))[0]?.asset,
    encode: (edit) => converter.encode(new Map([['', edit]]), bytes, context),
    export: () => exportAsset(converter, bytes, context),
    import: (content, extension, part = '') => {
      const file = { bytes: new Uint8Array(Buffer.from(content)), extension, part, name: `edited${extension}` };
      return importAsset(converter, bytes, [file], context);
    },
  };
}

/** The real tables and sounds that are at hand. GRAFS_SAMPLES names a folder with those that cannot be shared. */
export function mediaSamples() {
  if (!hasShared) return [];
  return JSON.parse(readFileSync(sharedPath('samples/media.json'), 'utf8'))
    .map((sample) => ({
      ...sample,
      location: join(sample.stored ? sharedPath('samples') : (process.env.GRAFS_SAMPLES ?? ''), sample.file),
    }))
    .filter(({ location }) => existsSync(location));
}
