export { describeFile, type Identity } from './identity.js';
export { type FolderSummary, summariseIdentities } from './summary.js';
