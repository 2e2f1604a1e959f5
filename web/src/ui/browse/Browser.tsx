import { placeKey } from 'grafs';
import { PackageOpen, SearchX } from 'lucide-preact';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { byteSize, count, grouped } from '../../format.js';
import { isEditable } from '../../state/edit.js';
import { layout, rows, showEverything, visible } from '../../state/rows.js';
import { selected } from '../../state/selection.js';
import { type Level, level, levels } from '../../state/session.js';
import { Button } from '../common/Button.js';
import { Placeholder } from '../common/Placeholder.js';
import { Splitter } from '../common/Splitter.js';
import { PreviewPane } from '../preview/PreviewPane.js';
import { Banners } from './Banners.js';
import { EntryGallery } from './EntryGallery.js';
import { EntryTable } from './EntryTable.js';
import { hasSidebar, Sidebar } from './Sidebar.js';
import { Toolbar } from './Toolbar.js';

export function Browser(): JSX.Element {
  const { listing, place } = level.value as Level;
  const [isSidebarOpen, setSidebarOpen] = useState(() => matchMedia('(width >= 1100px)').matches);
  const list = useRef<HTMLElement>(null);
  useLayoutEffect(() => list.current?.querySelector<HTMLElement>('.scroller')?.focus(), [place]);
  const Entries = layout.value === 'table' ? EntryTable : EntryGallery;
  return (
    <div class="browser">
      <Toolbar isSidebarOpen={isSidebarOpen} onSidebar={setSidebarOpen} />
      <div class="panes">
        {isSidebarOpen && hasSidebar.value && (
          <>
            <Sidebar />
            <Splitter name="sidebar" label="Width of the folders" sizes="previous" />
          </>
        )}
        <div class={`content split ${place.length === 0 && rows.value.length === 1 ? 'lone' : ''}`}>
          <section ref={list} class="entries" aria-label="Entries" data-adds>
            <Banners listing={listing} />
            {visible.value.length > 0 ? <Entries key={placeKey(place)} /> : <Nothing />}
          </section>
          <Splitter name="preview" label="Size of the preview" sizes="next" />
          <PreviewPane />
        </div>
      </div>
      <StatusBar />
    </div>
  );
}

function Nothing(): JSX.Element {
  if (rows.value.length === 0) return <Placeholder icon={PackageOpen} title="This archive has no entries" />;
  return (
    <Placeholder icon={SearchX} title="No entry matches">
      <Button label="Show everything" onClick={showEverything} />
    </Placeholder>
  );
}

function StatusBar(): JSX.Element {
  const { listing } = level.value as Level;
  const isArchive = levels.value.length > 1;
  const [all, shown, chosen] = [rows.value.length, visible.value.length, selected.value];
  const total = isArchive ? count(all, 'entry', 'entries') : count(all, 'file');
  return (
    <div class="status-bar">
      <strong>{listing.format}</strong>
      {isArchive && <span>{byteSize(listing.size)}</span>}
      <span>{shown === all ? total : `${grouped(shown)} of ${total}`}</span>
      {isArchive && !isEditable.value && <span>Read-only</span>}
      <span class="fill" />
      {chosen.length > 0 && (
        <span>
          {grouped(chosen.length)} selected, {byteSize(chosen.reduce((sum, { size }) => sum + size, 0))}
        </span>
      )}
    </div>
  );
}
