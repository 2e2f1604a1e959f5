import type { Converter } from '../../converter.js';
import { isMarshal, RubyObject, RubyString, type RubyValue, readMarshal } from '../../ruby/marshal.js';
import { replaceStrings } from '../../ruby/replace-strings.js';
import { UTF8_TEXT } from '../charset.js';
import { defineTable, type Table, textBudget } from '../table.js';
import { startsWithSection } from './rpg-maker-scripts.js';

const SHOWN_FIELDS =
  /^(name|nickname|description|message\d|display_name|game_title|currency_unit|elements|(skill|weapon|armor)_types)$/;
/** Objects in which every string is shown. */
const VOCABULARIES = /^RPG::System::(Words|Terms)$/;
/** Their `name` is a file, or a label that scripts look for. */
const UNSHOWN_NAMES = /^RPG::(Event|AudioFile|BGM|BGS|ME|SE)$/;

/** Event commands by their codes. */
const SHOW_TEXT = 101;
const SHOW_CHOICES = 102;
const SHOW_SCROLLING_TEXT = 105;
const WHEN_CHOICE = 402;
const TEXT_LINES = [401, 405];
const CHANGE_NAME = [320, 324];
const MAX_DEPTH = 16;

interface Found {
  key: string;
  string: RubyString;
  comment?: string;
  /** The editor's copy of a choice, which heads its branch. */
  copy?: RubyString;
}

export const rpgMakerData: Converter<'text'> = defineTable({
  id: 'rpg-maker-data',
  title: 'RPG Maker map or database',
  games: ['RPG Maker XP, VX and VX Ace'],
  extensions: ['.rxdata', '.rvdata', '.rvdata2'],
  detect: (head, { path }) => isMarshal(head) && /\.(rxdata|rvdata2?)$/i.test(path) && !startsWithSection(head),
  read,
});

function read(bytes: Uint8Array): Table | undefined {
  const dump = readMarshal(bytes);
  const search = new Search(textBudget(bytes.length));
  search.visit(dump.root, [], false);
  const { found } = search;
  if (found.length === 0) return undefined;
  return {
    messages: found.map(({ key, string, comment }) => ({ key, text: UTF8_TEXT.decode(string.stored.bytes), comment })),
    write(changes) {
      const strings = new Map<RubyString, Uint8Array>();
      for (const [index, message] of changes) {
        const { string, copy } = found[index];
        for (const use of copy ? [string, copy] : [string]) strings.set(use, UTF8_TEXT.encode(message));
      }
      return replaceStrings(dump, strings);
    },
  };
}

class Search {
  readonly found: Found[] = [];
  private readonly seen = new Set<RubyValue>();
  private readonly spend: (length: number) => void;

  constructor(spend: (length: number) => void) {
    this.spend = spend;
  }

  visit(value: RubyValue, path: (string | number)[], isShown: boolean): void {
    if (value instanceof RubyString) {
      if (isShown) this.add(path.join('/'), value);
      return;
    }
    if (typeof value !== 'object' || value === null || path.length > MAX_DEPTH || this.seen.has(value)) return;
    this.seen.add(value);
    if (value instanceof RubyObject) {
      for (const [name, field] of value.fields) this.visit(field, [...path, name], isShownField(value, name));
    } else if (Array.isArray(value) && isCommand(value[0])) this.commands(value, path.slice(0, -1).join('/'));
    else {
      // A map's events are in no order, so they are sorted by number.
      const members = [...value.entries()].filter((pair): pair is [number, RubyValue] => typeof pair[0] === 'number');
      for (const [key, member] of members.sort(([a], [b]) => a - b)) this.visit(member, [...path, key], isShown);
    }
  }

  /** Texts are numbered by message and line, so that other commands can come and go without changing a key. */
  private commands(list: RubyValue[], page: string): void {
    const counts = { message: 0, line: 0, choice: 0, name: 0 };
    const choicesByIndent = new Map<RubyValue | undefined, (Found | undefined)[]>();
    let comment: string | undefined;
    for (const command of list.filter(isCommand)) {
      const code = command.fields.get('code') as number;
      const parameters = command.fields.get('parameters');
      if (!Array.isArray(parameters)) continue;
      const [first, second] = parameters;
      // XP has a message's first line here, and its successors the picture of who speaks.
      const isFirstLine = code === SHOW_TEXT && parameters.length === 1;
      if (code === SHOW_TEXT || code === SHOW_SCROLLING_TEXT) {
        Object.assign(counts, { message: counts.message + 1, line: 0 });
        const face =
          code === SHOW_TEXT && !isFirstLine && first instanceof RubyString ? UTF8_TEXT.decode(first.stored.bytes) : '';
        this.spend(face.length);
        comment = face && typeof second === 'number' ? `Face: ${face.slice(0, 100)} ${second}` : undefined;
      }
      if (isFirstLine || TEXT_LINES.includes(code)) {
        this.add(`${page}/message ${counts.message}.${++counts.line}`, first, comment);
      } else if (code === SHOW_CHOICES && Array.isArray(first)) {
        const key = `${page}/choice ${++counts.choice}`;
        this.spend(first.length);
        const choices = first.map((choice, index) => this.add(`${key}.${index + 1}`, choice));
        choicesByIndent.set(command.fields.get('indent'), choices);
      } else if (code === WHEN_CHOICE && typeof first === 'number' && second instanceof RubyString) {
        const choice = choicesByIndent.get(command.fields.get('indent'))?.[first];
        if (choice) choice.copy = second;
      } else if (CHANGE_NAME.includes(code)) this.add(`${page}/name ${++counts.name}`, second);
    }
  }

  private add(key: string, string: RubyValue, comment?: string): Found | undefined {
    if (!(string instanceof RubyString) || this.seen.has(string)) return undefined;
    if (string.stored.bytes.length === 0 || string.stored.hasOtherEncoding) return undefined;
    this.seen.add(string);
    this.spend(key.length + string.stored.bytes.length);
    this.found.push({ key, string, comment });
    return this.found[this.found.length - 1];
  }
}

function isCommand(value: RubyValue): value is RubyObject {
  return value instanceof RubyObject && value.className === 'RPG::EventCommand';
}

function isShownField({ className }: RubyObject, name: string): boolean {
  return VOCABULARIES.test(className) || (SHOWN_FIELDS.test(name) && !UNSHOWN_NAMES.test(className));
}
