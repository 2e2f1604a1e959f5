import {
  type Archive,
  type ConvertedAsset,
  type Converter,
  convertAsset,
  convertEntry,
  converterFor,
  GrafsError,
  type JobOptions,
  MemorySource,
  outputExtensions,
  type Source,
  toBlob,
} from 'grafs';
import type { Item, Media, Place, Preview } from '../protocol.js';
import { blobOf } from './blobs.js';
import { formatOf } from './listing.js';
import { headOf, openPlace, openUnread, sizeOf } from './places.js';
import { commonMedia, looksLikeText } from './sniff.js';

const HEAD_BYTES = 1024;
const TEXT_BYTES = 256 * 1024;
/** A larger compressed entry is unpacked only as far as the user looks into it. */
const UNPACK_BYTES = 128 * 2 ** 20;
const THUMBNAIL_PIXELS = 320;

interface Target {
  place: Place;
  item: Item;
}

export function converterOfHead(head: Uint8Array, { path }: Item): Promise<Converter | undefined> {
  return converterFor(new MemorySource(head, path));
}

export function convertItem(archive: Archive, item: Item): Promise<ConvertedAsset> {
  return item.content ? convertAsset(item.content, { name: item.path }) : convertEntry(archive, item.path);
}

function isCheapToOpen(archive: Archive, item: Item): boolean {
  if (sizeOf(archive, item) <= UNPACK_BYTES || item.content) return true;
  const { codec, cipher, parts } = archive.get(item.path);
  return !(codec || cipher || parts);
}

export async function preview({ place, item }: Target, job: JobOptions): Promise<Preview> {
  const archive = await openPlace(place);
  const entry = archive.find(item.path);
  const head = await headOf(archive, item, HEAD_BYTES);
  const converter = await converterOfHead(head, item);
  const result: Preview = {
    details: entry ? archive.details(entry) : {},
    warnings: [],
    convertsTo: converter && outputExtensions(converter.kind)[0],
  };
  if (head.length === 0 || !isCheapToOpen(archive, item)) return result;
  const unread = await openUnread(archive, item, job);
  result.format = await formatOf(unread);
  if (!converter) return { ...result, media: result.format ? undefined : plainMedia(head, unread.source) };
  try {
    const { bytes, warnings } = await convertItem(archive, item);
    const kind = converter.kind === 'picture' ? 'image' : 'model';
    const blob = blobOf(bytes, commonMedia(bytes)?.type);
    return { ...result, warnings, media: { kind, blob, title: converter.title } };
  } catch (error) {
    if (!(error instanceof GrafsError)) throw error;
    return { ...result, warnings: [`It cannot be shown as a ${converter.title}: ${error.reason}`] };
  }
}

function plainMedia(head: Uint8Array, content: Source): Media | undefined {
  const common = commonMedia(head);
  if (common) return { ...common, blob: toBlob(content).slice(0, content.size, common.type) };
  return looksLikeText(head) ? { kind: 'text', title: 'Text', bytes: content.head(TEXT_BYTES).slice() } : undefined;
}

/** A small picture of an image entry. */
export async function thumbnail({ place, item }: Target): Promise<Blob | undefined> {
  const archive = await openPlace(place);
  if (sizeOf(archive, item) > UNPACK_BYTES) return undefined;
  const head = await headOf(archive, item, HEAD_BYTES);
  const converter = await converterOfHead(head, item);
  if (converter?.kind === 'picture') return shrink(blobOf((await convertItem(archive, item)).bytes, 'image/png'));
  const common = commonMedia(head);
  return common?.kind === 'image'
    ? shrink(item.content ?? blobOf(await archive.read(item.path), common.type))
    : undefined;
}

async function shrink(picture: Blob): Promise<Blob> {
  const bitmap = await createImageBitmap(picture);
  try {
    const scale = THUMBNAIL_PIXELS / Math.max(bitmap.width, bitmap.height);
    if (scale >= 1) return picture;
    const canvas = new OffscreenCanvas(Math.ceil(bitmap.width * scale), Math.ceil(bitmap.height * scale));
    const context = canvas.getContext('2d') as OffscreenCanvasRenderingContext2D;
    context.imageSmoothingQuality = 'high';
    context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
    return await canvas.convertToBlob();
  } finally {
    bitmap.close();
  }
}

/** The entry that the hex view is on, so that scrolling unpacks it once. */
let lastViewed: { archive: Archive; path: string; content: Promise<Source> } | undefined;

export async function bytes({
  place,
  item,
  offset,
  length,
}: Target & { offset: number; length: number }): Promise<Uint8Array> {
  const archive = await openPlace(place);
  if (item.content) return new Uint8Array(await item.content.slice(offset, offset + length).arrayBuffer());
  if (offset + length <= TEXT_BYTES) return (await headOf(archive, item, offset + length)).slice(offset);
  if (lastViewed?.archive !== archive || lastViewed.path !== item.path) {
    lastViewed = { archive, path: item.path, content: archive.content(item.path) };
  }
  const content = await lastViewed.content;
  return content.read(Math.min(offset, content.size), Math.max(Math.min(length, content.size - offset), 0)).slice();
}
