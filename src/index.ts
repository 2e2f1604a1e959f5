export * from './app/index.js';
export type {
  Archive,
  Change,
  ChangeSummary,
  Changes,
  Entry,
  Failure,
  Format,
  JobOptions,
  Limits,
  Operation,
  Problem,
  Progress,
} from './archive/index.js';
export { checkChange, ExpansionBudget, inStoredOrder, Meter, parseNameList } from './archive/index.js';
export {
  type AssetKind,
  type Converter,
  type ConvertOptions,
  outputExtensions,
  type Resolver,
} from './assets/index.js';
export type { ScriptOptions, ScriptProblem, ScriptRead, ScriptTrace, TraceOptions } from './bms/index.js';
export { type Plugin, usePlugin } from './catalogue/plugins.js';
export * from './guess/index.js';
export * from './identify/index.js';
export type { Content, Encoding, ErrorCode, Folder, Scratch } from './io/index.js';
export {
  BlobSource,
  baseName,
  folderOf,
  GrafsError,
  LIMITS,
  loadEncoding,
  MemorySource,
  Source,
  splitExtension,
} from './io/index.js';
export * from './library/capabilities.js';
export {
  type ConvertedAsset,
  convertAsset,
  convertBack,
  convertEntry,
  converterFor,
  encodeAsset,
} from './library/convert.js';
export * from './library/diff.js';
export { type CreateOptions, createArchive, type Edited, toBlob, updateArchive } from './library/edit.js';
export { type NestedOptions, openNested } from './library/nested.js';
export { type Input, identify, type OpenOptions, openArchive } from './library/open.js';
export * from './library/scripts.js';
export * from './mods/index.js';
export * from './road/index.js';
