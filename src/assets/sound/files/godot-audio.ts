import { fileTypeOf } from '../../../io/file-types.js';
import { GrafsError, NO_BYTES, viewOf } from '../../../io/index.js';
import { type Converter, defineConverter } from '../../converter.js';
import { type GodotObject, isResource, mainClassOf, type Resource, readResource } from '../../godot/resource.js';
import { arrayBytes, packedBytes, TYPE, tagged } from '../../godot/variant.js';
import { uint32Bytes } from '../../splice.js';
import { type OggPage, readOgg, writeOgg } from '../ogg.js';
import { editedSamples, isSamples } from '../samples.js';
import type { Sound } from '../sound.js';
import { describeVorbis } from '../vorbis/stream.js';
import { readSample, writeSample } from './godot-sample.js';

/* Godot 3 keeps a whole Ogg file, and Godot 4 only its packets, page by page, in an object of their own. */
const SAMPLE_CLASS = /^AudioStream(Sample|WAV)$/;
const STREAM_CLASS = /^AudioStream(OggVorbis|MP3)$/i;
const MP3_CLASS = 'AudioStreamMP3';

export const godotAudio: Converter<'sound'> = defineConverter({
  id: 'godot-audio',
  title: 'Godot sound',
  kind: 'sound',
  games: ['Godot 3 and 4'],
  extensions: ['.sample', '.oggstr', '.oggvorbisstr', '.mp3str'],

  detect(head, { path }) {
    const className = mainClassOf(head);
    if (className) return SAMPLE_CLASS.test(className) || STREAM_CLASS.test(className);
    return isResource(head) && /\.(sample|oggstr|oggvorbisstr|mp3str)$/i.test(path);
  },

  async decode(bytes) {
    const resource = await readResource(bytes);
    const { className } = resource.main;
    if (SAMPLE_CLASS.test(className)) return [{ asset: await readSample(resource) }];
    if (!STREAM_CLASS.test(className)) return [];
    return [{ asset: { extension: className === MP3_CLASS ? '.mp3' : '.ogg', bytes: streamOf(resource) } }];
  },

  async encode(edits, original) {
    const resource = await readResource(original as Uint8Array);
    const { main } = resource;
    const edit = edits.get('') as Sound;
    if (SAMPLE_CLASS.test(main.className)) await writeSample(resource, editedSamples(edits));
    else if (main.className === MP3_CLASS) resource.set(main, 'data', tagged(TYPE.bytes, packedBytes(mp3Of(edit))));
    else await writeVorbis(resource, edit);
    return resource.write();
  },
});

function sequenceOf({ objects }: Resource): GodotObject | undefined {
  return objects.find(({ properties }) => properties.has('packet_data'));
}

function streamOf(resource: Resource): Uint8Array {
  const sequence = sequenceOf(resource);
  const stream = sequence ? writeOgg(pagesOf(sequence)) : resource.main.properties.get('data')?.bytes;
  if (!stream?.length) throw new GrafsError('damaged', 'it has no sound data');
  return stream;
}

function pagesOf({ properties }: GodotObject): OggPage[] {
  const positions = properties.get('granule_positions');
  const view = viewOf(positions?.bytes ?? NO_BYTES);
  const granuleOf = (page: number): number =>
    8 * page + 8 <= view.byteLength
      ? Number(view.getBigInt64(8 * page, true))
      : (positions?.items?.[page]?.number ?? 0);
  return (properties.get('packet_data')?.items ?? [])
    .map(({ items = [] }, page) => ({ packets: items.map(({ bytes = NO_BYTES }) => bytes), granule: granuleOf(page) }))
    .filter(({ packets }) => packets.length > 0);
}

function mp3Of(edit: Sound): Uint8Array {
  if (!isSamples(edit) && fileTypeOf(edit.bytes)?.extension === 'mp3') return edit.bytes;
  throw new GrafsError('refused', 'the game expects MP3 here', { hint: 'Save the sound as MP3.' });
}

async function writeVorbis(resource: Resource, edit: Sound): Promise<void> {
  const { vorbisReplacement } = await import('../vorbis/replacement.js');
  const file = await vorbisReplacement(edit, readOgg(streamOf(resource)));
  const sequence = sequenceOf(resource);
  if (!sequence) {
    resource.set(resource.main, 'data', tagged(TYPE.bytes, packedBytes(file)));
    return;
  }
  const pages = readOgg(file);
  const packets = pages.map((page) =>
    arrayBytes(page.packets.map((packet) => tagged(TYPE.bytes, packedBytes(packet)))),
  );
  const granules = BigInt64Array.from(pages, ({ granule }) => BigInt(granule));
  const rate = Float64Array.of(describeVorbis(pages).rate);
  resource.set(sequence, 'packet_data', arrayBytes(packets));
  resource.set(
    sequence,
    'granule_positions',
    tagged(TYPE.int64s, uint32Bytes(pages.length), new Uint8Array(granules.buffer)),
  );
  resource.set(sequence, 'sampling_rate', tagged(TYPE.double, new Uint8Array(rate.buffer)));
}
