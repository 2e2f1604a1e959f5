// offline.ts puts `BUILD` in front of this file. A new version takes over only once the old one's tabs are closed,
// so that an open page can still load the parts that belong to it.
const PREFIX = `grafs ${self.registration.scope} `;
const CACHE = PREFIX + BUILD.version;
const PATIENCE_MS = 3000;

self.addEventListener('install', (event) => {
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(BUILD.files)));
});

self.addEventListener('activate', (event) => {
  event.waitUntil(dropOldVersions().then(() => self.clients.claim()));
});

self.addEventListener('fetch', (event) => {
  if (event.request.url.startsWith(self.registration.scope)) event.respondWith(respond(event.request));
});

async function dropOldVersions() {
  for (const name of await caches.keys()) if (name.startsWith(PREFIX) && name !== CACHE) await caches.delete(name);
}

/** The page comes from the server while that answers well and soon. */
async function page(request) {
  const cached = await caches.match('./', { cacheName: CACHE });
  if (!cached) return fetch(request);
  const fresh = fetch(request).then(
    (response) => (response.status < 500 ? response : cached),
    () => cached,
  );
  return Promise.race([fresh, new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, cached))]);
}

/** Every file but the page has its content's hash in its name. */
async function respond(request) {
  if (request.mode === 'navigate') return page(request);
  return (await caches.match(request, { ignoreVary: true })) ?? fetch(request);
}
