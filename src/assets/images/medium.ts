import type { Medium } from '../converter.js';

export const png: Medium<'picture'> = {
  export: async (picture) => ({
    extension: '.png',
    bytes: await (await import('./png/encode.js')).encodePicture(picture),
  }),

  async import({ bytes }, original, { warn }) {
    const [{ decodePng }, { pictureEdit }] = await Promise.all([import('./png/decode.js'), import('./edit.js')]);
    return pictureEdit(await decodePng(bytes), original, warn);
  },
};
