import { isNear, type Vec3 } from '../space.js';
import type { Corner, Face } from './faces.js';

/** Single-precision rounding in an editor moves a point by less than this share of the mesh's reach. */
const RELATIVE_TOLERANCE = 1e-5;
const CELLS_PER_TOLERANCE = 1 / 16;
/** Bounds the work where thousands of corners lie at one point. */
export const MOST_NEIGHBOURS = 64;

/** Numbers the places of a mesh, so that corners which only rounding has moved apart have the same number. */
export class Points {
  readonly tolerance: number;
  private readonly cells = new Map<string, { position: Vec3; id: number }[]>();
  private readonly known = new Map<Vec3, number>();
  private count = 0;

  constructor(faces: readonly Face[]) {
    let reach = 1e-3;
    for (const { corners } of faces)
      for (const { position } of corners) reach = Math.max(reach, ...position.map(Math.abs));
    this.tolerance = reach * RELATIVE_TOLERANCE;
    for (const { corners } of faces) for (const corner of corners) this.of(corner);
  }

  of({ position }: Corner): number {
    const id = this.known.get(position) ?? this.near(position) ?? this.add(position);
    this.known.set(position, id);
    return id;
  }

  near(position: Vec3): number | undefined {
    const [xs, ys, zs] = position.map(
      (value) => new Set([this.cell(value - this.tolerance), this.cell(value + this.tolerance)]),
    );
    for (const x of xs) {
      for (const y of ys) {
        for (const z of zs) {
          const found = this.cells
            .get(`${x},${y},${z}`)
            ?.find((point) => isNear(point.position, position, this.tolerance));
          if (found) return found.id;
        }
      }
    }
    return undefined;
  }

  private add(position: Vec3): number {
    const key = position.map((value) => this.cell(value)).join();
    const point = { position, id: this.count++ };
    if (!this.cells.get(key)?.push(point)) this.cells.set(key, [point]);
    return point.id;
  }

  private cell(value: number): number {
    return Math.round((value / this.tolerance) * CELLS_PER_TOLERANCE);
  }
}
