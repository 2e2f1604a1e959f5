import { Cursor, UTF8 } from '../../io/index.js';
import { ClassId, className, startsWithName } from './classes.js';
import { Fields } from './fields.js';
import { eraOf, gameObject, NAMED, SCRIPTED } from './layouts.js';
import { type ObjectRow, readPathId, type SerializedFile } from './metadata.js';
import type { TypeNode } from './type-tree.js';

/** Longer names are cut, so that the file's name stays within what file systems take. */
const MAX_NAME_BYTES = 160;

function treeWithName({ type: { classId, tree } }: ObjectRow, { engine }: SerializedFile): TypeNode | undefined {
  if (tree) return tree.children.some((field) => field.name === 'm_Name' && field.type === 'string') ? tree : undefined;
  if (classId === ClassId.gameObject) return gameObject(eraOf(engine));
  return classId === ClassId.monoBehaviour ? SCRIPTED : startsWithName(classId) ? NAMED : undefined;
}

/** An object's own name, and for a script's instance the id of its script, if that is in the same file. */
function readName(row: ObjectRow, file: SerializedFile): { name: string; script?: bigint } {
  const { source, littleEndian } = file;
  const tree = source.has(row.offset, row.size) ? treeWithName(row, file) : undefined;
  const fields = tree && Fields.fitting(source.slice(row.offset, row.size), tree, littleEndian, 'm_Name');
  if (!fields) return { name: '' };
  let name = fields.text('m_Name').slice(0, MAX_NAME_BYTES);
  while (UTF8.encode(name).length > MAX_NAME_BYTES) name = [...name].slice(0, -1).join('');
  const isScriptHere =
    !name &&
    fields.has('m_Script.m_PathID') &&
    fields.has('m_Script.m_FileID') &&
    fields.number('m_Script.m_FileID') === 0;
  if (!isScriptHere) return { name };
  return { name, script: readPathId(new Cursor(fields.object, fields.range('m_Script.m_PathID').start, littleEndian)) };
}

/**
 * `Class/name` for each object, without an extension. One without a name takes its script's. Its id is added where that
 * would not tell it from another.
 */
export function objectNames(file: SerializedFile): string[] {
  const own = file.objects.map((row) => readName(row, file));
  const byId = new Map(file.objects.map(({ pathId }, index) => [pathId, own[index].name]));
  const counts = new Map<string, number>();
  const stems = file.objects.map(({ type: { classId, tree } }, index) => {
    const { name, script } = own[index];
    const folder = className(classId) ?? tree?.type ?? `Class${classId}`;
    const stem = [folder, name || (script && byId.get(script)) || '']
      .map((step) => step.replace(/[\\/]/g, '_'))
      .join('/');
    counts.set(stem.toLowerCase(), (counts.get(stem.toLowerCase()) ?? 0) + 1);
    return stem;
  });
  return stems.map((stem, index) => {
    const { pathId } = file.objects[index];
    return counts.get(stem.toLowerCase()) === 1 && !stem.endsWith('/') ? stem : `${stem}#${pathId}`;
  });
}
