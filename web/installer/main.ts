import { startPage } from './page.js';
import { startWorker } from './worker.js';

// A page that is opened from disk can load no other file, so one program is both the page and its worker.
if (typeof document === 'undefined') startWorker();
else startPage((document.currentScript as HTMLScriptElement).src);
