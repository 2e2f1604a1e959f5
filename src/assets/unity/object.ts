import { sameBytes } from '#platform/bytes';
import type { ObjectHint } from '../../formats/unity-serialized/entries.js';
import { GrafsError, messageOf } from '../../io/index.js';
import { defineConverter } from '../converter.js';
import { readObject } from './read-value.js';
import type { Value } from './values.js';

const isPlain = (value: Value): boolean => typeof value !== 'object';

/** As JSON.stringify, but with a list of numbers on one line, and minus zero kept. */
function print(value: Value, indent: string): string {
  if (isPlain(value)) return Object.is(value, -0) ? '-0.0' : JSON.stringify(value);
  const inner = `${indent}  `;
  const block = (lines: string[]): string => (lines.length ? `\n${inner}${lines.join(`,\n${inner}`)}\n${indent}` : '');
  if (!Array.isArray(value)) {
    return `{${block(Object.entries(value as object).map(([key, field]) => `${JSON.stringify(key)}: ${print(field, inner)}`))}}`;
  }
  const items = value.map((item) => print(item, inner));
  return `[${typeof value[0] === 'number' ? items.join(', ') : block(items)}]`;
}

function parse(file: Uint8Array): Value {
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(file));
  } catch (error) {
    throw new GrafsError('refused', `it is not JSON in UTF-8: ${messageOf(error)}`);
  }
}

export const unityObject = defineConverter({
  id: 'unity-object',
  title: 'Unity object with a type tree',
  kind: 'file',
  games: ['Games made with Unity 5 and later'],
  extensions: ['.object'],
  detect: (_head, { hint }) => hint?.type === 'unity-object',
  decode(object, { hint }) {
    const text = `${print(readObject(object, hint?.data as ObjectHint), '')}\n`;
    return [{ asset: { extension: '.json', bytes: new TextEncoder().encode(text) } }];
  },
  async encode(edits, bytes, context) {
    const { writeObject } = await import('./write-value.js');
    const [original, hint] = [bytes as Uint8Array, context.hint?.data as ObjectHint];
    const written = writeObject(parse(edits.get('') as Uint8Array), hint);
    // A file that was only laid out anew changes nothing, not even padding.
    return sameBytes(written, writeObject(readObject(original, hint), hint)) ? original : written;
  },
});
