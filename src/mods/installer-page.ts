import { GrafsError, latin1Text, type Source } from '../io/index.js';
import type { Manifest } from './manifest.js';

/** Browsers hold the page as one string, and their strings end at 512 million characters. */
const LARGEST_MOD = 256 * 2 ** 20;
/** A multiple of three, so that the pieces of base64 join. */
const PIECE_BYTES = 3 * 2 ** 18;

/** Fills in the template of the page that installs a mod, `dist/installer/installer.html`. */
export function* installerPage(
  template: string,
  mod: Source,
  { name, description = '' }: Manifest,
): Generator<Uint8Array> {
  if (mod.size > LARGEST_MOD) {
    throw new GrafsError('limit', `an installer page holds up to ${LARGEST_MOD} bytes, and this mod has ${mod.size}`);
  }
  const encoder = new TextEncoder();
  const [head, tail] = template.split('@MOD@');
  yield encoder.encode(
    head.replace(/@NAME@|@DESCRIPTION@/g, (field) => escaped(field === '@NAME@' ? name : description)),
  );
  for (const piece of mod.chunks(0, mod.size, new Uint8Array(PIECE_BYTES)))
    yield encoder.encode(btoa(latin1Text(piece)));
  yield encoder.encode(tail);
}

function escaped(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
