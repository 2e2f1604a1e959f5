import { mat3, mat4, quat, vec3 } from 'gl-matrix';

// Plain arrays, because gl-matrix's own are single precision and errors add up along a skeleton.
export type Vec3 = [x: number, y: number, z: number];
export type Quat = [x: number, y: number, z: number, w: number];
export type Matrix = number[];

export interface Pose {
  translation: Vec3;
  rotation: Quat;
  scale: Vec3;
}

export const CENTIMETRE = 0.01;
export const IDENTITY: Matrix = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

/** From CryEngine's axes, where Z is up, to glTF's, where Y is. */
export function yUp([x, y, z]: Vec3, unit = 1): Vec3 {
  return [x * unit, z * unit, -y * unit];
}

export function zUp([x, y, z]: Vec3, unit = 1): Vec3 {
  return [x / unit, -z / unit, y / unit];
}

export function zUpMatrix(matrix: Matrix, unit: number): Matrix {
  const [x, up, z, origin] = [0, 4, 8, 12].map((at) => matrix.slice(at, at + 3) as Vec3);
  return [...zUp(x), 0, ...zUp(z, -1), 0, ...zUp(up), 0, ...zUp(origin, unit), 1];
}

export function transformPoint(matrix: Matrix, point: Vec3): Vec3 {
  return vec3.transformMat4([], point, matrix) as Vec3;
}

/** Moves a difference between two points. */
export function transformOffset(matrix: Matrix, offset: Vec3): Vec3 {
  return vec3.transformMat3([], offset, linearPart(matrix)) as Vec3;
}

/** What moves normals along with `matrix`, keeping them of unit length. */
export function normalTransform(matrix: Matrix): (normal: Vec3) => Vec3 {
  const forNormals = mat3.transpose([], linearPart(invert(matrix)));
  return (normal) => vec3.normalize([], vec3.transformMat3([], normal, forNormals)) as Vec3;
}

export function yUpRotation([x, y, z, w]: Quat): Quat {
  return unitRotation([x, z, -y, w]);
}

export function yUpMatrix(xAxis: Vec3, yAxis: Vec3, zAxis: Vec3, origin: Vec3, unit: number): Matrix {
  return [...yUp(xAxis), 0, ...yUp(zAxis), 0, ...yUp(yAxis, -1), 0, ...yUp(origin, unit), 1];
}

function unitRotation(rotation: Quat): Quat {
  const length = quat.length(rotation);
  return length > 1e-9 && length < Infinity ? (rotation.map((part) => part / length) as Quat) : [0, 0, 0, 1];
}

/** The turn about `vector` by its length in radians. */
export function turnBy(vector: Vec3): Quat {
  return quat.setAxisAngle([], vec3.normalize([], vector), vec3.length(vector)) as Quat;
}

export function multiply(outer: Matrix, inner: Matrix): Matrix {
  return mat4.multiply([], outer, inner) as Matrix;
}

/** The identity where there is no inverse. */
export function invert(matrix: Matrix): Matrix {
  const inverse = mat4.invert([], matrix) as Matrix | null;
  if (!inverse?.every((value) => Math.abs(value) < 1e12)) return IDENTITY;
  // glTF demands this corner exactly, and rounding misses it.
  inverse[15] = 1;
  return inverse;
}

export function isNear(left: readonly number[], right: readonly number[], tolerance = 1e-3): boolean {
  return left.every((value, index) => Math.abs(value - right[index]) < tolerance);
}

export function isMirrored(matrix: Matrix): boolean {
  return mat4.determinant(matrix) < 0;
}

/** The nearest pose to a matrix, which cannot hold shear. As in 3ds Max, mirroring negates all three scales. */
export function decompose(matrix: Matrix): Pose {
  const sign = isMirrored(matrix) ? -1 : 1;
  const axes = [0, 4, 8].map((at) => matrix.slice(at, at + 3));
  const scale = axes.map((axis) => sign * vec3.length(axis)) as Vec3;
  const [x, y, z] = axes.map((axis) => vec3.scale([], vec3.normalize([], axis), sign));
  // An axis that was scaled to nothing still has a direction: square to the other two.
  if (scale[0] === 0) vec3.cross(x, y, z);
  if (scale[1] === 0) vec3.cross(y, z, x);
  if (scale[2] === 0) vec3.cross(z, x, y);
  const rotation = unitRotation(quat.fromMat3([], [...x, ...y, ...z]) as Quat);
  return { translation: matrix.slice(12, 15) as Vec3, rotation, scale };
}

/** What `pose` fails to express of `matrix`, or the identity if that is next to nothing. */
export function remainderOf(matrix: Matrix, { translation, rotation, scale }: Pose): Matrix {
  if (scale.includes(0)) return IDENTITY;
  const posed = mat4.fromRotationTranslationScale([], rotation, translation, scale) as Matrix;
  const remainder = multiply(invert(posed), matrix);
  return isNear(remainder, IDENTITY) ? IDENTITY : remainder;
}

export function linearPart(matrix: Matrix): mat3 {
  return mat3.fromMat4([], matrix);
}

/** One element of a flat array of vectors, as a view. */
export function vectorAt(vectors: Float32Array, index: number): Float32Array {
  return vectors.subarray(index * 3, index * 3 + 3);
}
