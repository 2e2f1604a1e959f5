// What grafs's own formats, converters and codecs are written with.
export {
  ALL_OPERATIONS,
  bid,
  type Checksum,
  type Directory,
  defineFormat,
  type Edit,
  type Extent,
  type Format,
  hasNewName,
  type Item,
  Layout,
  type Limits,
  type Objection,
  type RawEntry,
  type ReadContext,
  type Rewrite,
  signatureBid,
  spelling,
} from './archive/index.js';
export type { PictureEdit } from './assets/images/edit.js';
export type { Picture } from './assets/images/picture.js';
export {
  type AssetContext,
  type Converter,
  defineConverter,
  type EditContext,
  Finder,
  type Part,
  type PlainFile,
} from './assets/index.js';
export type { Model } from './assets/model/model.js';
export type { Sound } from './assets/sound/sound.js';
export type { Text } from './assets/text/text.js';
export { definePlugin, type Plugin } from './catalogue/plugins.js';
export type { Codec } from './codecs/index.js';
export { plainEntry, renamedField, rewriteTable, type TableEntry } from './formats/common/flat-table.js';
export { rewriteIndexed } from './formats/common/trailing-index.js';
export * from './io/bytes.js';
export { Cursor, GrafsError, JoinedSource, MemorySource, Source } from './io/index.js';
export * from './io/record.js';
