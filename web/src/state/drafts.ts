import { signal } from '@preact/signals';
import { freshId, type UserScript } from 'grafs';
import { download } from './jobs.js';
import { scripts } from './scripts.js';
import { forget, recall, remember, rememberedKeys } from './storage.js';

/** A script in the workbench. Each that the user has typed in is kept under its own key, so none replaces another. */
export interface Draft {
  key: string;
  name: string;
  text: string;
  /** Its file is not UTF-8, so each of its bytes is shown as one character. */
  isBytes?: boolean;
  time?: number;
}

const STARTER = `# Say what the file holds. The bytes that each line reads light up.
getdstring MAGIC 4
get FILES long

# for i = 0 < FILES
#     getdstring NAME 32
#     get OFFSET long
#     get SIZE long
#     log NAME OFFSET SIZE
# next i
`;

function newDraft(name: string, text: string, isBytes?: boolean): Draft {
  return { key: `draft-${freshId()}`, name, text, isBytes };
}

function readDraft(key: string): Draft | undefined {
  const stored = recall(key);
  // The first release kept one draft, as bare text.
  if (stored === undefined || key === 'draft')
    return stored ? { key, name: 'script.bms', text: stored, time: 0 } : undefined;
  try {
    return { ...JSON.parse(stored), key };
  } catch {
    return undefined;
  }
}

/** The drafts that storage had no room for. They last as long as the tab. */
export const unstored = signal<ReadonlyMap<string, Draft>>(new Map());

function readDrafts(): Draft[] {
  const stored = rememberedKeys().flatMap(
    (key) => (key.startsWith('draft') && !unstored.value.has(key) && readDraft(key)) || [],
  );
  return [...stored, ...unstored.value.values()].sort((a, b) => (b.time ?? 0) - (a.time ?? 0));
}

export const drafts = signal(readDrafts());
export const draft = signal<Draft>(drafts.value[0] ?? newDraft('script.bms', STARTER));
/** Stays the same while one script is being typed, so that the editor keeps its undo history. */
export const draftIdentity = signal(draft.value.key);
const made = new WeakMap<Draft, UserScript>();
const includes = new Map<string, UserScript['beside']>();

addEventListener('storage', () => {
  drafts.value = readDrafts();
});

export function openDraft(next: Draft): void {
  draft.value = next;
  draftIdentity.value = next.key;
}

export function typeDraft(text: string): void {
  const now = draft.value;
  const stored = unstored.value.has(now.key) ? undefined : readDraft(now.key);
  // Where another tab has gone on with this draft, both versions stay.
  const isForked = now.key === 'draft' || (stored !== undefined && stored.text !== now.text);
  const next = { ...now, key: isForked ? `draft-${freshId()}` : now.key, text, time: Date.now() };
  const waiting = new Map(unstored.value);
  if (remember(next.key, JSON.stringify(next))) waiting.delete(next.key);
  else waiting.set(next.key, next);
  unstored.value = waiting;
  draft.value = next;
  drafts.value = readDrafts();
}

export function deleteDraft({ key }: Draft): void {
  forget(key);
  unstored.value = new Map([...unstored.value].filter(([other]) => other !== key));
  drafts.value = readDrafts();
}

export function draftFrom(script: UserScript): void {
  const { name, bytes } = script;
  const unicode = new TextDecoder().decode(bytes);
  const isBytes = unicode.includes('\ufffd');
  const text = isBytes ? Array.from(bytes, (byte) => String.fromCharCode(byte)).join('') : unicode;
  const next = newDraft(name, text.replace(/\r\n?/g, '\n'), isBytes);
  made.set(next, script);
  includes.set(name, script.beside);
  openDraft(next);
}

/** The same script for as long as the text is the same. */
export function draftScript(): UserScript {
  const now = draft.value;
  const { name, text, isBytes } = now;
  const utf8 = (piece: string): Uint8Array => new TextEncoder().encode(piece);
  const asBytes = (character: string): number[] =>
    character <= '\xff' ? [character.charCodeAt(0)] : [...utf8(character)];
  const script = made.get(now) ?? {
    id: freshId(),
    name,
    bytes: isBytes ? Uint8Array.from([...text].flatMap(asBytes)) : utf8(text),
    beside:
      includes.get(name) ??
      scripts.value.map((each) => ({ path: each.name, file: new Blob([each.bytes as BlobPart]) })),
  };
  made.set(now, script);
  return script;
}

export function downloadDraft(): void {
  const { name, bytes } = draftScript();
  download({ name, blob: new Blob([bytes as BlobPart]) });
}
