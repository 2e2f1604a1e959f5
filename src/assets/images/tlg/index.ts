import { Cursor, concatBytes, latin1Text, record, u32 } from '../../../io/index.js';
import { defineConverter } from '../../converter.js';
import { lackOf } from '../../pixels/channels.js';
import { editOf, noteResize } from '../edit.js';
import { checkSize, damaged } from '../picture.js';
import { decodeTlg5, encodeTlg5 } from './tlg5.js';
import { decodeTlg6, encodeTlg6 } from './tlg6.js';

/** A wrapper that holds the picture after its size, and then tags such as its offsets. */
const WRAPPER = 'TLG0.0\0sds\x1a';
const [TLG5, TLG6] = ['TLG5.0\0raw\x1a', 'TLG6.0\0raw\x1a'];
const SIGNATURE_BYTES = 11;
const Size = record({ size: u32 });
const Shape = record({ width: u32, height: u32 });
const CHANNELS: Record<number, string | undefined> = { 1: 'l', 3: 'rgb', 4: 'rgba' };

const signatureOf = (bytes: Uint8Array): string => latin1Text(bytes.subarray(0, SIGNATURE_BYTES));

interface TlgFile {
  /** The picture without its wrapper, and what follows it there. */
  inner: Uint8Array;
  tags?: Uint8Array;
  isVersion6: boolean;
  channels: number;
  /** At the Shape. */
  cursor: Cursor;
}

function readTlg(file: Uint8Array): TlgFile {
  const outer = new Cursor(file, SIGNATURE_BYTES);
  const isWrapped = signatureOf(file) === WRAPPER;
  const inner = isWrapped ? outer.bytes(outer.u32('the header'), 'the picture') : file;
  const cursor = new Cursor(inner, SIGNATURE_BYTES);
  const channels = cursor.u8('the header');
  if (![TLG5, TLG6].includes(signatureOf(inner)) || !CHANNELS[channels]) throw damaged("the TLG's header is not valid");
  const isVersion6 = signatureOf(inner) === TLG6;
  return {
    inner,
    tags: isWrapped ? file.subarray(outer.position) : undefined,
    isVersion6,
    channels,
    cursor: cursor.skip(isVersion6 ? 3 : 0),
  };
}

export const tlg = defineConverter({
  id: 'tlg',
  title: 'KiriKiri TLG picture',
  kind: 'picture',
  games: ['Visual novels made with KiriKiri'],
  extensions: ['.tlg'],
  detect: (head) => [WRAPPER, TLG5, TLG6].includes(signatureOf(head)),
  decode(file) {
    const { cursor, isVersion6, channels } = readTlg(file);
    const { width, height } = cursor.record(Shape, 'the header');
    checkSize(width, height);
    return [{ asset: (isVersion6 ? decodeTlg6 : decodeTlg5)(cursor, width, height, channels) }];
  },
  encode(edits, bytes, context) {
    const original = bytes as Uint8Array;
    const edit = editOf(edits, original, context);
    const { inner, tags, isVersion6, channels: own, cursor } = readTlg(original);
    const lack = lackOf({ channels: CHANNELS[own] as string }, edit);
    if (lack) context.warn(`the original ${lack}, so the TLG now has all four channels`);
    noteResize(edit);
    const channels = lack ? 4 : own;
    const head = new Uint8Array(inner.subarray(0, cursor.position)).with(SIGNATURE_BYTES, channels);
    const picture = concatBytes([
      head,
      Shape.encode(edit.image),
      ...(isVersion6 ? encodeTlg6 : encodeTlg5)(edit.image, channels),
    ]);
    return tags
      ? concatBytes([original.subarray(0, SIGNATURE_BYTES), Size.encode({ size: picture.length }), picture, tags])
      : picture;
  },
});
