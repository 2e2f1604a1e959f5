import { parseXml, XmlElement } from '@rgrove/parse-xml';
import type { Chunk } from '../../../formats/crytek/container.js';
import { folderOfPath, GrafsError, messageOf } from '../../../io/index.js';
import { type Finder, tidyPath } from '../../finder.js';
import type { Vec3 } from '../space.js';
import type { ChunkCursor } from './chunk-cursor.js';
import type { ChunkFile } from './chunk-file.js';
import { plainSurface, type Surface } from './materials.js';

/** What a model itself says of a material. The rest is in the `.mtl` file of that name. */
interface MaterialName {
  name: string;
  physics: number;
  children: MaterialName[];
}

const PROXY_PHYSICS = 0x1100;
const TWO_SIDED = 0x2;
const ADDITIVE = 0x4;
const NO_DRAW = 0x400;

/** The materials that an MtlName chunk stands for, in the order that subsets count them. A lone one serves them all. */
export async function readLibrary(file: ChunkFile, chunk: Chunk, finder: Finder): Promise<Surface[]> {
  const childOf = (id: number): MaterialName =>
    file.parse(file.get(id, 'MtlName'), { 2048: parseOldName }) ?? { name: '', physics: -1, children: [] };
  const parent = file.parse(chunk, {
    2048: (cursor) => ({
      ...parseOldName(cursor),
      children: cursor.rows(Math.min(cursor.u32(), 32), 4, 'the sub-materials', () => childOf(cursor.u32())),
    }),
    2050: parseNames,
  });
  if (!parent) return [];
  const named = parent.children.length > 0 ? parent.children : [parent];
  const described = await readMtlFile(file, parent.name, finder);
  return Array.from({ length: Math.max(named.length, described.length) }, (_, index) => {
    const surface = described[described.length === 1 ? 0 : index] ?? plainSurface('');
    const own = described.length > 1 ? parent.children[index] : named[index];
    return {
      ...surface,
      name: own?.name || surface.name || `${parent.name} ${index}`,
      invisible: surface.invisible || own?.physics === PROXY_PHYSICS,
    };
  });
}

function parseOldName(cursor: ChunkCursor): MaterialName {
  return { name: cursor.skip(8).text(128), physics: cursor.i32(), children: [] };
}

function parseNames(cursor: ChunkCursor): MaterialName {
  const name = cursor.text(128);
  const count = cursor.u32();
  const kinds = cursor.rows(Math.max(count, 1), 4, 'the sub-materials', () => cursor.i32());
  const children = kinds
    .slice(0, count)
    .map((physics) => ({ name: cursor.remaining > 0 ? cursor.text() : '', physics, children: [] }));
  return { name, physics: kinds[0], children };
}

async function readMtlFile(file: ChunkFile, name: string, finder: Finder): Promise<Surface[]> {
  const wanted = `${tidyPath(name).replace(/\.mtl$/i, '')}.mtl`;
  const path = await finder.find(wanted, ['.mtl']);
  if (!path) {
    file.warn(`material file not found: ${wanted}`);
    return [];
  }
  const surfaces = await file.job.optional(`material file ${wanted}`, async () => {
    const bytes = await finder.read(path);
    file.job.spend(bytes.length);
    const root = parseMaterialXml(bytes);
    const children = childrenOf(root, 'SubMaterials').flatMap((list) => childrenOf(list));
    return (children.length > 0 ? children : [root]).map((element) => describe(element, folderOfPath(path)));
  });
  return surfaces ?? [];
}

function parseMaterialXml(bytes: Uint8Array): XmlElement {
  const text = new TextDecoder().decode(bytes);
  if (text.startsWith('CryXml')) throw new GrafsError('unsupported', 'binary XML is not supported');
  try {
    return parseXml(text, { ignoreUndefinedEntities: true }).root as XmlElement;
  } catch (error) {
    throw new GrafsError('damaged', messageOf(error).split('\n')[0], { cause: error });
  }
}

function childrenOf(parent: XmlElement, name?: string): XmlElement[] {
  return parent.children.filter(
    (child): child is XmlElement => child instanceof XmlElement && (name === undefined || child.name === name),
  );
}

function describe(element: XmlElement, folder: string): Surface {
  const { Name = '', Shader = '', Diffuse = '', StringGenMask = '' } = element.attributes;
  const number = (text: string | undefined, fallback: number): number => {
    const value = Number.parseFloat(text ?? '');
    return Number.isFinite(value) ? value : fallback;
  };
  const textures = childrenOf(element, 'Textures').flatMap((list) => childrenOf(list, 'Texture'));
  const mapFor = (role: RegExp): string | undefined =>
    textures.find(({ attributes }) => role.test(attributes.Map ?? ''))?.attributes.File;
  const flags = number(element.attributes.MtlFlags, 0);
  const opacity = number(element.attributes.Opacity, 1);
  const color = [0, 1, 2].map((channel) => number(Diffuse.split(',')[channel], 1)) as Vec3;
  return {
    name: Name,
    color,
    tint: color,
    opacity,
    blends: opacity < 1 || (flags & ADDITIVE) !== 0,
    alphaTest: number(element.attributes.AlphaTest, 0),
    roughness: 1 - (number(element.attributes.Shininess, 0) / 255) * 0.7,
    twoSided: (flags & TWO_SIDED) !== 0,
    invisible: /^nodraw$/i.test(Shader) || (flags & NO_DRAW) !== 0,
    diffuseMap: mapFor(/^diffuse$/i),
    normalMap: mapFor(/^(bumpmap|normalmap)$/i),
    folder,
    colorsAreData: /^(vegetation|hair|cloth|humanskin)$/i.test(Shader) && !/%VERTCOLORS/.test(StringGenMask),
  };
}
