import { signal } from '@preact/signals';
import { CloudOff } from 'lucide-preact';
import type { ComponentType, FunctionComponent } from 'preact';
import { useEffect } from 'preact/hooks';
import { Loading, Placeholder } from './Placeholder.js';

/** A component whose code is fetched when it is first shown. A dialog `floats`, and takes no room meanwhile. */
export function lazy<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
  floats = false,
): FunctionComponent<Props> {
  const loaded = signal<ComponentType<Props> | 'failed' | undefined>();
  return function Lazy(props) {
    useEffect(() => {
      load()
        .catch(() => 'failed' as const)
        .then((result) => {
          loaded.value = result;
        });
    }, []);
    const Component = loaded.value;
    if (Component !== 'failed') return Component ? <Component {...props} /> : floats ? null : <Loading />;
    return (
      <Placeholder icon={CloudOff} title="This part of the app did not load">
        <p>Check your connection, then reload the page.</p>
      </Placeholder>
    );
  };
}
