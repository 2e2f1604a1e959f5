export type * from './change.js';
export { type Committed, commit } from './commit.js';
export { JOURNAL_NAME } from './journal.js';
export { removedEntries } from './ledger.js';
export { type Backup, listBackups, uneditedFiles } from './list-backups.js';
export * from './restore.js';
export { type Version, Versions, versionOfSource } from './version.js';
export { finishInterrupted, type Workspace, withWorkspace } from './workspace.js';
