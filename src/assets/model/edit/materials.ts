import type { Material } from '@gltf-transform/core';
import { viewOf } from '../../../io/index.js';
import type { Conversion } from '../convert.js';
import { MTL_LAYOUTS, type Surface } from '../cry/materials.js';
import type { ExportedNode } from '../gltf/scene.js';
import type { Model } from '../model.js';
import { isNear } from '../space.js';
import type { ChunkEditor } from './chunk-editor.js';
import type { MeshComparison } from './compare-mesh.js';
import { changeMaterial, type MaterialChanges, multiMaterial, newMaterial } from './mtl-chunk.js';
import { Pairing } from './pairing.js';
import { fittingName, MOST_MATERIALS, refusal, storedName, withoutCopyNumber } from './rules.js';
import type { TextureEditor } from './textures.js';

/** What Blender gives a mesh that has vertex colours and no material. */
const BLENDER_FILLER = 'DefaultMaterial';
const COLOR_TOLERANCE = 0.004;
const MOST_LIBRARY_MATERIALS = 256;

/** Finds the file's material for each of an edited model's, and writes those that are new or changed. */
export class MaterialEditor {
  private readonly conversion: Conversion;
  private readonly chunks: ChunkEditor;
  /** The file's materials as faces count them, the new ones included. */
  private readonly surfaces: Pick<Surface, 'name' | 'chunkId'>[];
  private readonly found = new Map<Material, Pick<Surface, 'name' | 'chunkId'>>();
  private readonly unwritten = new Map<Pick<Surface, 'name' | 'chunkId'>, Uint8Array>();
  private readonly multis = new Map<string, number>();

  constructor(conversion: Conversion, chunks: ChunkEditor) {
    this.conversion = conversion;
    this.chunks = chunks;
    this.surfaces = [...conversion.scene.materials.farCrySurfaces];
  }

