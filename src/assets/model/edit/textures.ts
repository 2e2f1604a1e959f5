import type { Material, Texture } from '@gltf-transform/core';
import { sameBytes } from '#platform/bytes';
import { baseName, splitExtension } from '../../../io/index.js';
import type { EditContext } from '../../converter.js';
import { naming } from '../../exchange.js';
import { Finder, tidyPath } from '../../finder.js';
import type { Conversion } from '../convert.js';
import type { Surface } from '../cry/materials.js';
import { isSealed } from '../gltf/seal.js';
import type { MapRole } from '../gltf/textures.js';
import type { MaterialChanges } from './mtl-chunk.js';
import { LONGEST_TEXTURE_NAME, refusal, withoutCopyNumber } from './rules.js';
import { editedTextureFile, newTextureFile } from './texture-files.js';

/** The game tells a normal map from a height map by this in its name. */
const NORMAL_MARK = '_ddn';
const LONGEST_STEM = LONGEST_TEXTURE_NAME - `${NORMAL_MARK}_99.dds`.length;

/** Takes a GLB's pictures back to the files that they came from, and writes new ones beside the model. */
export class TextureEditor {
  private readonly conversion: Conversion;
  private readonly context: EditContext;
  private readonly finder: Finder;
  /** The picture that each file is written from, by its path in lower case. */
  private readonly written = new Map<string, Uint8Array>();
  private readonly added = new Map<Texture, string>();

  constructor(conversion: Conversion, context: EditContext) {
    this.conversion = conversion;
    this.context = context;
    this.finder = new Finder(context.files);
  }

  /** Writes a material's edited pictures, and gives the paths that the material must change to. */
  async changes(
    material: Material,
    before: Material | undefined,
    surface: Surface | undefined,
  ): Promise<MaterialChanges> {
    const diffuseMap = await this.put(
      material.getBaseColorTexture(),
      before?.getBaseColorTexture(),
      surface?.diffuseMap,
      'color',
      material,
    );
    const normalMap = await this.put(
      material.getNormalTexture(),
      before?.getNormalTexture(),
      surface?.normalMap,
      'normal',
      material,
    );
    return { ...(diffuseMap && { diffuseMap }), ...(normalMap && { normalMap }) };
  }

  /** A material without a picture keeps its path, since the texture may only have been missing when the GLB was made. */
  private async put(
    texture: Texture | null,
    before: Texture | null | undefined,
    storedPath: string | undefined,
    role: MapRole,
    material: Material,
  ): Promise<string | undefined> {
    const image = texture?.getImage();
    if (!texture || !image) return undefined;
    const name = stemOf(texture.getName());
    if (
      storedPath &&
      (name === '' || isNamed(storedPath, name) || (before && sameBytes(image, before.getImage() as Uint8Array)))
    ) {
      await this.replace(image, before, storedPath, role, material);
      return undefined;
    }
    for (const [other, surface] of this.conversion.scene.materials.surfaces) {
      const [otherPath, otherTexture] =
        role === 'color'
          ? [surface.diffuseMap, other.getBaseColorTexture()]
          : [surface.normalMap, other.getNormalTexture()];
      if (!otherPath || !isNamed(otherPath, name)) continue;
      await this.replace(image, otherTexture, otherPath, role, material);
      return otherPath;
    }
    const path = this.added.get(texture) ?? (await this.add(image, name, role, material));
    this.added.set(texture, path);
    return path;
  }

  private async replace(
    image: Uint8Array,
    before: Texture | null | undefined,
    storedPath: string,
    role: MapRole,
    material: Material,
  ): Promise<void> {
    const { context } = this;
    const path = before && this.conversion.scene.materials.textures.paths.get(before);
    if (before && sameBytes(image, before.getImage() as Uint8Array)) return;
    if (isSealed(image)) {
      if (path) context.warn(`${baseName(path)} has changed since the GLB was made, and stays as it is now`);
      return;
    }
    if (!path) {
      throw refusal(
        `the texture "${tidyPath(storedPath)}" is edited in the GLB, but its file was not found`,
        "Update the game's folder, which has all its archives, or put the texture beside the model.",
      );
    }
    const earlier = this.written.get(path.toLowerCase());
    if (earlier && sameBytes(earlier, image)) return;
    const original = await context.files.read(path);
    const hasAlpha = material.getAlphaMode() !== 'OPAQUE';
    const bytes = await naming(path, () =>
      editedTextureFile({ image, role, hasAlpha }, original, { ...context, path }),
    );
    if (bytes === original) return;
    if (earlier)
      throw refusal(`the GLB has two different edits of "${path}"`, 'Give one of the pictures another name.');
    this.written.set(path.toLowerCase(), image);
    context.replaceFile(path, bytes);
  }

  /** The game finds a bare file name beside the model, wherever that is put. */
  private async add(image: Uint8Array, name: string, role: MapRole, material: Material): Promise<string> {
    const { context, finder } = this;
    const stem = safeStem(name || finder.stem) + (role === 'normal' ? NORMAL_MARK : '');
    const hasAlpha = material.getAlphaMode() !== 'OPAQUE';
    const bytes = await naming(`the texture "${name}"`, () => newTextureFile({ image, role, hasAlpha }, context));
    for (let number = 1; ; number++) {
      const fileName = `${stem}${number > 1 ? `_${number}` : ''}.dds`;
      const path = finder.folder ? `${finder.folder}/${fileName}` : fileName;
      if (this.written.has(path.toLowerCase())) continue;
      const present = await finder.find(fileName, ['.dds']);
      if (present && !sameBytes(await finder.read(present), bytes)) continue;
      this.written.set(path.toLowerCase(), image);
      if (!present) context.replaceFile(path, bytes);
      return fileName;
    }
  }
}

function stemOf(pictureName: string): string {
  return withoutCopyNumber(pictureName).replace(/\.(png|jpe?g|dds|tga)$/i, '');
}

function safeStem(name: string): string {
  return name
    .replace(/_ddn$/i, '')
    .replace(/[^\w-]+/g, '_')
    .slice(0, LONGEST_STEM)
    .toLowerCase();
}

/** Whether a path is that of a picture with this name, as it was exported or as `add` named it. */
function isNamed(path: string, name: string): boolean {
  const stem = splitExtension(baseName(tidyPath(path)))[0].toLowerCase();
  const isAsAdded = !/[\\/]/.test(path) && new RegExp(`^${safeStem(name)}(${NORMAL_MARK})?(_\\d+)?$`).test(stem);
  return name !== '' && (stem === name.toLowerCase() || isAsAdded);
}
