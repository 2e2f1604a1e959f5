import type { Texture } from '@gltf-transform/core';
import { baseName, GrafsError, splitExtension } from '../../../io/index.js';
import { type Finder, tidyPath } from '../../finder.js';
import { decodeImage, encodePng } from '../../images/index.js';
import type { Output } from './output.js';
import { ImageUtils } from './transform.js';

const JPEG = 'image/jpeg';
const PHOTO_EXTENSIONS = ['.png', '.jpg', '.jpeg', '.bmp'];
const GAME_FOLDER = /(^|\/)(objects|textures|materials)\//i;

/** Finds, converts and embeds each texture once. */
export class Textures {
  private readonly output: Output;
  private readonly finder: Finder;
  private readonly embedded = new Map<string, Texture | undefined>();

  constructor(output: Output, finder: Finder) {
    this.output = output;
    this.finder = finder;
  }

  async get(written: string | undefined, role: 'color' | 'normal', from?: string): Promise<Texture | undefined> {
    const wanted = tidyPath(written ?? '');
    // Names such as `$CubeMap` are textures that the engine draws itself.
    if (wanted === '' || wanted.startsWith('$')) return undefined;
    const { job, document } = this.output;
    const path = await this.find(wanted, from);
    if (!path) {
      job.warn(`texture not found: ${wanted}`);
      return undefined;
    }
    const key = `${role} ${path}`;
    if (!this.embedded.has(key)) {
      const image = await job.optional(`texture ${wanted}`, async () =>
        prepare(await this.finder.read(path), path, role),
      );
      const name = splitExtension(baseName(path))[0];
      this.embedded.set(key, image && document.createTexture(name).setImage(image.bytes).setMimeType(image.type));
    }
    return this.embedded.get(key);
  }

  /** The game takes a DDS whatever extension the model gives. */
  private async find(wanted: string, from?: string): Promise<string | undefined> {
    const texture = await this.finder.find(wanted, ['.dds', '.tga'], from);
    if (texture) return texture;
    const photo = await this.finder.find(wanted, PHOTO_EXTENSIONS, from);
    // A stranger's model must not be able to pull a private picture from elsewhere on the disk into a file to be shared.
    const isNear = this.finder.folder === '' || photo?.startsWith(`${this.finder.folder}/`);
    return photo && (isNear || GAME_FOLDER.test(photo)) ? photo : undefined;
  }
}

async function prepare(bytes: Uint8Array, path: string, role: string): Promise<{ bytes: Uint8Array; type: string }> {
  if (ImageUtils.getMimeType(bytes) === JPEG) {
    if (role === 'normal') throw new GrafsError('unsupported', 'a JPEG cannot serve as a normal map');
    try {
      ImageUtils.getSize(bytes, JPEG);
    } catch (cause) {
      throw new GrafsError('damaged', 'the JPEG is damaged', { cause });
    }
    return { bytes, type: JPEG };
  }
  const image = await decodeImage(bytes, path);
  if (role === 'normal') toGltfNormals(image.data);
  return { bytes: await encodePng(image), type: 'image/png' };
}

/** CryEngine's green points down the picture and glTF's up. Its two-channel maps also hold Y first, and no Z. */
function toGltfNormals(rgba: Uint8Array): void {
  const hasZ = rgba.some((value, at) => at % 4 === 2 && value > 128);
  for (let at = 0; at < rgba.length; at += 4) {
    const [x, y] = hasZ ? [rgba[at], rgba[at + 1]] : [rgba[at + 1], rgba[at]];
    rgba[at] = x;
    rgba[at + 1] = 255 - y;
    // Also where Z is stored, since unused areas are black or grey, which is no direction at all.
    rgba[at + 2] = Math.round(127.5 + Math.sqrt(Math.max(0, 127.5 ** 2 - (x - 127.5) ** 2 - (y - 127.5) ** 2)));
    rgba[at + 3] = 255;
  }
}