  async match(edited: Model, textures: TextureEditor): Promise<void> {
    const { surfaces: exported, farCrySurfaces } = this.conversion.scene.materials;
    const used = edited
      .getRoot()
      .listMeshes()
      .flatMap((mesh) => mesh.listPrimitives().flatMap((part) => part.getMaterial() ?? []));
    const difference = (left: Material, right: Material): number =>
      Object.keys(lookChanges(left, right)).length +
      Number(left.getBaseColorTexture()?.getName() !== right.getBaseColorTexture()?.getName()) +
      Number(storedName(left.getName()) !== right.getName()) / 4;
    const { pairs } = new Pairing(used, exported.keys())
      .by((material) => withoutCopyNumber(material.getName()), difference)
      // A material that came from this GLB earlier was given a shader.
      .by(
        (material) => withoutCopyNumber(material.getName().replace(/\(.*/, '')),
        (left, right) => (left.getName().includes('(') ? Infinity : difference(left, right)),
      );

    for (const material of new Set(used)) {
      const name = withoutCopyNumber(material.getName());
      if (name === BLENDER_FILLER && !pairs.has(material)) continue;
      const before =
        pairs.get(material) ?? [...exported.keys()].find((other) => withoutCopyNumber(other.getName()) === name);
      const surface = before ? exported.get(before) : farCrySurfaces.find((other) => other.name === name);
      const changes =
        surface && !before
          ? {}
          : { ...lookChanges(material, before), ...(await textures.changes(material, before, surface)) };
      const isChanged = Object.keys(changes).length > 0;
      if (isChanged) this.chunks.requireWritable();
      const chunk = this.conversion.file.get(surface?.chunkId ?? -1, 'Mtl');
      if (surface && (pairs.has(material) || !isChanged)) {
        this.found.set(material, surface);
        if (chunk && isChanged)
          this.chunks.set(chunk.id, changeMaterial(chunk.payload.read(), chunk.version, changes, surface.name));
        continue;
      }
      // A changed copy of a material keeps the original's shader settings.
      const added = { name: chunk ? (surface as Surface).name : fittingName(withShader(material), 'material') };
      const start = chunk?.version === 0x746 ? chunk.payload.read() : newMaterial(added.name);
      this.unwritten.set(added, changeMaterial(start, 0x746, changes, added.name));
      this.found.set(material, added);
    }
  }

  /** The index that faces store for a material. `node` has the list that later games count in. */
  indexOf(material: Material | null, node: ExportedNode | undefined): number | undefined {
    const surface = material && this.found.get(material);
    if (!surface) return undefined;
    if (surface.chunkId !== undefined || this.unwritten.has(surface)) return this.written(surface);
    for (let index = 0; index < MOST_LIBRARY_MATERIALS; index++) if (node?.palette(index) === surface) return index;
    return -1;
  }

  defaultIndex(): number {
    const known = this.surfaces.findIndex(({ name }) => name === 'default');
    if (known >= 0) return known;
    const added = { name: 'default' };
    this.unwritten.set(added, newMaterial(added.name));
    return this.written(added);
  }

  /** A file can have several materials that a GLB cannot tell apart. A face keeps its own among those. */
  keepLookalikes({ faces }: MeshComparison, node: ExportedNode | undefined): void {
    const lookOf = (index = -1): string | undefined =>
      JSON.stringify(node?.palette(index), (key, value) => (key === 'chunkId' ? undefined : value));
    for (const face of faces) {
      const before = face.original?.material;
      if (
        before !== undefined &&
        face.material !== before &&
        lookOf(before) &&
        lookOf(before) === lookOf(face.material)
      )
        face.material = before;
    }
  }

  /** The material chunk for a node whose faces use these materials: its present one if that has them all. */
  covering(indices: Set<number>, present: number): number {
    const ids = [...indices]
      .sort((left, right) => left - right)
      .flatMap((index) => this.surfaces[index]?.chunkId ?? []);
    const listed = [present, ...this.childrenOf(present)];
    if (ids.every((id) => listed.includes(id))) return present;
    if (ids.length === 1) return ids[0];
    const id = this.multis.get(ids.join()) ?? this.chunks.set(this.chunks.add('Mtl'), multiMaterial(ids));
    this.multis.set(ids.join(), id);
    return id;
  }

  private childrenOf(id: number): number[] {
    const chunk = this.conversion.file.get(id, 'Mtl');
    const end = MTL_LAYOUTS[chunk?.version ?? 0]?.size;
    if (!chunk || !end) return [];
    const view = viewOf(chunk.payload.read());
    return Array.from({ length: Math.max(0, (view.byteLength - end) >> 2) }, (_, at) =>
      view.getInt32(end + at * 4, true),
    );
  }

  /** A new material is written on first use, after all the others, so that their indices hold. */
  private written(surface: Pick<Surface, 'name' | 'chunkId'>): number {
    const payload = this.unwritten.get(surface);
    if (payload) {
      if (this.surfaces.length >= MOST_MATERIALS)
        throw refusal(
          `the model has more than ${MOST_MATERIALS} materials, which the engine rejects`,
          'Merge some of them.',
        );
      this.unwritten.delete(surface);
      surface.chunkId = this.chunks.set(this.chunks.add('Mtl'), payload);
      this.surfaces.push(surface);
    }
    return this.surfaces.indexOf(surface);
  }
}

function lookChanges(material: Material, before: Material | undefined): MaterialChanges {
  const [red, green, blue, alpha] = material.getBaseColorFactor();
  const old = before?.getBaseColorFactor();
  const changes: MaterialChanges = {};
  // Beside a texture the factor is a tint, which says nothing of the colour that shows without one.
  const isComparable = Boolean(material.getBaseColorTexture()) === Boolean(before?.getBaseColorTexture());
  if (!old || (isComparable && !isNear([red, green, blue], old, COLOR_TOLERANCE))) changes.color = [red, green, blue];
  if (material.getAlphaMode() === 'BLEND' && Math.abs(alpha - (old?.[3] ?? 1)) > COLOR_TOLERANCE)
    changes.opacity = alpha;
  if (material.getAlphaMode() === 'OPAQUE' && old && old[3] < 1) changes.opacity = 1;
  const cutoffOf = (of: Material | undefined): number => (of?.getAlphaMode() === 'MASK' ? of.getAlphaCutoff() : 0);
  if (Math.abs(cutoffOf(material) - cutoffOf(before)) > COLOR_TOLERANCE) changes.alphaTest = cutoffOf(material);
  if (material.getDoubleSided() !== (before?.getDoubleSided() ?? false)) changes.twoSided = material.getDoubleSided();
  return changes;
}

/** The game reads the shader from the name. Without one it draws the diffuse map, opaque. */
function withShader(material: Material): string {
  const name = material.getName() || 'material';
  if (/\(.*\)/.test(name)) return name;
  if (material.getAlphaMode() === 'BLEND') return `${name}(TemplAlphaBlend)`;
  return material.getNormalTexture() ? `${name}(TemplBumpDiffuse)` : name;
}
