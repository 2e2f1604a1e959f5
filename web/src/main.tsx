import { render } from 'preact';
import { client } from './state/client.js';
import { refreshKept } from './state/kept.js';
import { App } from './ui/App.js';
import './styles/index.css';

render(<App />, document.getElementById('app') as HTMLElement);
client.start();
refreshKept();

if (import.meta.env.PROD) {
  // Without a service worker, as in a private window, the app still works while it has a network.
  addEventListener('load', () => navigator.serviceWorker?.register('./service-worker.js').catch(() => {}));
}
