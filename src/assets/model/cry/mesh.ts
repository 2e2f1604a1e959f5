import { vec3 } from 'gl-matrix';
import type { Chunk } from '../../../formats/crytek/container.js';
import type { Geometry, Link, Morph } from '../geometry.js';
import { CENTIMETRE, type Vec3, vectorAt, yUp } from '../space.js';
import type { ChunkCursor } from './chunk-cursor.js';
import type { ChunkFile } from './chunk-file.js';
import { parseCompiledMesh } from './compiled-mesh.js';
import { parseStoredMesh, parseStoredMorph } from './stored-mesh.js';

/** Gives undefined for a mesh with nothing to draw. */
export function readGeometry(file: ChunkFile, chunk: Chunk): Geometry | undefined {
  const compiled = (cursor: ChunkCursor): Geometry | undefined => parseCompiledMesh(cursor, file);
  const geometry = file.parse(chunk, { 1860: parseMesh, 2048: compiled, 2049: compiled });
  if (!geometry?.corners.length) return undefined;
  geometry.morphs = readMorphs(file, chunk.id, geometry);
  return geometry;
}

function parseMesh(cursor: ChunkCursor): Geometry {
  const { vertices, faces, uvs } = parseStoredMesh(cursor);
  const corners = Uint32Array.from(faces.flatMap((face) => face.vertices));
  const toGltf = (link: Required<Link>): Link => ({ ...link, offset: yUp(link.offset, CENTIMETRE) });
  return {
    positions: Float32Array.from(vertices.flatMap(({ position }) => yUp(position, CENTIMETRE))),
    normals: Float32Array.from(vertices.flatMap(({ normal }) => yUp(normal))),
    colors: vertices[0]?.color && Uint8Array.from(vertices.flatMap(({ color = [] }) => [...color, 255])),
    links: vertices[0]?.links && vertices.map(({ links = [] }) => links.map(toGltf)),
    uvs: uvs.length > 0 ? Float32Array.from(uvs.flatMap(([u, v]) => [u, 1 - v])) : undefined,
    corners,
    uvCorners: uvs.length > 0 ? Uint32Array.from(faces.flatMap((face) => face.uvs)) : corners,
    materials: Int32Array.from(faces, ({ material }) => material),
    smoothing: Uint32Array.from(faces, ({ smoothing }) => smoothing),
    morphs: [],
  };
}

function readMorphs(file: ChunkFile, meshId: number, { positions, smoothing, links }: Geometry): Morph[] {
  const vertexCount = positions.length / 3;
  const parseTarget = (cursor: ChunkCursor): Morph | undefined => {
    const stored = parseStoredMorph(cursor, meshId, vertexCount);
    const toDelta = ([vertex, target]: [number, Vec3]): [number, Vec3] => [
      vertex,
      vec3.subtract([], yUp(target, CENTIMETRE), vectorAt(positions, vertex)) as Vec3,
    ];
    return stored && { name: stored.name, deltas: new Map([...stored.targets].map(toDelta)) };
  };
  const parseDelta = (cursor: ChunkCursor): [number, Vec3] => [cursor.index(vertexCount, 'vertex'), cursor.vector()];

  // Each is stored twice: for the engine's inner copy of the mesh, and then for the drawn one.
  const parseCompiled = (cursor: ChunkCursor): Morph[] => {
    const count = cursor.u32();
    cursor.expect(count, 16, 'the morph targets');
    return Array.from({ length: count }, () => {
      const [nameLength, innerCount, drawnCount] = [cursor.skip(4).u32(), cursor.u32(), cursor.u32()];
      const name = cursor.text(nameLength);
      cursor.skip(innerCount * 16);
      return { name, deltas: new Map(cursor.rows(drawnCount, 16, 'a morph target', () => parseDelta(cursor))) };
    });
  };

  if (smoothing) return file.parseAll('MeshMorphTarget', { 1: parseTarget });
  return links ? file.parseAll('CompiledMorphTargets', { 2048: parseCompiled, 2049: parseCompiled }).flat() : [];
}
