import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { level, screen } from '../state/session.js';
import { Browser } from './browse/Browser.js';
import { lazy } from './common/lazy.js';
import { DropLayer } from './DropLayer.js';
import { Dialogs } from './dialogs/Dialogs.js';
import { keepFocus } from './focus.js';
import { Header } from './Header.js';
import { NoticeCard } from './NoticeCard.js';
import { listenToWindow } from './shortcuts.js';
import { Welcome } from './Welcome.js';

const SCREENS = {
  browse: Browser,
  compare: lazy<object>(async () => (await import('./find/Compare.js')).Compare),
  search: lazy<object>(async () => (await import('./find/Search.js')).Search),
  workbench: lazy<object>(async () => (await import('./workbench/Workbench.js')).Workbench),
};

export function App(): JSX.Element {
  useEffect(listenToWindow, []);
  useEffect(keepFocus, []);
  const Screen = level.value ? SCREENS[screen.value] : Welcome;
  return (
    <>
      <Header />
      <main>
        <Screen />
      </main>
      <NoticeCard />
      <Dialogs />
      <DropLayer />
    </>
  );
}
