import { GrafsError, latin1Text } from '../../../io/index.js';

/** Far Cry draws with 16-bit indices, and a vertex counts once for each UV, normal and material that it has. */
export const MOST_DRAWN_VERTICES = 0xffff;
export const MOST_MATERIALS = 128;
export const MOST_LINKS = 8;
export const NAME_BYTES = 64;
/** Without its folder, and with its extension. */
export const LONGEST_TEXTURE_NAME = 31;

export function refusal(reason: string, hint: string): GrafsError {
  return new GrafsError('refused', reason, { hint });
}

/** Names are bytes in no stated encoding. They are read as Latin-1, so any other letter is stored as UTF-8. */
export function storedName(name: string): string {
  return /[\u0100-\uffff]/.test(name) ? latin1Text(new TextEncoder().encode(name)) : name;
}

export function fittingName(name: string, what: string): string {
  const stored = storedName(name);
  if (stored.length < NAME_BYTES) return stored;
  throw refusal(`the ${what} name "${name}" has more than ${NAME_BYTES - 1} bytes`, 'Give it a shorter name.');
}

/** Blender tells things of one name apart by adding `.001`. */
export function withoutCopyNumber(name: string): string {
  return storedName(name).replace(/(\.\d{3})+$/, '');
}
