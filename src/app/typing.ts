import type { Archive } from '../archive/index.js';
import { type AssetContext, assetContext, type Converter, naming } from '../assets/index.js';
import { inStyleOf } from '../assets/text/exchange/apply.js';
import type { Message } from '../assets/text/text.js';
import { equalBytes, GrafsError, loadEncoding, MemorySource } from '../io/index.js';
import { AssetFiles } from '../road/asset-files.js';
import { converterOf, importEntry } from '../road/entry-assets.js';
import { containerId } from '../road/game.js';
import { previewEntry } from '../road/preview.js';
import type { Project } from './project.js';
import { type Staged, stageContent } from './staging.js';
import type { EntryTarget } from './state.js';
import { editableText, inMannerOf } from './text-file.js';

const EDITED_BYTES = 16 * 2 ** 20;

interface TextTarget extends EntryTarget {
  encoding: string;
}

/** Its mark and padding stay in the text, so that writing it back gives the same bytes. */
async function readWhole(
  project: Project,
  target: TextTarget,
): Promise<{ whole: string; wrappedAs?: string; part: string }> {
  const { place, path, encoding, part } = target;
  const stored = await project.content(target);
  if (stored.size > EDITED_BYTES) {
    throw new GrafsError('limit', `texts of up to ${EDITED_BYTES} bytes can be edited here`, { file: path });
  }
  const { media, convertsTo, parts } = await previewEntry(await project.open(place), path, { content: stored, part });
  const bytes = (convertsTo && media ? media.content : stored).read();
  const whole = new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes);
  if (!equalBytes(await encoded(whole, encoding).catch(() => new Uint8Array(0)), bytes)) {
    const hint = 'Choose its encoding first, or saving would change other characters.';
    throw new GrafsError('refused', `it is not text in ${encoding}`, { file: path, hint });
  }
  return { whole, wrappedAs: media && convertsTo, part: parts?.shown ?? '' };
}

async function encoded(text: string, name: string): Promise<Uint8Array> {
  if (name === 'utf-8') return new TextEncoder().encode(text);
  if (name.startsWith('utf-16')) {
    const view = new DataView(new ArrayBuffer(text.length * 2));
    for (let at = 0; at < text.length; at++) view.setUint16(at * 2, text.charCodeAt(at), name === 'utf-16le');
    return new Uint8Array(view.buffer);
  }
  const encoding = await loadEncoding(name);
  try {
    return encoding.encode(text);
  } catch (error) {
    // The error for one character says which it is.
    for (const character of new Set(text)) encoding.encode(character);
    throw error;
  }
}

/** An entry's text for an editor, with `\n` between its lines. */
export async function readText(project: Project, target: TextTarget): Promise<string> {
  return editableText((await readWhole(project, target)).whole);
}

export async function writeText(project: Project, target: TextTarget & { text: string }): Promise<Staged> {
  const { place, path, encoding, text } = target;
  const { whole, wrappedAs, part } = await readWhole(project, target);
  let bytes = await encoded(await inMannerOf(whole, text), encoding);
  if (wrappedAs) {
    const tree = await project.open(place);
    const original = (await project.content(target)).read();
    const entry = { path, size: original.length, hint: tree.archive.find(path)?.hint };
    ({ bytes } = await importEntry(tree, entry, original, [{ name: path, part, extension: wrappedAs, bytes }]));
  }
  return stageContent(project, target, new MemorySource(bytes, path));
}

export interface StringRow {
  /** Which of the entry's tables it is in. */
  part: string;
  key: string;
  /** As the archive has it. */
  original: string;
  /** As the unsaved changes leave it. */
  text: string;
  comment?: string;
}

interface Tables {
  converter: Converter<'text'>;
  bytes: Uint8Array;
  context: AssetContext;
  messages: (Message & { part: string })[];
}

interface Decoded {
  archive: Archive;
  /** The entry's path, and the change that gave it this content. */
  version: string;
  tables: Promise<Tables | undefined>;
}

/** The stored table and its latest version, so that typing a string decodes a large table once, and not four times. */
const decoded = new WeakMap<Project, { stored?: Decoded; changed?: Decoded }>();

async function readTables(project: Project, target: EntryTarget): Promise<Tables | undefined> {
  const { place, path, isStored } = target;
  const { archive } = await project.open(place);
  const change = isStored ? undefined : project.changesAt(place).find((each) => each.path === path && each.content);
  const [slot, version] = [change ? 'changed' : 'stored', `${path}\n${change?.id}`] as const;
  const known = decoded.get(project)?.[slot];
  if (known?.archive === archive && known.version === version) return known.tables;
  const tables = decodeTables(project, target);
  decoded.set(project, { ...decoded.get(project), [slot]: { archive, version, tables } });
  return tables;
}

async function decodeTables(project: Project, target: EntryTarget): Promise<Tables | undefined> {
  const { place, path } = target;
  const tree = await project.open(place);
  const bytes = (await project.content(target)).read();
  const facts = { path, size: bytes.length, hint: tree.archive.find(path)?.hint, container: containerId(tree.archive) };
  const converter = (await converterOf(tree, facts, bytes)) as Converter<'text'> | undefined;
  if (converter?.kind !== 'text') return undefined;
  const { list, read } = AssetFiles.of(tree);
  const context = assetContext(facts, { resolver: { path, list, read }, encoding: project.given.settings.encoding });
  const parts = await naming(path, async () => converter.decode(bytes, context));
  const messages = parts.flatMap(({ name = '', asset }) => asset.messages.map((each) => ({ ...each, part: name })));
  return { converter, bytes, context, messages };
}

export async function readStrings(project: Project, target: EntryTarget): Promise<StringRow[]> {
  const now = await readTables(project, target);
  const isReplaced = project.unsaved(target) && (await project.open(target.place)).archive.find(target.path);
  const stored = isReplaced ? await readTables(project, { ...target, isStored: true }) : now;
  const originals = new Map(stored?.messages.map(({ part, key, text }) => [`${part}\n${key}`, text]));
  return (now?.messages ?? []).map(({ part, key, text, comment }) => {
    return { part, key, text, comment, original: originals.get(`${part}\n${key}`) ?? '' };
  });
}

/** Changes one string of a table. */
export async function writeString(
  project: Project,
  target: EntryTarget & Pick<StringRow, 'part' | 'key' | 'text'>,
): Promise<Staged> {
  const { path, part, key, text } = target;
  const tables = await readTables(project, target);
  const message = tables?.messages.find((each) => each.part === part && each.key === key);
  if (!tables || !message) throw new GrafsError('not-found', `it has no string "${key}"`, { file: path });
  const { converter, bytes, context } = tables;
  if (!converter.encode) throw new GrafsError('refused', `there is no way back to ${converter.title}`, { file: path });
  const edit = new Map([[part, { messages: [{ ...message, text: inStyleOf(message.text, text) }] }]]);
  const notes: string[] = [];
  const editing = assetContext(context, { ...context.options, warn: (note) => notes.push(note) });
  const written = await naming(path, async () => converter.encode?.(edit, bytes, editing));
  return { ...(await stageContent(project, target, new MemorySource(written as Uint8Array, path))), notes };
}
