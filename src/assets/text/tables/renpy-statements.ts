import { Unpickler } from '../../../formats/python/unpickle.js';
import { Dictionary, Instance, isText, type PlacedText, type Value } from '../../../formats/python/values.js';
import { UTF8_TEXT } from '../charset.js';
import { textBudget } from '../table.js';
import type { Message } from '../text.js';

/** A text of the script, and where its pickle has it. */
export interface ScriptText extends Message {
  place: PlacedText;
  scriptLine: number;
}

interface Statement {
  kind: string;
  fields: Map<string, Value>;
  line: number;
  node: Instance;
}

const WANTED = /^renpy\.ast\.(Label|Say|TranslateSay|Translate|Menu|TranslateString)$/;
const MAX_STEPS = 20_000_000;
const MAX_DEPTH = 10_000;
/** No statement has nearly as many. */
const MAX_FIELDS = 256;
const MAX_NAME_BYTES = 1024;

/** The dialogue, menu choices and translated strings of a pickled script, in the order of its lines. */
export function readScriptTexts(pickle: Uint8Array): { texts: ScriptText[]; frames: number[] } {
  const nodes: Instance[] = [];
  const { frames } = new Unpickler(pickle, {
    subject: 'its script',
    maxSteps: MAX_STEPS,
    maxDepth: MAX_DEPTH,
    memoSlots: Number.POSITIVE_INFINITY,
    construct(name, parameters) {
      const instance = new Instance(name, parameters);
      if (WANTED.test(name)) nodes.push(instance);
      return instance;
    },
  }).run();
  const statements = nodes.map(statementOf).sort((a, b) => a.line - b.line);
  return { texts: textsOf(statements, textBudget(pickle.length)), frames };
}

/** An object's state is a dictionary, or a pair of them where its class has slots. */
function statementOf(node: Instance): Statement {
  const fields = new Map<string, Value>();
  for (const part of Array.isArray(node.state) ? node.state.slice(0, 2) : [node.state]) {
    const items = part instanceof Dictionary ? (part.items.slice(0, 2 * MAX_FIELDS) as Value[]) : [];
    for (let at = 0; at + 1 < items.length; at += 2) fields.set(nameOf(items[at]) ?? '', items[at + 1]);
  }
  const line = fields.get('linenumber');
  return { kind: node.className.slice('renpy.ast.'.length), fields, line: typeof line === 'number' ? line : 0, node };
}

/** A Python expression is an object made from its source. */
function nameOf(value: Value | undefined): string | undefined {
  const text = value instanceof Instance ? value.parameters[0] : value;
  return isText(text) ? UTF8_TEXT.decode(text.bytes.subarray(0, MAX_NAME_BYTES)) : undefined;
}

function membersOf(value: Value | undefined): Value[] {
  return value instanceof Instance ? (value.items as Value[]) : Array.isArray(value) ? value : [];
}

/**
 * Dialogue goes by Ren'Py's own identifier, which a patch to other lines leaves alone. Menus, and dialogue from before
 * Ren'Py 6.15, are counted from their label.
 */
function textsOf(statements: Statement[], spend: (length: number) => void): ScriptText[] {
  const texts: ScriptText[] = [];
  const seen = new Set<Value>();
  const identifiers = new Map<Value, string | undefined>();
  let label = { name: '', lines: 0, menus: 0 };
  for (const { kind, fields, line, node } of statements) {
    const add = (key: string, place: Value | undefined, comment?: string): void => {
      if (!isText(place) || seen.has(place)) return;
      seen.add(place);
      spend(place.bytes.length + key.length);
      texts.push({ key, text: UTF8_TEXT.decode(place.bytes), comment, place: place as PlacedText, scriptLine: line });
    };
    const members = membersOf(fields.get(kind === 'Menu' ? 'items' : 'block'));
    spend(members.length);
    if (kind === 'Label') {
      label = { name: nameOf(fields.get('name') ?? fields.get('_name')) ?? '', lines: 0, menus: 0 };
    } else if (kind === 'Translate') {
      const identifier = nameOf(fields.get('identifier'));
      for (const member of members) identifiers.set(member, identifier);
    } else if (kind === 'Menu') {
      const menu = `${label.name}/menu ${++label.menus}`;
      for (const [index, item] of members.entries()) add(`${menu}/${index + 1}`, membersOf(item)[0], 'Menu');
    } else if (kind === 'TranslateString') {
      add(`strings/${nameOf(fields.get('old'))}`, fields.get('new'));
    } else {
      const who = nameOf(fields.get('who'));
      const key = nameOf(fields.get('identifier')) ?? identifiers.get(node) ?? `${label.name}/${++label.lines}`;
      add(key, fields.get('what'), who && `Speaker: ${who}`);
    }
  }
  return texts;
}
