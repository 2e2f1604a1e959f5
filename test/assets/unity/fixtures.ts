import { be32, be64, byte, bytesOf, le16, le32, le64, noise } from '../../support/bytes.js';

// Unity's serialized files, laid out from the format's description with none of the code under test.

const zeros = (length) => new Uint8Array(length);
const aligned = (parts, unit = 4) => bytesOf(parts, zeros(-bytesOf(parts).length & (unit - 1)));
export const counted = (content) => aligned([le32(bytesOf(content).length), content]);
export const float = (value) => new Uint8Array(Float32Array.of(value).buffer);

/** A node is `[type, name, size or children, isAligned]`. */
export const vector = (name, element, type = 'vector') => [
  type,
  name,
  [['Array', 'Array', [['int', 'size', 4], element], true]],
];
export const string = (name) => vector(name, ['char', 'data', 1], 'string');

function typeTree(root, version) {
  const nodes = [];
  let names = '';
  const offsetOf = (name) => {
    names += `${name}\0`;
    return names.length - name.length - 1;
  };
  const visit = ([type, name, content, isAligned], depth) => {
    const fields = [
      offsetOf(type),
      offsetOf(name),
      Array.isArray(content) ? -1 : content,
      nodes.length,
      isAligned ? 0x4000 : 0,
    ];
    nodes.push([le16(1), byte(depth), byte(type === 'Array' ? 1 : 0), fields.map(le32), zeros(version >= 19 ? 8 : 0)]);
    if (Array.isArray(content)) for (const child of content) visit(child, depth + 1);
  };
  visit(root, 0);
  return [le32(nodes.length), le32(names.length), nodes, names];
}

/** Each object is `{ classId, data, tree }`. The file has type trees if its first object has. */
export function serialized(objects, { version = 22, engine = '2022.3.1f1', platform = 19, references = [] } = {}) {
  const hasTrees = objects[0].tree !== undefined;
  const typeId = (classId) => (version < 16 && classId === 114 ? -1 : classId);
  const types = objects.map(({ classId, tree }) => [
    le32(typeId(classId)),
    version >= 16 ? byte(0) : [],
    version >= 17 ? le16(-1) : [],
    zeros(classId === 114 ? 32 : 16),
    hasTrees ? [typeTree(tree, version), version >= 21 ? le32(0) : []] : [],
  ]);
  const bodies = objects.map(({ data }) => aligned(data, 8));
  let metadata = bytesOf(
    `${engine}\0`,
    le32(platform),
    byte(hasTrees ? 1 : 0),
    le32(types.length),
    types,
    le32(objects.length),
  );
  for (const [index, { classId, data }] of objects.entries()) {
    const place = [
      le64(index + 1),
      (version >= 22 ? le64 : le32)(bytesOf(bodies.slice(0, index)).length),
      le32(bytesOf(data).length),
    ];
    const type = version < 16 ? [le32(typeId(classId)), le16(classId), le16(-1), byte(0)] : le32(index);
    metadata = bytesOf(aligned(metadata), place, type);
  }
  const referenced = references.map((tree) => [
    le32(114),
    byte(0),
    le16(0),
    zeros(32),
    typeTree(tree, version),
    `${tree[0]}\0\0Game\0`,
  ]);
  metadata = bytesOf(metadata, le32(0), le32(0), version >= 20 ? [le32(references.length), referenced] : [], '\0');
  const start = aligned([zeros(version >= 22 ? 48 : 20), metadata], 16).length;
  const size = start + bytesOf(bodies).length;
  const header =
    version >= 22
      ? [[0, 0, version, 0, 0, metadata.length].map(be32), [size, start, 0].map(be64)]
      : [metadata.length, size, version, start, 0].map(be32);
  return bytesOf(aligned([header, metadata], 16), bodies);
}

/** A Texture2D as Unity 2022.3 has it, or 5.4 if `isOld`. `stream` is `[file, offset, size]`. */
export function texture(
  name,
  {
    width = 8,
    height = 8,
    format = 4,
    levels = 1,
    pixels = [],
    stream = ['', 0, 0],
    isOld = false,
    faces = 1,
    blob = [],
  },
) {
  const size = (bytesOf(pixels).length || stream[2]) / faces;
  const [path, offset, length] = stream;
  const data = isOld
    ? [
        counted(name),
        [width, height, size, format, levels, 0, faces, 2].map(le32),
        zeros(24),
        counted(pixels),
        le32(offset),
      ]
    : [
        counted(name),
        [4, 0, width, height, size, 0, format, levels, 0].map(le32),
        counted(''),
        [0, 0, faces, 2].map(le32),
        zeros(32),
        counted(blob),
        counted(pixels),
        le64(offset),
      ];
  return { classId: faces === 6 ? 89 : 28, data: [data, le32(length), counted(path), faces === 6 ? le32(0) : []] };
}

export const textAsset = (name, text) => ({ classId: 49, data: [counted(name), counted(text)] });
export const font = (name, file) => ({
  classId: 128,
  data: [counted(name), zeros(52), le32(1), noise(44), le32(0), float(1), counted(file), 'rest'],
});
export const audioClip = (name, offset, size) => ({
  classId: 83,
  data: [
    counted(name),
    [0, 1, 8000, 16].map(le32),
    float(1),
    zeros(12),
    counted('a.resource'),
    le64(offset),
    le64(size),
    le32(0),
  ],
});
/** A bank of one stereo PCM sound at 44,100 Hz. */
export const fsb5 = (frames) =>
  bytesOf(
    'FSB5',
    [1, 1, 8, 0, frames * 4, 2].map(le32),
    zeros(32),
    le32((8 << 1) | (1 << 5)),
    le32(frames << 2),
    noise(frames * 4),
  );

const POINTER = [
  ['int', 'm_FileID', 4],
  ['SInt64', 'm_PathID', 8],
];
const REFERENCED = [
  'ReferencedObject',
  'data',
  [
    ['SInt64', 'rid', 8],
    ['ReferencedManagedType', 'type', ['class', 'ns', 'asm'].map(string)],
    ['ReferencedObjectData', 'data', 0],
  ],
];
export const APPLE = ['Apple', 'Base', [['int', 'pips', 4]]];

/** A script's instance with a field of each kind. */
export const dialogue = (name, lines = ['Hello']) => ({
  classId: 114,
  tree: [
    'MonoBehaviour',
    'Base',
    [
      ['PPtr<GameObject>', 'm_GameObject', POINTER],
      ['UInt8', 'm_Enabled', 1, true],
      ['PPtr<MonoScript>', 'm_Script', POINTER],
      string('m_Name'),
      vector('lines', string('data')),
      vector('speeds', ['float', 'data', 4]),
      ['bool', 'isRead', 1, true],
      vector('blob', ['UInt8', 'data', 1]),
      ['ManagedReferencesRegistry', 'references', [['int', 'version', 4], vector('RefIds', REFERENCED)]],
    ],
  ],
  data: [
    [zeros(12), le32(1), le32(0), le64(-(2n ** 62n) - 1n), counted(name), le32(lines.length), lines.map(counted)],
    [le32(3), [0.1, -0, Number.POSITIVE_INFINITY].map(float), le32(1), counted(noise(301))],
    [le32(2), le32(1), le64(7), ['Apple', '', 'Game'].map(counted), le32(5)],
  ],
});
