import type { Mesh, Node, Scene, Skin } from '@gltf-transform/core';
import type { Chunk } from '../../../formats/crytek/container.js';
import { GrafsError } from '../../../io/index.js';
import type { Finder } from '../../finder.js';
import type { ChunkFile } from '../cry/chunk-file.js';
import { readGeometry } from '../cry/mesh.js';
import { type CryNode, describeNode, readNodes } from '../cry/nodes.js';
import { type Bone, readBones } from '../cry/skeleton.js';
import { bindGeometry, type Geometry, transformGeometry } from '../geometry.js';
import { cornerNormals } from '../normals.js';
import { decompose, IDENTITY, invert, type Matrix, multiply, type Pose, remainderOf } from '../space.js';
import { parentsFirst } from '../tree.js';
import { Materials, type Palette } from './materials.js';
import type { Output } from './output.js';
import { createPrimitive } from './primitives.js';

/** What clips can move. */
export interface Rig {
  nodes: Map<CryNode, Node>;
  joints: Map<Bone, Node>;
}

/** What became of one of the model's nodes. */
export interface ExportedNode {
  node: Node;
  /** As it went into the GLB, collision faces included. */
  geometry?: Geometry;
  palette: Palette;
  world: Matrix;
  /** The part of the stored transform that the glTF node lacks, and that its mesh and children take on. */
  remainder: Matrix;
}

const MOST_BONES = 0xffff;
const NODE_BYTES = 2048;
/** Later exporters mark whole nodes as collision shapes by name. */
export const PROXY_NODE = /^\$(physics_proxy|collision|occlusion)/i;

/** Builds the node tree, the skeleton and the meshes. */
export class SceneBuilder {
  readonly materials: Materials;
  readonly bones: Bone[];
  readonly nodes: Map<CryNode, ExportedNode> = new Map();
  private readonly output: Output;
  private readonly file: ChunkFile;
  private readonly keepsCollision: boolean;
  private readonly scene: Scene;
  private readonly rig: Rig = { nodes: new Map(), joints: new Map() };
  private readonly sharedMeshes = new Map<string, { mesh?: Mesh; geometry?: Geometry }>();
  private skin?: Skin;

  constructor(output: Output, file: ChunkFile, finder: Finder, keepsCollision: boolean) {
    this.output = output;
    this.file = file;
    this.keepsCollision = keepsCollision;
    this.materials = new Materials(output, file, finder);
    this.bones = readBones(file);
    this.scene = output.document.createScene(finder.stem);
    output.document.getRoot().setDefaultScene(this.scene);
  }

  async build(): Promise<Rig> {
    const nodes = readNodes(this.file);
    const byId = new Map(nodes.map((node) => [node.id, node]));
    if (this.bones.length > 0) this.addSkeleton();
    for (const [stored, parent] of parentsFirst([...nodes, ...this.nodesForLooseMeshes(nodes)], (node) =>
      byId.get(node.parent),
    )) {
      const exported = await this.addNode(stored, parent && this.nodes.get(parent));
      this.nodes.set(stored, exported);
      if (!exported.node.getSkin()) this.rig.nodes.set(stored, exported.node);
    }
    // glTF forbids an empty scene.
    if (this.scene.listChildren().length === 0) this.createNode(this.scene.getName(), undefined);
    return this.rig;
  }

  private nodesForLooseMeshes(nodes: CryNode[]): CryNode[] {
    const used = new Set(nodes.map(({ object }) => object));
    const controllers = { translation: -1, rotation: -1, scale: -1 };
    const blank = { id: -1, parent: -1, material: -1, controllers, matrix: IDENTITY, properties: '' };
    const loose = this.file.all('Mesh').filter(({ id }) => !used.has(id));
    return loose.map(({ id }) => ({ ...blank, name: `mesh ${id}`, object: id }));
  }

  private createNode(name: string, parent: Node | undefined, pose: Pose = decompose(IDENTITY)): Node {
    this.output.job.spend(NODE_BYTES);
    const node = this.output.document.createNode(name);
    (parent ?? this.scene).addChild(node);
    const finite = <Values extends number[]>(values: Values): Values =>
      values.map((value) => (Number.isFinite(Math.fround(value)) ? value : 0)) as Values;
    return node.setTranslation(finite(pose.translation)).setRotation(pose.rotation).setScale(finite(pose.scale));
  }

