import { checksumOf, type ReadContext } from '../../archive/index.js';
import { equalBytes, GrafsError, type RowOf, type Source, toSource, viewOf } from '../../io/index.js';
import { decrypted, missingKey, parseAesKey } from '../common/aes-key.js';
import {
  aesCipher,
  COUNTER_MODE,
  loadMethod,
  type Method,
  methodNames,
  unknownMethod,
} from '../common/unreal-methods.js';
import {
  ENCRYPTION_OFFSET,
  Encryption,
  type FoundFooter,
  findFooter,
  METHOD_NAME_BYTES,
  NARROW_TAIL,
  NEWEST_VERSION,
} from './footer.js';
import { type Dialect, Version } from './records.js';

/** Before methods had names they were bits, beside which two more asked for speed or size. The plug-in was mostly Oodle. */
const METHOD_BITS = ['', 'Zlib', 'Gzip', '', 'Oodle'];
const METHOD_MASK = 0xf;

/** Where one of the pak's indexes lies, and the SHA-1 of its decrypted bytes. */
export interface IndexPointer {
  offset: number;
  size: number;
  hash: Uint8Array;
}

/** One of the pak's indexes, decrypted. */
export interface IndexPart {
  pointer: IndexPointer;
  content: Source;
  /** How much of it has a known meaning. Padding follows. */
  used: number;
  iv?: Uint8Array;
}

export interface PakFile extends Dialect {
  source: Source;
  context: ReadContext;
  footer: FoundFooter;
  isIndexEncrypted: boolean;
  key?: Uint8Array;
  /** Those of the three indexes, where it uses counter mode. */
  ivs?: RowOf<typeof Encryption>;
  /** By the number that records give. */
  methods: Method[];
}

export async function openPak(source: Source, context: ReadContext): Promise<PakFile> {
  const footer = findFooter(source, context.isFormatGiven);
  if (!footer) {
    const hint = 'The file may be cut off, or the game may use its own kind of pak.';
    throw new GrafsError('damaged', 'the pak footer at its end is missing', { hint });
  }
  const { position, tail } = footer;
  const { version } = footer.row;
  if (version < 1 || version > NEWEST_VERSION)
    throw new GrafsError('unsupported', `pak version ${version} is not supported, only 1 to ${NEWEST_VERSION}`);
  if (version === Version.frozenIndex && tail[0] === 1)
    throw new GrafsError('unsupported', 'a pak with a frozen index is not supported');
  const names = version < Version.namedMethods ? METHOD_BITS : [''];
  const namesStart = Number(tail.length % METHOD_NAME_BYTES === 1);
  const named = methodNames(tail.subarray(namesStart, namesStart + 5 * METHOD_NAME_BYTES), METHOD_NAME_BYTES);
  const methods = await Promise.all([...names, ...named].map(loadMethod));
  const encryption = tail.length > ENCRYPTION_OFFSET ? Encryption.read(viewOf(tail), ENCRYPTION_OFFSET) : undefined;
  const ivs = encryption?.method === COUNTER_MODE ? encryption : undefined;
  return {
    source,
    context,
    footer,
    version,
    hasNarrowMethod: tail.length === NARROW_TAIL,
    hasIvs: ivs !== undefined,
    ivs,
    isIndexEncrypted: version >= Version.indexEncryption && source.startsWith('\x01', position - 1),
    key: context.key ? await parseAesKey(context.key) : undefined,
    methods,
  };
}

export function methodOf({ version, methods }: PakFile, method: number): Method {
  const known = methods[version < Version.namedMethods ? method & METHOD_MASK : method];
  return known?.name ? known : unknownMethod(`method ${method}`);
}

export async function loadIndex(file: PakFile, pointer: IndexPointer, iv?: Uint8Array): Promise<IndexPart> {
  const { source, isIndexEncrypted, key } = file;
  const stored = source.read(pointer.offset, pointer.size, 'the index');
  if (isIndexEncrypted && !key) throw missingKey('the index');
  const plain = isIndexEncrypted && key ? await decrypted(stored, aesCipher(key, iv)) : stored;
  return { pointer, content: toSource(plain, source.name), used: 0, iv };
}

export async function matchesHash(index: Source, { hash }: IndexPointer): Promise<boolean> {
  return !hash.some(Boolean) || equalBytes(hash, (await checksumOf(index, 'sha1')) as Uint8Array);
}
