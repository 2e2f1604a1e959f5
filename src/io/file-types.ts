// biome-ignore-all lint/suspicious/noControlCharactersInRegex: the patterns match bytes, not text.
import { latin1Text } from './bytes.js';

export type FileKind =
  'picture' | 'sound' | 'video' | 'model' | 'font' | 'text' | 'document' | 'program' | 'compressed' | 'archive';

/** A plain type of file, known by its first bytes. */
export interface FileType {
  /** Without the dot. */
  extension: string;
  kind: FileKind;
  title: string;
  /** Only where a browser can show the file by itself, and showing it runs no code. */
  mime?: string;
}

/** How much of a file `fileTypeOf` looks at. It also takes less. */
export const FILE_TYPE_HEAD_BYTES = 32;

/** Patterns are matched against the head as one character a byte. The first match counts. */
type Row = [pattern: RegExp, extension: string, title: string, mime?: string];

const ROWS: Record<FileKind, Row[]> = {
  picture: [
    [/\x89PNG/, 'png', 'PNG image', 'image/png'],
    [/\xff\xd8\xff/, 'jpg', 'JPEG image', 'image/jpeg'],
    [/GIF8[79]a/, 'gif', 'GIF image', 'image/gif'],
    [/RIFF....WEBP/, 'webp', 'WebP image', 'image/webp'],
    [/BM....\0\0\0\0/, 'bmp', 'BMP image'],
    [/DDS /, 'dds', 'DDS texture'],
    [/\x0a[\0\x02-\x05][\0\x01][\x01\x02\x04\x08]/, 'pcx', 'PCX image'],
    [/II\*\0|MM\0\*/, 'tif', 'TIFF image'],
    [/8BPS\0/, 'psd', 'Photoshop image'],
    [/\xabKTX 11\xbb/, 'ktx', 'KTX texture'],
    [/\xabKTX 20\xbb/, 'ktx2', 'KTX 2 texture'],
    [/PVR\x03/, 'pvr', 'PowerVR texture'],
    [/\x13\xab\xa1\x5c/, 'astc', 'ASTC texture'],
    [/VTF\0/, 'vtf', 'Valve texture'],
    [/TIM2/, 'tm2', 'PlayStation 2 texture'],
    [/MIG\.00\.1PSP/, 'gim', 'PSP texture'],
    [/qoif/, 'qoi', 'QOI image'],
    [/Xcur\x10\0\0\0/, 'xcur', 'X11 cursor'],
    [/v\/1\x01/, 'exr', 'OpenEXR image'],
    [/FORM....(?:ILBM|PBM )/, 'lbm', 'IFF image'],
    [
      /\0\0\x01\0[\x01-\x0f]\0...\0[\0\x01]\0[\0-\x20]\0...\0[\x16&6FVfv\x86\x96\xa6\xb6\xc6\xd6\xe6\xf6]\0\0\0/,
      'ico',
      'Windows icon',
    ],
    [/\0\0[\x02\x0a]\0{9}(?!\0\0)..(?!\0\0)..[\x10\x18\x20]/, 'tga', 'TGA image'],
  ],
  sound: [
    [/RIFF....WAVE/, 'wav', 'WAV sound', 'audio/wav'],
    [/RIFX....WAVE/, 'wav', 'big-endian WAV sound'],
    [/RIFF....XWMA/, 'xwma', 'xWMA sound'],
    [/OggS\0(?!.{23}\x80the)/, 'ogg', 'Ogg sound', 'audio/ogg'],
    [/fLaC/, 'flac', 'FLAC sound', 'audio/flac'],
    [/ID3[\x02-\x04]\0|\xff[\xf2\xf3\xfa\xfb][\x10-\xeb]/, 'mp3', 'MP3 sound', 'audio/mpeg'],
    [/....ftypM4A /, 'm4a', 'MPEG-4 sound', 'audio/mp4'],
    [/FORM....AIF[FC]/, 'aiff', 'AIFF sound'],
    [/MThd\0\0\0\x06/, 'mid', 'MIDI score'],
    [/MUS\x1a/, 'mus', 'DMX score'],
    [/FORM....XDIR/, 'xmi', 'Miles score'],
    [/Creative Voice File/, 'voc', 'Creative Voice sound'],
    [/\.snd\0/, 'au', 'Sun sound'],
    [/Extended Module: /, 'xm', 'FastTracker module'],
    [/IMPM/, 'it', 'Impulse Tracker module'],
    [/RIFF....sfbk/, 'sf2', 'SoundFont'],
    [/VAGp/, 'vag', 'PlayStation sound'],
    [/HCA\0|\xc8\xc3\xc1\0/, 'hca', 'CRI HCA sound'],
    [/\x80\0..[\x02-\x04]\x12\x04/, 'adx', 'CRI ADX sound'],
  ],
  video: [
    [/OggS\0/, 'ogv', 'Ogg video'],
    [/RIFF....AVI /, 'avi', 'AVI video'],
    [/\0\0..ftyp/, 'mp4', 'MPEG-4 video', 'video/mp4'],
    [/\x1a\x45\xdf\xa3/, 'webm', 'WebM or Matroska video', 'video/webm'],
    [/BIK[b-k]/, 'bik', 'Bink video'],
    [/KB2[a-n]/, 'bk2', 'Bink 2 video'],
    [/SMK[24]/, 'smk', 'Smacker video'],
    [/\0\0\x01\xba/, 'mpg', 'MPEG video'],
    [/\x30\x26\xb2\x75\x8e\x66\xcf\x11/, 'wmv', 'Windows Media video'],
    [/FLV\x01/, 'flv', 'Flash video'],
  ],
  model: [
    [/glTF.\0\0\0/, 'glb', 'glTF model', 'model/gltf-binary'],
    [/Kaydara FBX Binary/, 'fbx', 'FBX model'],
    [/IDPO/, 'mdl', 'Quake model'],
    [/IDP2/, 'md2', 'Quake II model'],
    [/IDP3/, 'md3', 'Quake III model'],
    [/IDST/, 'mdl', 'Valve model'],
    [/Gamebryo File Format|NetImmerse File Format/, 'nif', 'Gamebryo model'],
  ],
  font: [
    [/\0\x01\0\0\0[\x04-\x40].{6}[A-Za-z][\w/ ]{3}|true\0[\x04-\x40]/, 'ttf', 'TrueType font'],
    [/OTTO\0/, 'otf', 'OpenType font'],
    [/ttcf\0/, 'ttc', 'font collection'],
    [/wOFF/, 'woff', 'WOFF font'],
    [/wOF2/, 'woff2', 'WOFF 2 font'],
    [/\x01fcp/, 'pcf', 'X11 font'],
  ],
  document: [
    [/%PDF-/, 'pdf', 'PDF document'],
    [/MATLAB \d\.\d MAT-file/, 'mat', 'MATLAB data'],
    [/SQLite format 3\0/, 'sqlite', 'SQLite database'],
    [/\xde\x12\x04\x95|\x95\x04\x12\xde/, 'mo', 'gettext catalogue'],
    [/[FCZ]WS[\x01-\x30]/, 'swf', 'Flash file'],
  ],
  program: [
    [/\x7fELF/, 'elf', 'ELF program'],
    [/MZ.[\0\x01]/, 'exe', 'Windows or DOS program'],
    [/[\xce\xcf]\xfa\xed\xfe/, 'macho', 'macOS program'],
    [/\xca\xfe\xba\xbe/, 'class', 'Java class or macOS program'],
    [/\0asm\x01/, 'wasm', 'WebAssembly module'],
    [/\x1bLua|\x1bLJ/, 'luac', 'compiled Lua'],
    [/.[\x0d\x0e]\r\n[\0\x01\x03]\0\0\0/, 'pyc', 'compiled Python'],
    [/BC\xc0\xde/, 'bc', 'LLVM bitcode'],
    [/DXBC/, 'dxbc', 'Direct3D shader'],
    [/\x03\x02\x23\x07/, 'spv', 'SPIR-V shader'],
  ],
  compressed: [
    [/\x1f\x8b\x08/, 'gz', 'gzip stream'],
    [/\x28\xb5\x2f\xfd/, 'zst', 'Zstandard stream'],
    [/\x04\x22\x4d\x18/, 'lz4', 'LZ4 stream'],
    [/\xfd7zXZ\0/, 'xz', 'XZ stream'],
    [/BZh[1-9]1AY&SY/, 'bz2', 'bzip2 stream'],
    [/Yaz0/, 'szs', 'Yaz0 stream'],
  ],
  archive: [
    [/PK\x03\x04|PK\x05\x06/, 'zip', 'ZIP archive'],
    [/7z\xbc\xaf\x27\x1c/, '7z', '7-Zip archive'],
    [/Rar!\x1a\x07/, 'rar', 'RAR archive'],
    [/MSCF\0\0\0\0/, 'cab', 'Windows cabinet'],
  ],
  text: [
    [/(?:\xef\xbb\xbf)?<\?xml/, 'xml', 'XML text'],
    [/\{\\rtf/, 'rtf', 'RTF text'],
  ],
};

const ALL = Object.entries(ROWS).flatMap(([kind, rows]) => rows.map((row) => ({ kind: kind as FileKind, row })));

export const FILE_TYPES: readonly FileType[] = ALL.map(({ kind, row: [, extension, title, mime] }) => ({
  extension,
  kind,
  title,
  mime,
}));

export const PLAIN_TEXT: FileType = { extension: 'txt', kind: 'text', title: 'text' };

/** One pass tries every row. The group that took part says which matched. */
const ANY_ROW = new RegExp(`^(?:${ALL.map(({ row }) => `(${row[0].source})`).join('|')})`, 's');

/** The type whose signature a file starts with. Plain text has none: see `looksLikeText`. */
export function fileTypeOf(head: Uint8Array): FileType | undefined {
  const match = ANY_ROW.exec(latin1Text(head.subarray(0, FILE_TYPE_HEAD_BYTES)));
  return match ? FILE_TYPES[match.indexOf(match[0], 1) - 1] : undefined;
}

const TEXT_CONTROLS = [9, 10, 12, 13, 26, 27];

/** UTF-16 with a byte order mark, or bytes with hardly any control characters. Give it a few hundred bytes. */
export function looksLikeText(head: Uint8Array): boolean {
  if ((head[0] === 0xff && head[1] === 0xfe) || (head[0] === 0xfe && head[1] === 0xff)) return true;
  let allowed = head.length / 100;
  for (let at = 0; at < head.length && allowed >= 0; at++)
    if (head[at] < 32 && !TEXT_CONTROLS.includes(head[at])) allowed--;
  return allowed >= 0;
}
