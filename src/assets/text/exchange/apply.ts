import type { Warn } from '../../converter.js';
import { refusal } from '../table.js';
import type { Message } from '../text.js';
import { type Row, withoutSymbols, withSymbols } from './row.js';

/** A letter stored apart from its accents, as macOS may. The fonts of games have only the whole letters. */
const DECOMPOSED_LETTER = /\p{L}\p{Script=Inherited}+|[\u1100-\u11ff]+/gu;
const LONE_SURROGATE = /\p{Surrogate}/gu;

/** Leaves out what editors change unasked: line endings, spaces at the ends, no-break spaces, and composed accents. */
function comparable(text: string): string {
  const wellFormed = withSymbols(text).replace(LONE_SURROGATE, '\ufffd');
  return wellFormed.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ').trim().normalize();
}

/** Undoes what the trip through a translator's file does to a text like `original`. */
export function inStyleOf(original: string, translation: string): string {
  const composed = translation.replace(DECOMPOSED_LETTER, (letter) => letter.normalize());
  const text = withSymbols(original) === original ? composed : withoutSymbols(composed);
  return original.includes('\r\n') && !text.includes('\r') ? text.replaceAll('\n', '\r\n') : text;
}

/** The messages that the rows change. A row applies by its key, if the game still has the text that it translates. */
export function applyRows(rows: readonly Row[], messages: readonly Message[], warn: Warn): Message[] {
  const byKey = new Map(messages.map((message) => [withSymbols(message.key), message]));
  const byLooseKey = new Map(messages.map((message) => [comparable(message.key), message]));
  const applied = new Map<Message, Message>();
  const outdated: Row[] = [];
  for (const row of rows) {
    const { key = '', source, translation, line } = row;
    const message = byKey.get(key) ?? byLooseKey.get(comparable(key));
    const isCurrent = message !== undefined && comparable(message.text) === comparable(source);
    if (translation === '') {
      if (message && !isCurrent) outdated.push(row);
    } else if (row.isFuzzy) warn(notApplied(row, 'it is marked fuzzy'));
    else if (!message) warn(notApplied(row, key ? 'the game has no such key' : 'it has no key'));
    else if (isCurrent) {
      const text = inStyleOf(message.text, translation);
      const earlier = applied.get(message);
      if (earlier && earlier.text !== text)
        throw refusal({ key, line }, `line ${earlier.line} translates it otherwise`);
      applied.set(message, { ...message, text, line });
    } else if (comparable(message.text) !== comparable(translation)) {
      warn(notApplied(row, `the game's text is now "${excerpt(message.text)}"`));
    }
  }
  if (rows.length === 0 && messages.length > 0) warn('it has a header and no entries, so nothing is translated');
  if (outdated.length > 0) warn(describeOutdated(outdated));
  return [...applied].filter(([message, edit]) => edit.text !== message.text).map(([, edit]) => edit);
}

export function notApplied({ key = '', line }: Pick<Row, 'key' | 'line'>, reason: string): string {
  return `line ${line}, key "${excerpt(key)}" was not applied: ${reason}`;
}

/** Either the game was patched, or someone typed over the source text. */
function describeOutdated([{ key, line }, ...others]: Row[]): string {
  const more = others.length > 0 ? ` and ${others.length} more` : '';
  return `line ${line}, key "${key}"${more}: the source is not the game's text, and there is no translation to apply`;
}

const EXCERPT_LENGTH = 120;

export function excerpt(text: string): string {
  return JSON.stringify(text.length > EXCERPT_LENGTH ? `${text.slice(0, EXCERPT_LENGTH)}…` : text).slice(1, -1);
}