  private addSkeleton(): void {
    const { bones, rig, output } = this;
    if (bones.length > MOST_BONES) throw new GrafsError('limit', `glTF cannot hold ${bones.length} bones`);
    const ordered = parentsFirst(bones, (bone) => bones[bone.parent]);
    // glTF wants all joints under one node.
    const rootCount = ordered.filter(([, parent]) => !parent).length;
    const top = rootCount > 1 ? this.createNode('Skeleton', undefined) : undefined;
    for (const [bone, parent] of ordered) {
      const pose = decompose(parent ? multiply(invert(parent.bind), bone.bind) : bone.bind);
      rig.joints.set(bone, this.createNode(bone.name, parent ? rig.joints.get(parent) : top, pose));
    }
    const inverses = Float32Array.from(bones.flatMap(({ bind }) => invert(bind)));
    this.skin = output.document.createSkin().setInverseBindMatrices(output.accessor('MAT4', inverses));
    for (const bone of bones) this.skin.addJoint(rig.joints.get(bone) as Node);
  }

  private async addNode(stored: CryNode, parent: ExportedNode | undefined): Promise<ExportedNode> {
    const world = multiply(parent?.world ?? IDENTITY, stored.matrix);
    const local = multiply(parent?.remainder ?? IDENTITY, stored.matrix);
    const pose = decompose(local);
    let remainder = remainderOf(local, pose);
    const chunk = this.meshChunkOf(stored);
    const sharingKey = remainder === IDENTITY ? `${stored.object} ${stored.material}` : undefined;
    const shared = sharingKey && chunk ? this.sharedMeshes.get(sharingKey) : undefined;
    let { mesh, geometry } = shared ?? { geometry: chunk && readGeometry(this.file, chunk) };

    let node: Node;
    if (geometry?.links && this.skin) {
      // The bones alone place a skinned mesh, so its node goes to the origin.
      remainder = world;
      this.bind(geometry, world);
      mesh = await this.createMesh(stored, geometry);
      node = this.createNode(stored.name, undefined).setSkin(mesh ? this.skin : null);
    } else {
      if (geometry && !shared) {
        geometry = { ...geometry, links: undefined };
        if (remainder !== IDENTITY) transformGeometry(geometry, remainder);
        mesh = await this.createMesh(stored, geometry);
        if (sharingKey) this.sharedMeshes.set(sharingKey, { mesh, geometry });
      }
      node = this.createNode(stored.name, parent?.node, pose);
    }
    node.setMesh(mesh ?? null).setExtras(describeNode(this.file, stored));
    return { node, geometry, palette: await this.materials.palette(stored.material), world, remainder };
  }

  private meshChunkOf({ name, object }: CryNode): Chunk | undefined {
    const isHidden = this.file.isAnimation || (PROXY_NODE.test(name) && !this.keepsCollision);
    return isHidden ? undefined : this.file.get(object, 'Mesh');
  }

  private bind(geometry: Geometry, world: Matrix): void {
    geometry.links = geometry.links?.map((links) =>
      links.filter(({ bone, weight }) => {
        if (weight > 1e-6 && bone >= this.bones.length)
          this.file.warn('links to bones that do not exist were left out');
        return weight > 1e-6 && bone < this.bones.length;
      }),
    );
    // Compiled vertices are in the model's space and bind pose already.
    if (!geometry.smoothing) return;
    transformGeometry(geometry, world);
    bindGeometry(geometry, this.bones);
  }

  private async createMesh({ name, material }: CryNode, geometry: Geometry): Promise<Mesh | undefined> {
    const facesByMaterial = new Map<number, number[]>();
    geometry.materials.forEach((index, face) => {
      if (!facesByMaterial.get(index)?.push(face)) facesByMaterial.set(index, [face]);
    });
    const palette = await this.materials.palette(material);
    const normals = cornerNormals(geometry);
    let mesh: Mesh | undefined;
    for (const [index, faces] of [...facesByMaterial].sort(([left], [right]) => left - right)) {
      const surface = palette(index);
      if (surface?.invisible && !this.keepsCollision) continue;
      const colorAttribute = surface?.colorsAreData ? '_COLOR' : 'COLOR_0';
      const primitive = createPrimitive(this.output, geometry, normals, faces, colorAttribute);
      if (surface) primitive.setMaterial(await this.materials.get(surface, geometry.uvs !== undefined));
      mesh ??= this.output.document.createMesh(name);
      mesh.addPrimitive(primitive);
    }
    return mesh?.setWeights(geometry.morphs.map(() => 0));
  }
}
