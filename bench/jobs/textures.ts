import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { decodeImage, encodePng, type RgbaImage } from '../../src/assets/images/index.js';
import { toRgba } from '../../src/assets/images/picture.js';
import { decodePng } from '../../src/assets/images/png/decode.js';
import type { PixelFormat } from '../../src/assets/pixels/format.js';
import { FORMATS } from '../../src/assets/pixels/formats.js';
import { wholeLevel } from '../../src/assets/pixels/write-texture.js';
import { dds, psnr } from '../../test/assets/images/fixtures.js';
import { ctex, tim } from '../../test/assets/images/game-fixtures.js';
import { serialized, texture } from '../../test/assets/unity/fixtures.js';
import { allowance, type Contest, execute, grafs, hasProgram, type Job, type Side, shell } from '../harness.js';

const PYTHON = '/usr/bin/python3';
const FREEDOOM = '/usr/share/games/doom/freedoom1.wad';
const DEUTEX = '/usr/games/deutex';
const DISTINCT = 4;

/** ImageMagick's photograph of a rose, enlarged, with a camera's grain. */
async function photograph(side: number, turn = 0): Promise<RgbaImage> {
  const options = `-rotate ${turn * 90} -resize ${side}x${side}! -seed 1 -attenuate 0.1 +noise Gaussian`;
  execute(['convert', 'rose:', ...options.split(' '), 'png24:photograph.png']);
  return decodeImage(readFileSync('photograph.png'), 'photograph.png');
}

async function stored(format: PixelFormat, image: RgbaImage): Promise<Uint8Array> {
  const bytes = new Uint8Array((image.width * image.height * format.blockBytes) / format.blockWidth ** 2);
  (await format.load()).encode?.(wholeLevel(image), bytes);
  return bytes;
}

async function several(format: PixelFormat, side: number): Promise<Uint8Array[]> {
  const levels: Uint8Array[] = [];
  for (let turn = 0; turn < DISTINCT; turn++) levels.push(await stored(format, await photograph(side, turn)));
  return levels;
}

/** How many PNGs were written, and the sum of the colours seen in them. deutex makes one of Doom's blacks transparent. */
function writtenPixels(): string {
  const paths = (readdirSync('out', { recursive: true }) as string[]).filter((path) => path.endsWith('.png'));
  const sums = paths.map((path) => {
    const { data } = toRgba(decodePng(readFileSync(join('out', path))));
    return data.reduce((sum, level, at) => sum + (at % 4 < 3 && data[at | 3] > 0 ? level : 0), 0);
  });
  return `${paths.length} pictures, ${sums.reduce((all, sum) => all + sum, 0)}`;
}

function writeFiles(count: number, extension: string, files: Uint8Array[]): void {
  mkdirSync('files');
  for (let index = 0; index < count; index++) writeFileSync(`files/${index}.${extension}`, files[index % files.length]);
}

const withFolder = (side: Side): Side => ({ ...side, before: () => mkdirSync('out') });
const python = (label: string, script: string): Side => withFolder({ label, run: [PYTHON, '-c', script] });
const CONVERT = grafs('convert', 'files', '-o', 'out');

async function besidePillow(): Promise<Contest | string> {
  if (!hasProgram('convert') || !existsSync('/usr/lib/python3/dist-packages/PIL'))
    return 'it needs ImageMagick and Pillow';
  writeFiles(
    100,
    'dds',
    (await several(FORMATS.BC7, 512)).map((pixels) => dds(512, 512, 98, pixels)),
  );
  const script = `import os, PIL.Image\nfor name in os.listdir('files'): PIL.Image.open('files/' + name).save('out/' + name + '.png')`;
  return { ours: CONVERT, peers: [python('Pillow', script)], outcome: writtenPixels };
}

async function besideMogrify(): Promise<Contest | string> {
  if (!hasProgram('mogrify')) return 'it needs ImageMagick';
  writeFiles(
    200,
    'tim',
    (await several(FORMATS.RGB8, 256)).map((pixels) => tim(3, 384, 256, undefined, pixels)),
  );
  return {
    ours: CONVERT,
    peers: [withFolder(shell('mogrify', 'mogrify -format png -path out files/*'))],
    outcome: writtenPixels,
  };
}

