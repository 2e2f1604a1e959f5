import type { ContentHint, Extent, RawEntry } from '../../archive/index.js';
import { baseName, type Folder, type Source, splitExtension, toSource } from '../../io/index.js';
import { ClassId } from './classes.js';
import { Fields } from './fields.js';
import { AUDIO_CLIP, eraOf, FONTS, TEXT_ASSET } from './layouts.js';
import type { ObjectRow, SerializedFile } from './metadata.js';
import { NOT_STREAMED, PIXELS, streamOf, type TextureHint, textureFields } from './texture.js';
import type { TypeNode } from './type-tree.js';

/** What it takes to read an object by its tree. */
export interface ObjectHint {
  tree: TypeNode;
  references: Map<string, TypeNode>;
  littleEndian: boolean;
}

export interface ObjectEntry extends RawEntry {
  row: ObjectRow;
  /** Where the entry is only the file that the object wraps: the object's fields, and the one that holds the file. */
  wrapper?: { tree: TypeNode; field: string };
  /** The file beside this one that holds an AudioClip's sound. */
  resource?: string;
}

type View = Partial<ObjectEntry> & { extension: string };

const FONT_EXTENSIONS: [signature: string, extension: string][] = [
  ['\0\x01\0\0', '.ttf'],
  ['true', '.ttf'],
  ['OTTO', '.otf'],
  ['ttcf', '.ttc'],
];
export const SOUND = 'm_Resource';

const extent = (source: Source, offset: number, size: number): Extent => ({ source, offset, storedSize: size, size });

/** Shows each object as what a user would want of it: a text, font or sound as that file, and a texture with its pixels. */
export class EntryMaker {
  private readonly file: SerializedFile;
  private readonly folder: Folder;
  /** One for each tree, so that a batch for a worker holds each once. */
  private readonly hints = new Map<TypeNode | number, ContentHint>();

  constructor(file: SerializedFile, folder: Folder) {
    this.file = file;
    this.folder = folder;
  }

  entryOf(row: ObjectRow, stem: string): ObjectEntry {
    const { source, references, littleEndian } = this.file;
    const { tree } = row.type;
    const whole = { ...extent(source, row.offset, row.size), row };
    const view = source.has(row.offset, row.size)
      ? this.viewOf(row, source.slice(row.offset, row.size), stem)
      : undefined;
    if (!view)
      return {
        ...whole,
        name: `${stem}.object`,
        hint: tree && this.hint(tree, 'unity-object', { tree, references, littleEndian }),
      };
    const { extension, ...rest } = view;
    return { ...whole, ...rest, name: stem + extension };
  }

  private hint(key: TypeNode | number, type: string, data: ObjectHint | TextureHint): ContentHint {
    const hint = this.hints.get(key) ?? { type, data };
    this.hints.set(key, hint);
    return hint;
  }

  private viewOf(row: ObjectRow, object: Source, stem: string): View | undefined {
    const { classId, tree } = row.type;
    if (classId === ClassId.texture2d || classId === ClassId.cubemap) return this.texture(row, object);
    if (classId === ClassId.audioClip) return this.sound(object, tree ?? AUDIO_CLIP);
    if (classId === ClassId.textAsset) {
      const [view, content] = this.wrapped(row, object, tree ?? TEXT_ASSET, 'm_Script') ?? [];
      const isNamed = /^\.[a-z]\w{0,7}$/i.test(splitExtension(stem)[1]);
      return content && { ...view, extension: isNamed ? '' : content.head(256).includes(0) ? '.bytes' : '.txt' };
    }
    for (const layout of classId === ClassId.font ? (tree ? [tree] : FONTS) : []) {
      const [view, content] = this.wrapped(row, object, layout, 'm_FontData') ?? [];
      const extension = FONT_EXTENSIONS.find(([signature]) => content?.startsWith(signature))?.[1];
      if (extension) return { ...view, extension };
    }
    return undefined;
  }

  private wrapped(
    row: ObjectRow,
    object: Source,
    tree: TypeNode,
    field: string,
  ): [Partial<ObjectEntry>, Source] | undefined {
    const fields = Fields.fitting(object, tree, this.file.littleEndian, field);
    if (!fields?.has(field)) return undefined;
    const { start, end } = fields.content(field);
    return [
      { ...extent(this.file.source, row.offset + start, end - start), wrapper: { tree, field } },
      object.slice(start, end - start),
    ];
  }

  /** In a bundle a file is named by a path such as `archive:/CAB-1/CAB-1.resS`, but it always lies beside this one. */
  private beside(path: string, offset: number, size: number): Source | undefined {
    const source = this.folder.open(baseName(path));
    return source?.has(offset, size) ? source : undefined;
  }

  /** A streamed texture shows as the object that Unity writes for one that is not, which is also how it is put back. */
  private texture(row: ObjectRow, object: Source): View | undefined {
    const { littleEndian, engine, platform } = this.file;
    const { tree, classId } = row.type;
    const data: TextureHint = { tree, littleEndian, era: eraOf(engine), platform, isCube: classId === ClassId.cubemap };
    const view: View = {
      extension: data.isCube ? '.cubemap' : '.texture2d',
      hint: this.hint(tree ?? classId, 'unity-texture', data),
    };
    const fields = textureFields(object, data);
    const stream = fields && streamOf(fields);
    const pixels = stream && this.beside(stream.name, stream.offset, stream.size);
    if (!pixels) return view;
    const inlined = fields.with({ [PIXELS]: pixels.slice(stream.offset, stream.size), ...NOT_STREAMED });
    const { start } = fields.content(PIXELS);
    const [head, tail] = [inlined.read(0, start), inlined.read(start + stream.size)].map((bytes) =>
      extent(toSource(bytes), 0, bytes.length),
    );
    return { ...view, size: inlined.size, parts: [head, extent(pixels, stream.offset, stream.size), tail] };
  }

  private sound(object: Source, tree: TypeNode): View | undefined {
    const fields = Fields.fitting(object, tree, this.file.littleEndian);
    if (!fields || !['m_Source', 'm_Offset', 'm_Size'].every((field) => fields.has(`${SOUND}.${field}`)))
      return undefined;
    const [path, offset, size] = [
      fields.text(`${SOUND}.m_Source`),
      fields.number(`${SOUND}.m_Offset`),
      fields.number(`${SOUND}.m_Size`),
    ];
    const source = size > 0 ? this.beside(path, offset, size) : undefined;
    if (!source?.startsWith('FSB5', offset)) return undefined;
    return {
      ...extent(source, offset, size),
      extension: '.fsb',
      wrapper: { tree, field: SOUND },
      resource: baseName(path),
    };
  }
}
