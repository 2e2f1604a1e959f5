export { BlobAccess } from './blob-access.js';
export { BrowserFileSystem } from './browser-file-system.js';
export type { FolderAccess } from './folder-access.js';
export { HandleAccess } from './handle-access.js';
