import type { Frame } from '../../archive/index.js';
import { Cursor, latin1Text, type Source } from '../../io/index.js';

const SEARCHED_BYTES = 64 * 1024;
/** The signature, the version and two version strings, which the bundle's size follows. */
const HEADER = /UnityFS\0\0\0\0.[^\0]{0,32}\0[^\0]{0,64}\0(?=.{8})/gs;

/** Games load a bundle from an offset, and put a copy of its start before it as a decoy. The real one ends with the file. */
export function findFrame(source: Source): Frame | undefined {
  const endsWithFile = ({ 0: header, index }: RegExpExecArray): boolean =>
    new Cursor(source.read(index + header.length, 8), 0, false).u64() === source.size - index;
  const headersIn = (length: number): RegExpExecArray[] => [...latin1Text(source.head(length)).matchAll(HEADER)];
  const [first] = headersIn(128);
  if (first?.index !== 0 || endsWithFile(first)) return undefined;
  const real = headersIn(SEARCHED_BYTES).find(endsWithFile);
  return real?.index ? { before: real.index, after: 0 } : undefined;
}
