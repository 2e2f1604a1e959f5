import type { Directory, Edit, Rewrite } from '../../archive/index.js';
import type { CodecSpec } from '../../codecs/index.js';
import { Cursor, hex, type RowOf, type Source, u32, viewOf } from '../../io/index.js';
import { storedEntry } from '../common/stored-items.js';
import { keyName, type ResourceKey } from './keys.js';
import { type DbpfEntry, type Header, keysOf, placePackage } from './package.js';

/**
 * The index starts with a bit for each field of the key that all rows share, and those fields. A row has the others,
 * then an offset, a stored size, a size, and a word with the method where the stored size's top bit is set.
 */
const KEY_FIELDS = ['type', 'group', 'instanceHigh', 'instance'] as const;
const HAS_METHOD = 2 ** 31;
const METHOD = { stored: 0, zlib: 0x5a42, deleted: 0xffe0, streamable: 0xfffe, refpack: 0xffff };
const COMMITTED = 0x10000;
const REFPACK: CodecSpec = { name: 'refpack' };
const CODECS: Record<number, CodecSpec | undefined> = {
  [METHOD.zlib]: { name: 'zlib' },
  [METHOD.streamable]: REFPACK,
  [METHOD.refpack]: REFPACK,
};

interface Entry2 extends DbpfEntry {
  methodWord?: number;
  /** The row's own size, which a deleted entry has no content for. */
  statedSize: number;
}

export function readVersion2(source: Source, header: RowOf<typeof Header>): Directory<Entry2> & { isWide: boolean } {
  const { count, indexSize } = header;
  const cursor = new Cursor(source, header.wideIndexOffset || header.indexOffset);
  const sharedBits = count > 0 || indexSize > 0 ? cursor.u32('the index') : 0;
  const shared = KEY_FIELDS.map((_, bit) => (sharedBits & (1 << bit) ? cursor.u32('the index') : undefined));
  cursor.expect(count, 12, 'the index');
  const entries = Array.from({ length: count }, (): Entry2 => {
    const [type, group, instanceHigh, instance] = shared.map((value) => value ?? cursor.u32('the index'));
    const key: ResourceKey = { type, group, instanceHigh, instance };
    const [offset, flaggedSize, size] = [cursor.u32('the index'), cursor.u32('the index'), cursor.u32('the index')];
    const methodWord = flaggedSize >= HAS_METHOD ? cursor.u32('the index') : undefined;
    const storedSize = flaggedSize % HAS_METHOD;
    const method = (methodWord ?? (storedSize === size ? METHOD.stored : METHOD.refpack)) & 0xffff;
    const entry: Entry2 = {
      ...storedEntry(keyName(key), source, offset, storedSize),
      key,
      methodWord,
      statedSize: size,
    };
    if (CODECS[method] && storedSize > 0) return { ...entry, size, codec: CODECS[method] };
    if (CODECS[method] || method === METHOD.stored || method === METHOD.deleted) return entry;
    return { ...entry, size, damage: `its compression ${hex(method)} is not supported`, obstacle: 'unsupported' };
  });

  async function write(edit: Edit<Entry2>): Promise<Rewrite<Entry2>> {
    const { items } = edit;
    const keys = keysOf(items, true);
    const isShared = KEY_FIELDS.map(
      (field, bit) => shared[bit] !== undefined && keys.every((key) => key[field] === shared[bit]),
    );
    const head = [
      isShared.reduce((bits, is, bit) => (is ? bits : bits & ~(1 << bit)), sharedBits) >>> 0,
      ...shared.filter((_, bit) => isShared[bit]),
    ];
    const methodWords = items.map(({ entry, content }) => (content ? COMMITTED : entry?.methodWord));
    const ownFields = KEY_FIELDS.filter((_, bit) => !isShared[bit]);
    const wordCount = methodWords.reduce(
      (sum: number, word) => sum + ownFields.length + 3 + Number(word !== undefined),
      head.length,
    );
    const index = new Uint8Array(items.length + indexSize > 0 ? 4 * wordCount : 0);
    // The Sims 3 has no zlib, so a new entry takes the codec that the package already uses.
    const usual = entries.find(({ codec }) => codec)?.codec;

    const { archive, spots } = await placePackage(
      source,
      edit,
      { index, count: items.length },
      async (content, { entry }, place) => {
        const codec = entry ? entry.codec : usual;
        const packed = codec ? await edit.store(content, { codec }) : content;
        if (packed.size >= content.size) return content;
        methodWords[place] = COMMITTED + (codec === REFPACK ? METHOD.refpack : METHOD.zlib);
        return packed;
      },
    );
    const rows = items.flatMap(({ entry, content }, place) => {
      const { offset, length } = spots[place];
      const word = methodWords[place];
      const sizes = [length + (word === undefined ? 0 : HAS_METHOD), content?.size ?? entry?.statedSize];
      return [...ownFields.map((field) => keys[place][field]), offset, ...sizes, ...(word === undefined ? [] : [word])];
    });
    const view = viewOf(index);
    if (index.length > 0)
      for (const [place, word] of [...head, ...rows].entries()) u32.write(view, 4 * place, word ?? 0, 'index');
    return { archive };
  }
  return { entries, isWide: true, write, limits: { entryBytes: HAS_METHOD - 1 } };
}
