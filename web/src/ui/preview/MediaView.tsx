import type { ShownMedia } from 'grafs';
import type { JSX } from 'preact';
import { lazy } from '../common/lazy.js';
import { TextView } from './TextView.js';

const AudioView = lazy<{ blob: Blob }>(async () => (await import('./AudioView.js')).AudioView);
const ImageView = lazy<{ blob: Blob; name: string }>(async () => (await import('./ImageView.js')).ImageView);
const ModelView = lazy<{ blob: Blob }>(async () => (await import('./ModelView.js')).ModelView);

export function MediaView({ media, name }: { media: ShownMedia; name: string }): JSX.Element {
  if (media.kind === 'text') return <TextView media={media} />;
  if (media.kind === 'picture') return <ImageView blob={media.blob} name={name} />;
  return media.kind === 'sound' ? <AudioView blob={media.blob} /> : <ModelView blob={media.blob} />;
}
