// biome-ignore-all lint/a11y/useFocusableInteractive: the list holds the focus, and names its item with aria-activedescendant
import { baseName, type Listing } from 'grafs';
import type { JSX } from 'preact';
import { useRef } from 'preact/hooks';
import { client } from '../../state/client.js';
import { filter, folder, type Row, visible } from '../../state/rows.js';
import { activeIndex } from '../../state/selection.js';
import { type Level, level } from '../../state/session.js';
import { ChangeBadge } from '../common/ChangeBadge.js';
import { KindIcon } from '../common/KindIcon.js';
import { contentKey, Queue, useAnswer, useObjectUrl } from '../common/use-answer.js';
import { useSize, useVirtual } from '../common/use-virtual.js';
import { entryProps, listProps } from './list-events.js';

const TILE_WIDTH = 156;
const CAPTION_HEIGHT = 30;
const KEPT_THUMBNAILS = 1000;

const queue = new Queue(2);
const caches = new WeakMap<Listing, Map<string, Blob | undefined>>();

function cacheOf({ listing }: Level): Map<string, Blob | undefined> {
  const cache = caches.get(listing) ?? new Map();
  caches.set(listing, cache);
  return cache;
}

async function thumbnailOf(open: Level, row: Row): Promise<Blob | undefined> {
  const [cache, key] = [cacheOf(open), contentKey(row)];
  if (!cache.has(key)) cache.set(key, await client.call('thumbnail', { place: open.place, path: row.path }));
  if (cache.size > KEPT_THUMBNAILS) cache.delete(cache.keys().next().value as string);
  return cache.get(key);
}

export function EntryGallery(): JSX.Element {
  const shown = visible.value;
  const frame = useRef<HTMLDivElement>(null);
  const { width } = useSize(frame);
  const columns = Math.max(Math.floor(width / TILE_WIDTH), 2);
  const rowHeight = Math.round((width / columns) * 0.78) + CAPTION_HEIGHT;
  const virtual = useVirtual({
    count: width > 0 ? Math.ceil(shown.length / columns) : 0,
    rowHeight,
    reveal: width > 0 ? Math.floor(activeIndex.value / columns) : -1,
    resetOn: JSON.stringify([folder.value, filter.value]),
  });
  const drawn = virtual.indices
    .flatMap((row) => Array.from({ length: columns }, (_, column) => row * columns + column))
    .filter((index) => index < shown.length);
  return (
    <div ref={frame} class="gallery">
      <div class="scroller" role="listbox" {...listProps(virtual, drawn, columns)}>
        <div style={virtual.spacer}>
          <div class="tiles" style={{ ...virtual.window, '--columns': columns, '--row': `${rowHeight}px` }}>
            {drawn.map((index) => (
              <div
                key={contentKey(shown[index])}
                role="option"
                aria-posinset={index + 1}
                aria-setsize={shown.length}
                title={shown[index].shownPath}
                {...entryProps(shown[index], index, 'tile')}
              >
                <Thumbnail row={shown[index]} />
                <span class="name">{baseName(shown[index].shownPath)}</span>
                <ChangeBadge {...shown[index]} />
              </div>
            ))}
          </div>
        </div>
      </div>
    </div>
  );
}

function Thumbnail({ row }: { row: Row }): JSX.Element {
  const open = level.value as Level;
  const { value } = useAnswer(queue, () => thumbnailOf(open, row), []);
  const url = useObjectUrl(value ?? cacheOf(open).get(contentKey(row)));
  return (
    <div class="thumbnail">{url ? <img src={url} alt="" draggable={false} /> : <KindIcon row={row} size={36} />}</div>
  );
}
