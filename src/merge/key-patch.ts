import { sameBytes } from '#platform/bytes';
import { type AssetFacts, assetContext, type Converter, HEAD_BYTES } from '../assets/index.js';
import type { Message, Text } from '../assets/text/text.js';
import { findConverter } from '../catalogue/index.js';
import { GrafsError } from '../io/index.js';
import { loadShortHash } from './short-hash.js';

/** These hold nothing but their messages. In a scene or a script, an edit may also change what is not text. */
const PURE_TABLES = ['unreal-locres', 'bethesda-strings', 'gta-gxt', 'westwood-csf', 'valve-captions', 'gettext-mo'];

/** An edit of a string table that can be merged into another version of it. Old keys and texts appear only as hashes. */
export interface KeyPatch {
  kind: 'keys';
  changed: [key: string, before: string, text: string][];
  added: Message[];
}

/** What converters need to know of a table. */
export type TableFacts = Omit<AssetFacts, 'size'> & { encoding?: string };

interface Table extends Text {
  write(messages: Message[]): Promise<Uint8Array | undefined>;
}

async function readTable(
  bytes: Uint8Array,
  { encoding, ...given }: TableFacts,
): Promise<(Table & { id: string }) | undefined> {
  const facts = { ...given, size: bytes.length };
  const found = await findConverter(bytes.subarray(0, HEAD_BYTES), facts);
  if (found?.kind !== 'text' || !found.encode) return undefined;
  const converter = found as Converter<'text'>;
  const context = assetContext(facts, { encoding });
  const parts = await unlessRefused(async () => converter.decode(bytes, context));
  if (parts?.length !== 1) return undefined;
  const [{ asset, name = '' }] = parts;
  const write = (messages: Message[]): Promise<Uint8Array | undefined> =>
    unlessRefused(async () => converter.encode?.(new Map([[name, { ...asset, messages }]]), bytes, context));
  return { ...asset, id: converter.id, write };
}

async function unlessRefused<Result>(step: () => Promise<Result>): Promise<Result | undefined> {
  try {
    return await step();
  } catch (error) {
    if (error instanceof GrafsError && error.code !== 'system') return undefined;
    throw error;
  }
}

/** Undefined unless both are string tables, and changed and added messages are all the difference between them. */
export async function makeKeyPatch(
  before: Uint8Array,
  after: Uint8Array,
  facts: TableFacts,
): Promise<KeyPatch | undefined> {
  const old = await readTable(before, facts);
  const edited = old && (await readTable(after, facts));
  if (!old || !edited) return undefined;
  const hash = await loadShortHash();
  const texts = new Map(old.messages.map(({ key, text }) => [key, text]));
  const patch: KeyPatch = { kind: 'keys', changed: [], added: [] };
  for (const { key, text, gettext } of edited.messages) {
    const was = texts.get(key);
    if (was === undefined) patch.added.push({ key, text, gettext });
    else if (was !== text) patch.changed.push([hash(key), hash(was), text]);
  }
  if (edited.messages.length !== old.messages.length + patch.added.length) return undefined;
  const { bytes } = await applyKeyPatch(patch, before, facts);
  return bytes && (PURE_TABLES.includes(old.id) || sameBytes(bytes, after)) ? patch : undefined;
}

/** Gives the merged table, or else the key that has been changed in `current` too, where that is the reason. */
export async function applyKeyPatch(
  { changed, added }: KeyPatch,
  current: Uint8Array,
  facts: TableFacts,
  { skipsClashes = false } = {},
): Promise<{ bytes?: Uint8Array; key?: string }> {
  const table = await readTable(current, facts);
  if (!table) return {};
  const hash = await loadShortHash();
  const byHash = new Map(table.messages.map((message) => [hash(message.key), message]));
  const edits: Message[] = [];
  for (const [key, before, text] of changed) {
    const message = byHash.get(key);
    if (message?.text === text) continue;
    if (message && hash(message.text) === before) edits.push({ ...message, text });
    else if (!skipsClashes) return { key: message?.key };
  }
  for (const message of added) {
    const present = byHash.get(hash(message.key));
    if (!present) edits.push(message);
    else if (present.text !== message.text && !skipsClashes) return { key: message.key };
  }
  if (edits.length === 0) return { bytes: current };
  const bytes = await table.write(edits);
  // Most tables cannot take a new key, and pass it over.
  const written = new Map((bytes && (await readTable(bytes, facts)))?.messages.map(({ key, text }) => [key, text]));
  return edits.every(({ key, text }) => written.get(key) === text) ? { bytes } : {};
}

/** For a patch from a stranger's file. */
export function isKeyPatch(value: unknown): value is KeyPatch {
  const patch = value as KeyPatch | undefined;
  const areStrings = (list: unknown[]): boolean => list.every((each) => typeof each === 'string');
  const isSoundMessage = (message: Message): boolean => {
    const { id = '', context = '', plural = '', form = 0 } = message?.gettext ?? {};
    return areStrings([message?.key, message?.text, id, context, plural]) && [0, 1, 2, 3, 4, 5].includes(form);
  };
  return (
    patch?.kind === 'keys' &&
    Array.isArray(patch.changed) &&
    patch.changed.every((row) => Array.isArray(row) && row.length === 3 && areStrings(row)) &&
    Array.isArray(patch.added) &&
    patch.added.every(isSoundMessage)
  );
}
