import { sameBytes } from '#platform/bytes';
import { GrafsError, latin1Text, messageOf } from '../../io/index.js';
import type { Medium } from '../converter.js';
import { Logger, WebIO } from './gltf/transform.js';

const io = new WebIO().setLogger(new Logger(Logger.Verbosity.SILENT));

export const glb: Medium<'model'> = {
  export: async (model) => ({ extension: '.glb', bytes: await io.writeBinary(model) }),

  async import({ bytes }, original) {
    if (original && sameBytes(bytes, await io.writeBinary(original))) return undefined;
    if (latin1Text(bytes.subarray(0, 4)) !== 'glTF') {
      throw new GrafsError('unknown-format', 'not a GLB', { hint: 'Export it as glTF Binary (.glb).' });
    }
    try {
      return await io.readBinary(bytes);
    } catch (error) {
      const hint = 'Export it again as one file, without Draco or other compression.';
      throw new GrafsError('damaged', `the GLB cannot be read: ${messageOf(error)}`, { hint });
    }
  },
};
