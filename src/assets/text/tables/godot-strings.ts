import type { Converter } from '../../converter.js';
import { type GodotObject, isResource, mainClassOf, type Resource, readResource } from '../../godot/resource.js';
import { dictionaryOf, stringBytes, TYPE, tagged, type Variant } from '../../godot/variant.js';
import { defineTable, type Table, textBudget } from '../table.js';
import { nodeProperties } from './godot-scene.js';
import { readHashedTranslation } from './godot-translation.js';

/** Properties that hold names for the engine, or code. A game never shows them, and breaks if they change. */
const NOT_SHOWN =
  /^(resource_|_|script\/source$|code$|metadata\/_|editor_description$|bones?\/|bind\/|surfaces\/|blend_shape|(current_)?animation$|autoplay$|bus$|action$|locale$|bone_name$)/;
const CLASSES_WITHOUT_TEXT =
  /^(Animation.*|SpriteFrames|VisualShader.*|.*Font.*|.*Mesh|Image|.*Texture.*|AudioBusLayout)$/;
const RESOURCE_PATH = /^(res|uid|user|local):\/\//;

interface Found {
  key: string;
  string: Variant;
  /** For a value that other nodes of a scene share: where this node's index to it is. */
  sharedAt?: number;
}

export const godotText: Converter<'text'> = defineTable({
  id: 'godot-text',
  title: 'Godot translation, scene or resource',
  games: ['Godot 2, 3 and 4'],
  extensions: ['.translation', '.scn', '.res'],
  detect: (head, { path }) =>
    isResource(head) &&
    (/\.(translation|xl|scn|res)$/i.test(path) || /Translation$|^PackedScene$/.test(mainClassOf(head) ?? '')),
  async read(bytes) {
    const resource = await readResource(bytes);
    return resource.main.properties.has('bucket_table') ? readHashedTranslation(resource) : readStrings(resource);
  },
});

function readStrings(resource: Resource): Table | undefined {
  const spend = textBudget(resource.main.end);
  const found: Found[] = [];
  for (const object of resource.objects) {
    for (const place of stringsOf(object, object === resource.main, spend)) {
      const { text = '' } = place.string;
      if (text.trim() !== '' && !RESOURCE_PATH.test(text)) found.push(place);
    }
  }
  if (found.length === 0) return undefined;
  return {
    messages: found.map(({ key, string }) => ({ key, text: string.text as string })),
    write(changes) {
      const { splicer } = resource;
      const values = dictionaryOf(resource.main.properties.get('_bundled')).get('variants');
      let valueCount = values?.items?.length ?? 0;
      for (const [index, { text }] of changes) {
        const { string, sharedAt } = found[index];
        if (values && sharedAt !== undefined) {
          splicer.setUint32(sharedAt, valueCount++);
          splicer.insert(values.end, tagged(TYPE.string, stringBytes(text)));
        } else splicer.replace(string.start, string.end, stringBytes(text));
      }
      if (values?.items) splicer.setUint32(values.start, valueCount);
      return resource.write();
    },
  };
}

function* stringsOf(object: GodotObject, isMain: boolean, spend: (length: number) => void): Generator<Found> {
  if (CLASSES_WITHOUT_TEXT.test(object.className)) return;
  const prefix = isMain ? '' : `${object.id}:`;
  for (const [name, value] of object.properties) {
    if (name === '_bundled' && isMain) yield* sceneStrings(value, spend);
    else if (name === 'messages' && object.className === 'Translation') yield* translations(value, spend);
    else if (!NOT_SHOWN.test(name)) yield* stringsIn(value, prefix + name, spend);
  }
}

function* sceneStrings(bundle: Variant, spend: (length: number) => void): Generator<Found> {
  const seen = new Set<Variant>();
  for (const { nodePath, name, value, indexAt, isShared } of nodeProperties(bundle)) {
    if (NOT_SHOWN.test(name)) continue;
    const key = `${nodePath}:${name}`;
    if (value.type === TYPE.string) {
      spend(key.length + value.end - value.start);
      yield { key, string: value, sharedAt: isShared ? indexAt : undefined };
    } else if (!seen.has(value)) yield* stringsIn(value, key, spend);
    seen.add(value);
  }
}

/** A plain Translation has keys and texts in turn. From Godot 4.6 a key has a context, and a text has plural forms. */
function* translations({ items = [] }: Variant, spend: (length: number) => void): Generator<Found> {
  for (let at = 0; at + 1 < items.length; at += 2) {
    const names = (items[at].items ?? [items[at]]).map(({ text }) => text);
    const key = names.filter(Boolean).join('/');
    for (const string of items[at + 1].items ?? [items[at + 1]]) {
      spend(key.length);
      yield { key, string };
    }
  }
}

function* stringsIn(value: Variant, key: string, spend: (length: number) => void): Generator<Found> {
  spend(value.text || value.items ? key.length : 0);
  if (value.type === TYPE.string) yield { key, string: value };
  const { items = [] } = value;
  for (const [index, item] of items.entries()) {
    if (value.type !== TYPE.dictionary) yield* stringsIn(item, `${key}/${index}`, spend);
    else if (index % 2) yield* stringsIn(item, `${key}/${items[index - 1].text ?? items[index - 1].number}`, spend);
  }
}
