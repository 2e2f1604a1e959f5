import type { Material } from '@gltf-transform/core';
import type { Finder } from '../../finder.js';
import type { ChunkFile } from '../cry/chunk-file.js';
import { readLibrary } from '../cry/material-library.js';
import { readSurfaces, type Surface } from '../cry/materials.js';
import type { Output } from './output.js';
import { Textures } from './textures.js';

/** Gives the surface that a face's material index stands for. */
export type Palette = (index: number) => Surface | undefined;

function fraction(value: number): number {
  return Math.min(Math.max(value, 0), 1);
}

/** Makes a glTF material of each surface that is drawn with. */
export class Materials {
  private readonly output: Output;
  private readonly file: ChunkFile;
  private readonly finder: Finder;
  readonly textures: Textures;
  readonly farCrySurfaces: Surface[];
  /** What each glTF material was made from. */
  readonly surfaces: Map<Material, Surface> = new Map();
  private readonly libraries = new Map<number, Surface[]>();
  private readonly made = { mapped: new Map<Surface, Material>(), plain: new Map<Surface, Material>() };

  constructor(output: Output, file: ChunkFile, finder: Finder) {
    this.output = output;
    this.file = file;
    this.finder = finder;
    this.textures = new Textures(output, finder);
    this.farCrySurfaces = readSurfaces(file);
  }

  /** The palette of a node whose material is the chunk `id`. */
  async palette(id: number): Promise<Palette> {
    const chunk = this.file.get(id, 'MtlName');
    if (!chunk) return (index) => this.farCrySurfaces[index];
    const surfaces = this.libraries.get(id) ?? (await readLibrary(this.file, chunk, this.finder));
    this.libraries.set(id, surfaces);
    return (index) => surfaces[surfaces.length === 1 ? 0 : index];
  }

  /** glTF forbids textures on a mesh without UVs, so such a mesh gets a plain variant. */
  async get(surface: Surface, hasUvs: boolean): Promise<Material> {
    const withMaps = hasUvs && !surface.invisible && Boolean(surface.diffuseMap || surface.normalMap);
    const made = withMaps ? this.made.mapped : this.made.plain;
    const material = made.get(surface) ?? (await this.create(surface, withMaps));
    made.set(surface, material);
    this.surfaces.set(material, surface);
    return material;
  }

  private async create(surface: Surface, withMaps: boolean): Promise<Material> {
    const diffuse = withMaps ? await this.textures.get(surface.diffuseMap, 'color', surface.folder) : undefined;
    const normal = withMaps ? await this.textures.get(surface.normalMap, 'normal', surface.folder) : undefined;
    const [red, green, blue] = (diffuse ? surface.tint : surface.color).map(fraction);
    const material = this.output.document
      .createMaterial(surface.name)
      .setBaseColorFactor([red, green, blue, fraction(surface.opacity)])
      .setBaseColorTexture(diffuse ?? null)
      .setNormalTexture(normal ?? null)
      .setMetallicFactor(0)
      .setRoughnessFactor(fraction(surface.roughness))
      .setDoubleSided(surface.twoSided);
    if (surface.alphaTest > 0) return material.setAlphaMode('MASK').setAlphaCutoff(fraction(surface.alphaTest));
    return material.setAlphaMode(surface.blends ? 'BLEND' : 'OPAQUE');
  }
}
