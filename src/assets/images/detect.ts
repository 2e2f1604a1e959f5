import { latin1Text, viewOf } from '../../io/index.js';

export const PNG_SIGNATURE = '\x89PNG\r\n\x1a\n';

export function isPng(head: Uint8Array): boolean {
  return latin1Text(head.subarray(0, 8)) === PNG_SIGNATURE;
}

export function isDds(head: Uint8Array): boolean {
  return head.length >= 8 && latin1Text(head.subarray(0, 4)) === 'DDS ' && viewOf(head).getUint32(4, true) === 124;
}

/** A WVL has no signature, but it states its header's length, and its plane is its root doubled some times. */
export function isWvl(head: Uint8Array): boolean {
  if (head.length < 0x2c || head[4] !== 0x9c) return false;
  const view = viewOf(head);
  const [length, width, height, root, tiles] = [4, 0x1c, 0x20, 0x24, 0x28].map((at) => view.getUint32(at, true));
  const levels = Math.log2(width / root);
  const hasShape = Number.isInteger(levels) && levels >= 0 && height > 0 && height <= width;
  return length === 0x9c && hasShape && [1, 4, 16].includes(tiles);
}

export function isPcx(head: Uint8Array): boolean {
  if (head.length < 128 || head[0] !== 0x0a) return false;
  const [, version, encoding, depth] = head;
  const planes = head[65];
  const view = viewOf(head);
  const [left, top, right, bottom, rowBytes] = [4, 6, 8, 10, 66].map((at) => view.getUint16(at, true));
  const hasLayout = [1, 2, 4, 8].includes(depth) && planes >= 1 && planes <= 4;
  const hasShape = right >= left && bottom >= top && rowBytes * 8 >= (right - left + 1) * depth;
  return [0, 2, 3, 4, 5].includes(version) && encoding <= 1 && hasLayout && hasShape;
}

export function isBmp(head: Uint8Array): boolean {
  if (head.length < 30 || head[0] !== 0x42 || head[1] !== 0x4d) return false;
  const view = viewOf(head);
  const headerBytes = view.getUint32(14, true);
  const planes = view.getUint16(headerBytes === 12 ? 22 : 26, true);
  return [12, 16, 40, 52, 56, 64, 108, 124].includes(headerBytes) && planes === 1;
}

/** Too many other files begin as a TGA does, so the name must say so as well. */
export function isTga(head: Uint8Array, name: string): boolean {
  if (head.length < 18 || !/\.tga$/i.test(name)) return false;
  return head[1] <= 1 && [1, 2, 3, 9, 10, 11].includes(head[2]) && [8, 15, 16, 24, 32].includes(head[16]);
}
