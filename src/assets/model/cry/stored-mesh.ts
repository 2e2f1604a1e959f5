import type { Link } from '../geometry.js';
import type { Vec3 } from '../space.js';
import type { ChunkCursor } from './chunk-cursor.js';
import { ChunkWriter } from './chunk-writer.js';

export type Uv = [u: number, v: number];

export interface StoredVertex {
  position: Vec3;
  normal: Vec3;
  links?: Required<Link>[];
  color?: Vec3;
}

export interface StoredFace {
  vertices: number[];
  /** Empty in a mesh without UVs. */
  uvs: number[];
  material: number;
  smoothing: number;
}

/** A Mesh chunk of version 0x744 as the file has it: in centimetres, with Z up and V counted from the bottom. */
export interface StoredMesh {
  vertices: StoredVertex[];
  faces: StoredFace[];
  uvs: Uv[];
  /** The id of a VertAnim chunk, or -1. */
  vertexAnimation: number;
}

export interface StoredMorph {
  name: string;
  /** Where each vertex that moves ends up. */
  targets: Map<number, Vec3>;
}

export function parseStoredMesh(cursor: ChunkCursor): StoredMesh {
  const hasLinks = cursor.u8() !== 0;
  const hasColors = cursor.u8() !== 0;
  const vertexCount = cursor.skip(2).u32();
  const uvCount = cursor.u32();
  const faceCount = cursor.u32();
  const vertexAnimation = cursor.i32();
  cursor.source.require(cursor.position, vertexCount * 24 + faceCount * 20 + uvCount * 8);
  const triple = (count: number, what: string): number[] => [0, 1, 2].map(() => cursor.index(count, what));

  const vertices = cursor.rows(
    vertexCount,
    24,
    'the vertex list',
    (): StoredVertex => ({ position: cursor.vec3(), normal: cursor.vec3() }),
  );
  const faces = cursor.rows(
    faceCount,
    20,
    'the face list',
    (): StoredFace => ({
      vertices: triple(vertexCount, 'vertex'),
      uvs: [],
      material: cursor.i32(),
      smoothing: cursor.u32(),
    }),
  );
  const uvs = cursor.rows(uvCount, 8, 'the UV list', (): Uv => [cursor.float(), cursor.float()]);
  if (uvCount > 0) {
    // Crytek's manual leaves the UV faces out when there is one UV for each vertex. Its exporter does not.
    const leastRest = vertexCount * ((hasLinks ? 4 : 0) + (hasColors ? 3 : 0));
    const hasUvFaces = uvCount !== vertexCount || cursor.remaining >= faceCount * 12 + leastRest;
    for (const face of faces) face.uvs = hasUvFaces ? triple(uvCount, 'UV') : [...face.vertices];
  }
  const parseLink = (): Required<Link> => ({ bone: cursor.u32(), offset: cursor.vec3(), weight: cursor.float() });
  if (hasLinks) for (const vertex of vertices) vertex.links = cursor.rows(cursor.u32(), 20, 'a link list', parseLink);
  if (hasColors) for (const vertex of vertices) vertex.color = [cursor.u8(), cursor.u8(), cursor.u8()];
  return { vertices, faces, uvs, vertexAnimation };
}

export function encodeMesh({ vertices, faces, uvs, vertexAnimation }: StoredMesh): Uint8Array {
  const hasLinks = vertices.some(({ links }) => links);
  const hasColors = vertices.some(({ color }) => color);
  const writer = new ChunkWriter().u8(Number(hasLinks), Number(hasColors), 0, 0);
  writer.i32(vertices.length, uvs.length, faces.length, vertexAnimation);
  for (const { position, normal } of vertices) writer.f32(...position, ...normal);
  for (const face of faces) writer.i32(...face.vertices, face.material, face.smoothing);
  for (const uv of uvs) writer.f32(...uv);
  for (const face of faces) writer.i32(...face.uvs);
  for (const { links = [] } of hasLinks ? vertices : []) {
    writer.i32(links.length);
    for (const { bone, offset, weight } of links) writer.i32(bone).f32(...offset, weight);
  }
  for (const { color = [255, 255, 255] } of hasColors ? vertices : []) writer.u8(...color);
  return writer.finish();
}

/** Reads a MeshMorphTarget chunk, unless it belongs to another mesh. */
export function parseStoredMorph(cursor: ChunkCursor, meshId: number, vertexCount: number): StoredMorph | undefined {
  if (cursor.u32() !== meshId) return undefined;
  const targets = cursor.rows(cursor.u32(), 16, 'a morph target', (): [number, Vec3] => [
    cursor.index(vertexCount, 'vertex'),
    cursor.vec3(),
  ]);
  return { targets: new Map(targets), name: cursor.text(cursor.remaining) };
}

export function encodeMorph({ name, targets }: StoredMorph, meshId: number): Uint8Array {
  const writer = new ChunkWriter().i32(meshId, targets.size);
  for (const [vertex, target] of targets) writer.i32(vertex).f32(...target);
  return writer.text(name, name.length + 1).finish();
}
