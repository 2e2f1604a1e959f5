import type { Texture } from '@gltf-transform/core';
import { baseName, GrafsError, splitExtension } from '../../../io/index.js';
import { type Finder, tidyPath } from '../../finder.js';
import { decodeImage, encodePng } from '../../images/index.js';
import { toGltfNormals } from './normal-maps.js';
import type { Output } from './output.js';
import { sealPng } from './seal.js';
import { ImageUtils } from './transform.js';

export type MapRole = 'color' | 'normal';

export const JPEG = 'image/jpeg';
const PHOTO_EXTENSIONS = ['.png', '.jpg', '.jpeg', '.bmp'];
const GAME_FOLDER = /(^|\/)(objects|textures|materials)\//i;

/** Finds, converts and embeds each texture once. */
export class Textures {
  /** The file that each texture was made from. */
  readonly paths: Map<Texture, string> = new Map();
  private readonly output: Output;
  private readonly finder: Finder;
  private readonly embedded = new Map<string, Texture | undefined>();

  constructor(output: Output, finder: Finder) {
    this.output = output;
    this.finder = finder;
  }

  async get(written: string | undefined, role: MapRole, from?: string): Promise<Texture | undefined> {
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
      const texture = image && document.createTexture(name).setImage(image.bytes).setMimeType(image.type);
      this.embedded.set(key, texture);
      if (texture) this.paths.set(texture, path);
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

async function prepare(bytes: Uint8Array, path: string, role: MapRole): Promise<{ bytes: Uint8Array; type: string }> {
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
  return { bytes: sealPng(await encodePng(image)), type: 'image/png' };
}
