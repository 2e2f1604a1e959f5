import { concatBytes, copyOf, latin1Bytes, latin1Text, viewOf } from '../../io/index.js';

/** What a catalogue knows of a bundle's content. */
export interface BundleSums {
  crc: number;
  size: number;
}

const BINARY_SIGNATURE = 0x0de38942;
/** In a binary catalogue a bundle's options are offsets of its hash and name, its CRC, its size, and one more offset. */
const CRC_OFFSET = 8;
const OPTIONS_BYTES = 20;
/** A JSON catalogue's locations are seven numbers each, of which the fifth is the offset of its options. */
const [LOCATION_BYTES, OPTIONS_FIELD] = [28, 16];
const JSON_OBJECT = 7;

const utf16 = new TextDecoder('utf-16le');
const utf16Bytes = (text: string): Uint8Array =>
  new Uint8Array(Uint16Array.from({ length: text.length }, (_, at) => text.charCodeAt(at)).buffer);

/**
 * A `catalog.json` or `catalog.bin` with new sums for the bundle that had the CRC of `before`, or nothing if it
 * checks no such bundle.
 */
export function withNewSums(catalog: Uint8Array, before: BundleSums, after: BundleSums): Uint8Array | undefined {
  const isBinary = catalog.length >= OPTIONS_BYTES && viewOf(catalog).getUint32(0, true) === BINARY_SIGNATURE;
  return before.crc === 0 ? undefined : (isBinary ? patchBinary : patchJson)(catalog, before, after);
}

function patchBinary(catalog: Uint8Array, before: BundleSums, after: BundleSums): Uint8Array | undefined {
  const view = viewOf(catalog);
  let patched: Uint8Array | undefined;
  for (let at = 0; at + OPTIONS_BYTES <= catalog.length; at++) {
    // What options point to is written before them.
    if (view.getUint32(at + CRC_OFFSET, true) !== before.crc || view.getUint32(at, true) >= at) continue;
    patched ??= copyOf(catalog);
    viewOf(patched).setUint32(at + CRC_OFFSET, after.crc, true);
    viewOf(patched).setUint32(at + CRC_OFFSET + 4, after.size, true);
  }
  return patched;
}

/** The options are JSON in UTF-16, among other objects, in Base64. Only the two fields that hold these are rewritten. */
function patchJson(catalog: Uint8Array, before: BundleSums, after: BundleSums): Uint8Array | undefined {
  const text = latin1Text(catalog);
  const pattern = (name: string): RegExp => new RegExp(`("${name}"\\s*:\\s*")([^"]*)`);
  const fields = ['m_EntryDataString', 'm_ExtraDataString'].map(pattern);
  const encoded = fields.map((field) => field.exec(text)?.[2].replaceAll('\\/', '/'));
  if (!encoded.every((value) => value && value.length % 4 === 0 && /^[A-Za-z0-9+/]+={0,2}$/.test(value)))
    return undefined;
  const [locations, objects] = encoded.map((value) => latin1Bytes(atob(value as string)));
  const view = viewOf(locations);
  const places: [at: number, offset: number][] = [];
  for (let at = 4 + OPTIONS_FIELD; at + 4 <= locations.length; at += LOCATION_BYTES)
    places.push([at, view.getInt32(at, true)]);

  let result = objects;
  for (const offset of [...new Set(places.map(([, start]) => start))].sort((a, b) => b - a)) {
    const spliced = patchOptions(result, offset, before, after);
    if (!spliced) continue;
    for (const [at, start] of places)
      if (start > offset) view.setInt32(at, view.getInt32(at, true) + spliced.length - result.length, true);
    result = spliced;
  }
  if (result === objects) return undefined;
  const values = [locations, result].map((bytes) => btoa(latin1Text(bytes)));
  return latin1Bytes(fields.reduce((all, field, index) => all.replace(field, (_, key) => key + values[index]), text));
}

/** An object is its kind, the names of its assembly and class after a byte of length each, and its JSON after four. */
function patchOptions(
  objects: Uint8Array,
  offset: number,
  before: BundleSums,
  after: BundleSums,
): Uint8Array | undefined {
  if (objects[offset] !== JSON_OBJECT) return undefined;
  const classAt = offset + 2 + objects[offset + 1];
  const start = classAt + 1 + objects[classAt] + 4;
  if (!(start <= objects.length)) return undefined;
  const end = start + viewOf(objects).getUint32(start - 4, true);
  const json = utf16.decode(objects.subarray(start, end));
  if (Number(/"m_Crc":\s*(\d+)/.exec(json)?.[1]) !== before.crc) return undefined;
  const content = utf16Bytes(
    json.replace(/(?<="m_Crc":\s*)\d+/, `${after.crc}`).replace(/(?<="m_BundleSize":\s*)\d+/, `${after.size}`),
  );
  const spliced = concatBytes([objects.subarray(0, start), content, objects.subarray(end)]);
  viewOf(spliced).setUint32(start - 4, content.length, true);
  return spliced;
}
