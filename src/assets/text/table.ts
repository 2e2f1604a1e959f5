import { GrafsError, hex } from '../../io/index.js';
import type { AssetContext, Converter } from '../converter.js';
import type { Message, Text } from './text.js';

/** The messages that an edit changes, by their index in the table. */
export type Changes = ReadonlyMap<number, Message>;

export interface Table extends Text {
  /** `edit` is for tables that take new messages. */
  write(changes: Changes, edit: Text): Uint8Array | Promise<Uint8Array>;
}

interface TableFormat extends Pick<Converter, 'id' | 'title' | 'games' | 'extensions' | 'detect'> {
  /** Gives nothing for a file that is better left as it is. Keys that repeat are numbered afterwards. */
  read(bytes: Uint8Array, context: AssetContext): Table | undefined | Promise<Table | undefined>;
}

/** A converter from a reader whose table can write itself back with some messages changed. */
export function defineTable({ read, ...description }: TableFormat): Converter<'text'> {
  return {
    ...description,
    kind: 'text',
    async decode(bytes, context) {
      const table = await read(bytes, context);
      return table ? [{ asset: { messages: withUniqueKeys(table.messages), gettextHeader: table.gettextHeader } }] : [];
    },
    async encode(edits, original, context) {
      const bytes = original as Uint8Array;
      const table = await read(bytes, { ...context, warn: () => {} });
      const edit = edits.get('');
      if (!table || !edit) return bytes;
      const edited = new Map(edit.messages.map((message) => [message.key, message]));
      const changes = new Map<number, Message>();
      withUniqueKeys(table.messages).forEach(({ key, text }, index) => {
        const message = edited.get(key);
        if (!message || message.text === text) return;
        if (message.text.includes('\0') && !text.includes('\0')) throw cannotHold(message, '\0', 'a table of text');
        changes.set(index, message);
      });
      return changes.size > 0 || table.gettextHeader !== undefined ? table.write(changes, edit) : bytes;
    },
  };
}

function withUniqueKeys(messages: Message[]): Message[] {
  const counts = new Map<string, number>();
  return messages.map((message) => {
    let { key } = message;
    while (counts.has(key)) {
      const count = (counts.get(message.key) as number) + 1;
      counts.set(message.key, count);
      key = `${message.key} #${count}`;
    }
    counts.set(key, 1);
    return key === message.key ? message : { ...message, key };
  });
}

/** An error about one translation, which names its key and line. */
export function refusal({ key, line }: Pick<Message, 'key' | 'line'>, reason: string, hint?: string): GrafsError {
  return new GrafsError('refused', `${line ? `line ${line}, ` : ''}key "${key}": ${reason}`, { hint });
}

export function cannotHold(message: Message, character: string, holder: string, hint?: string): GrafsError {
  const code = hex(character.codePointAt(0) as number).slice(2);
  const shown = character < ' ' ? 'the control character' : `"${character}"`;
  return refusal(message, `${holder} cannot hold ${shown} (U+${code.padStart(4, '0')})`, hint);
}

/** A key for a message that has only a number or a hash. The prefix keeps spreadsheets from reading it as a number. */
export function hexKey(value: number): string {
  return `0x${hex(value >>> 0)
    .slice(2)
    .padStart(8, '0')}`;
}

const MAX_REUSE = 64;
const ALLOWANCE_BYTES = 16 * 2 ** 20;

/** Keys may share their text, so a small file could stand for any amount. The result throws once it is too much. */
export function textBudget(fileBytes: number): (length: number) => void {
  let left = fileBytes * MAX_REUSE + ALLOWANCE_BYTES;
  return (length) => {
    left -= length;
    if (left < 0) throw new GrafsError('limit', `its keys stand for over ${MAX_REUSE} times as much text as it holds`);
  };
}
