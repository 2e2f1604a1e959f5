export {
  type Backup,
  type Commit,
  commit,
  finishInterrupted,
  listBackups,
  restore,
  type Workspace,
  withWorkspace,
} from '../commit/index.js';
export * from '../files/browser/index.js';
export { type FileSystem, MemoryFileSystem } from '../files/index.js';
export { type CreatedMod, type CreateModOptions, createMod } from './create.js';
export { stagedGame } from './differences.js';
export {
  type InstalledMod,
  type InstallOptions,
  installMod,
  listMods,
  type ModResult,
  uninstallMod,
} from './install.js';
export { installerPage } from './installer-page.js';
export type { Manifest, Operation as ModOperation } from './manifest.js';
export { Mod } from './mod-file.js';
export type { ModOptions } from './modded-game.js';
export { createOverlay, type Overlay } from './overlay.js';
