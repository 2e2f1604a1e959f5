import { type Archive, previewEntry, type Source, toBlob } from 'grafs';
import type { Item, Place, Preview } from '../protocol.js';
import { openPlace, unsavedContent } from './places.js';

const TEXT_BYTES = 256 * 1024;
const THUMBNAIL_PIXELS = 320;
const VIEWS = { picture: 'image', sound: 'audio', model: 'model' } as const;

interface Target {
  place: Place;
  item: Item;
}

export async function preview({ place, item }: Target): Promise<Preview> {
  const tree = await openPlace(place);
  const entry = tree.archive.find(item.path);
  const { media, format, ...rest } = await previewEntry(tree, item.path, { content: unsavedContent(item) });
  const result: Preview = { ...rest, format: format?.title, details: entry ? tree.archive.details(entry) : {} };
  if (!media) return result;
  const { kind, title, mime, content } = media;
  if (kind === 'text') return { ...result, media: { kind, title, bytes: content.head(TEXT_BYTES).slice() } };
  return { ...result, media: { kind: VIEWS[kind], title, blob: toBlob(content).slice(0, content.size, mime) } };
}

/** A small picture of an image entry. */
export async function thumbnail({ place, item }: Target): Promise<Blob | undefined> {
  const { media } = await previewEntry(await openPlace(place), item.path, {
    content: unsavedContent(item),
    only: 'picture',
  });
  if (media?.kind !== 'picture') return undefined;
  const picture = toBlob(media.content).slice(0, media.content.size, media.mime);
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

export async function bytes(request: Target & { offset: number; length: number }): Promise<Uint8Array> {
  const { place, item, offset, length } = request;
  const { archive } = await openPlace(place);
  if (item.content) return new Uint8Array(await item.content.slice(offset, offset + length).arrayBuffer());
  if (offset + length <= TEXT_BYTES) return (await archive.head(archive.get(item.path), offset + length)).slice(offset);
  if (lastViewed?.archive !== archive || lastViewed.path !== item.path) {
    lastViewed = { archive, path: item.path, content: archive.content(item.path) };
  }
  const content = await lastViewed.content;
  return content.read(Math.min(offset, content.size), Math.max(Math.min(length, content.size - offset), 0)).slice();
}
