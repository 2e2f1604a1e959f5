import { viewOf } from '../../../io/index.js';
import { ChunkWriter } from '../cry/chunk-writer.js';
import { MTL_LAYOUTS, MULTI_KIND, TWO_SIDED, TWO_SIDED_KIND } from '../cry/materials.js';
import { ColorUtils } from '../gltf/transform.js';
import type { Vec3 } from '../space.js';
import { NAME_BYTES, refusal } from './rules.js';

export interface MaterialChanges {
  /** Linear. */
  color?: Vec3;
  opacity?: number;
  alphaTest?: number;
  twoSided?: boolean;
  diffuseMap?: string;
  normalMap?: string;
}

const LAYOUT = MTL_LAYOUTS[0x746];
const STANDARD_KIND = 1;
const [CRYTEK_SHADER, COLLIDES] = [0x40, 0x80];
const SLOTS = { start: 160, count: 10, size: 236, tiling: 163, placement: 180 };
const OPACITY_AFTER_SPECULAR = 12;

/** A white, solid material with the defaults of Crytek's exporter. */
export function newMaterial(name: string): Uint8Array {
  const writer = new ChunkWriter(new Uint8Array(LAYOUT.size)).text(name, NAME_BYTES);
  writer.seek(LAYOUT.kind).i32(STANDARD_KIND).u8(255, 255, 255, 0, 0, 0, 255, 255, 255, 0, 0, 0).f32(0, 0.1, 0, 1);
  for (let slot = 0; slot < SLOTS.count; slot++) {
    // Each texture has a scale of 1 and no controllers.
    writer
      .seek(SLOTS.start + slot * SLOTS.size + SLOTS.placement)
      .f32(0, 1, 0, 0, 1, 0, 0)
      .i32(...Array(7).fill(-1));
  }
  return writer
    .i32(COLLIDES | (name.includes('(') ? CRYTEK_SHADER : 0))
    .f32(1, 0, 0)
    .finish();
}

export function multiMaterial(childIds: number[]): Uint8Array {
  const writer = new ChunkWriter(new Uint8Array(LAYOUT.size)).text('multi', NAME_BYTES);
  return writer
    .seek(LAYOUT.kind)
    .i32(MULTI_KIND, childIds.length)
    .seek(LAYOUT.size)
    .i32(...childIds)
    .finish();
}

export function changeMaterial(
  payload: Uint8Array,
  version: number,
  changes: MaterialChanges,
  name: string,
): Uint8Array {
  const layout = MTL_LAYOUTS[version];
  const writer = new ChunkWriter(payload);
  const at = (offset: number | undefined, what: string): ChunkWriter => {
    if (offset !== undefined && payload.length >= layout.size) return writer.seek(offset);
    throw refusal(
      `the material "${name}" is of a version that cannot hold ${what}`,
      'Undo that change, or use a new material.',
    );
  };
  const { color, opacity, alphaTest, twoSided, diffuseMap, normalMap } = changes;
  if (color) {
    const channels = ColorUtils.convertLinearToSRGB<Vec3>(color, [0, 0, 0]);
    at(layout && layout.kind + 4, 'a colour').u8(
      ...channels.map((value) => Math.round(Math.min(Math.max(value, 0), 1) * 255)),
    );
  }
  if (opacity !== undefined)
    at(layout?.specularLevel && layout.specularLevel + OPACITY_AFTER_SPECULAR, 'opacity').f32(opacity);
  if (alphaTest !== undefined) at(layout?.alphaTest, 'an alpha test').f32(alphaTest);
  if (twoSided !== undefined) {
    at(layout?.flags, 'two sides').i32(
      (viewOf(payload).getInt32(layout.flags as number, true) & ~TWO_SIDED) | (twoSided ? TWO_SIDED : 0),
    );
    if (payload[layout.kind] === TWO_SIDED_KIND) writer.seek(layout.kind).i32(STANDARD_KIND);
  }
  for (const [path, slot] of [
    [diffuseMap, layout?.diffuseMap],
    [normalMap, layout?.normalMaps[0]],
  ] as const) {
    if (path === undefined) continue;
    at(path.length < layout?.pathBytes ? slot : undefined, `the path "${path}"`).text(path, layout.pathBytes);
    // A slot that was empty needs a plain mapping at full strength that tiles both ways.
    if (payload[slot] === 0 && layout === LAYOUT)
      writer
        .u8(1, 0, 100)
        .seek(slot + SLOTS.tiling)
        .u8(1, 0, 1, 0);
  }
  return writer.finish();
}