async function besideUnityPy(format: PixelFormat, number: number): Promise<Contest | string> {
  if (!process.env.UNITYPY || !hasProgram('convert'))
    return 'it needs ImageMagick, and UNITYPY set to a PYTHONPATH that has UnityPy';
  const levels = await several(format, 512);
  const objects = Array.from({ length: 100 }, (_, index) =>
    texture(`t${index}`, { width: 512, height: 512, format: number, pixels: levels[index % DISTINCT] }),
  );
  writeFileSync('a.assets', serialized(objects));
  const script = `import os, sys\nsys.path += os.environ['UNITYPY'].split(':')\nimport UnityPy
for found in UnityPy.load('a.assets').objects: texture = found.read(); texture.image.save('out/' + texture.m_Name + '.png')`;
  return {
    ours: grafs('extract', 'a.assets', '--convert', '-o', 'out'),
    peers: [python('UnityPy', script)],
    outcome: writtenPixels,
  };
}

function besideDeutex(): Contest | string {
  if (!existsSync(DEUTEX) || !existsSync(FREEDOOM)) return 'it needs deutex and Freedoom';
  copyFileSync(FREEDOOM, 'doom.wad');
  const only = ['sprites', 'patches', 'flats'];
  return {
    ours: grafs(
      'extract',
      'doom.wad',
      '--convert',
      '-o',
      'out',
      ...only.flatMap((folder) => ['--only', `${folder}/*`]),
    ),
    peers: [
      withFolder({
        label: 'deutex',
        run: [DEUTEX, '-doom', '.', '-dir', 'out', '-png', ...only.map((kind) => `-${kind}`), '-xtract', 'doom.wad'],
      }),
    ],
    outcome: writtenPixels,
  };
}

/** The peer is the five seconds that a user is thought to put up with. The job fails below 40 dB. */
async function backFromPng(format: PixelFormat, number: number): Promise<Contest | string> {
  if (!hasProgram('convert')) return 'it needs ImageMagick';
  const image = await photograph(2048);
  writeFileSync('edited.png', await encodePng(image));
  writeFileSync(
    'original.ctex',
    ctex(2048, 2048, number, new Uint8Array(Math.ceil((2048 ** 2 * format.blockBytes) / 12) + 64), { mipmaps: 11 }),
  );
  const ours = withFolder(grafs('convert', 'edited.png', 'out/new.ctex', '--like', 'original.ctex'));
  const { decode } = await format.load();
  return {
    ours,
    peers: [allowance(5)],
    outcome(side) {
      const decibels =
        side === ours
          ? psnr(toRgba(decode(readFileSync('out/new.ctex').subarray(52), 2048, 2048)).data, image.data)
          : 40;
      return decibels >= 40 ? '40 dB or more' : `${decibels} dB`;
    },
  };
}

export default [
  { title: '100 Unity textures of 512x512, DXT5, to PNG', target: 2, prepare: () => besideUnityPy(FORMATS.DXT5, 12) },
  {
    title: '100 Unity textures of 512x512, ETC2, to PNG',
    target: 2,
    prepare: () => besideUnityPy(FORMATS.ETC2_RGBA, 47),
  },
  { title: '100 DDS of 512x512, BC7, to PNG', target: 2, prepare: besidePillow },
  { title: '200 TIM of 256x256 to PNG', target: 2, prepare: besideMogrify },
  { title: "Freedoom's sprites, patches and flats to PNG", target: 2, prepare: besideDeutex },
  { title: 'a 2048x2048 BC7 texture with mipmaps from PNG', target: 1, prepare: () => backFromPng(FORMATS.BC7, 22) },
  {
    title: 'a 2048x2048 ETC2 texture with mipmaps from PNG',
    target: 1,
    prepare: () => backFromPng(FORMATS.ETC2_RGB, 30),
  },
] satisfies Job[];
