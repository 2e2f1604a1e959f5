import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { decodeImage, encodePng } from '../../../src/assets/images/index.js';
import { extractFiles, updateArchiveFile } from '../../../src/node/index.js';
import { sandbox } from '../../support/cli.js';
import { hasShared, sha256, sharedPath } from '../../support/samples.js';
import { draw, pixelAt } from './fixtures.js';

const locate = ({ file, stored }) => join(stored ? sharedPath('samples') : (process.env.GRAFS_SAMPLES ?? ''), file);
const listed = hasShared ? JSON.parse(readFileSync(sharedPath('samples/pictures.json'), 'utf8')) : [];
const atHand = listed.filter((sample) => [sample, ...sample.with].every((file) => existsSync(locate(file))));
const READ_ONLY = /\.(tm2|ktx2?|pvr)$/;

/** The mean of each channel in each cell of a 4x4 grid. */
function gridOf({ width, height, data }) {
  const edge = (cell, side) => Math.floor((cell * side) / 4);
  return Array.from({ length: 64 }, (_, index) => {
    const [row, column, channel] = [index >> 4, (index >> 2) & 3, index & 3];
    let [sum, count] = [0, 0];
    for (let y = edge(row, height); y < edge(row + 1, height); y++) {
      for (let x = edge(column, width); x < edge(column + 1, width); x++, count++)
        sum += data[(y * width + x) * 4 + channel];
    }
    return sum / count;
  });
}

function withHiddenZeroed(image) {
  const pixels = new Int32Array(Uint8Array.from(image.data).buffer).map((pixel) => (pixel >>> 24 ? pixel : 0));
  return { ...image, data: new Uint8Array(pixels.buffer) };
}

function matches(image, { width, height, exact, rgbaSha256, grid }) {
  if (image.width !== width || image.height !== height) return false;
  const shown = withHiddenZeroed(image);
  return exact ? sha256(shown.data) === rgbaSha256 : gridOf(shown).every((mean, at) => Math.abs(mean - grid[at]) <= 4);
}

/** What a picture's file is called, without the hash that Godot adds. */
const stemOf = ({ name }) => basename(name).replace(/\.\w+-[0-9a-f]{32}.*/, '');

describe.skipIf(!hasShared)('real pictures', () => {
  test.each(atHand)(
    '$file gives the recorded pixels, and takes an edit back',
    async (sample) => {
      const beside = (file) => `game/${basename(file.file)}`;
      const box = sandbox(
        Object.fromEntries([sample, ...sample.with].map((file) => [beside(file), readFileSync(locate(file))])),
      );
      const extract = async (folder) => {
        const options = { output: box.path(folder), convert: true, recursive: true };
        for await (const { error } of extractFiles([box.path('game')], options)) expect(error).toBeUndefined();
        return box.list(folder).filter((path) => path.endsWith('.png'));
      };
      const open = (folder, path) => decodeImage(box.read(join(folder, path)), path);
      const paths = await extract('out');
      const found = [];
      for (const picture of sample.pictures) {
        const named = paths.filter((path) => basename(path).includes(stemOf(picture)));
        const candidates = await Promise.all(
          (named.length ? named : paths).map(async (path) => ({ path, image: await open('out', path) })),
        );
        const match = candidates.find(({ image }) => matches(image, picture));
        expect(match?.path, picture.name).toBeDefined();
        found.push(match);
      }
      for (const { type, name, sha256: wanted } of sample.otherObjects ?? []) {
        const [path] = box
          .list('out')
          .filter((path) => basename(dirname(path)) === type && basename(path).startsWith(`${name}.`));
        expect(path, name).toBeDefined();
        if (wanted) expect(sha256(box.read(join('out', path)))).toBe(wanted);
      }
      if (READ_ONLY.test(sample.file)) return;

      // One corner takes a colour that the picture has elsewhere, which any palette or grey format can hold.
      const [{ path, image }] = found;
      const colours = Array.from({ length: 64 }, (_, at) =>
        pixelAt(image, ((at & 7) * image.width) >> 3, ((at >> 3) * image.height) >> 3),
      );
      const distance = (one, other) => Math.max(...one.map((level, channel) => Math.abs(level - other[channel])));
      const [colour] = colours
        .filter((candidate) => candidate[3] > 0)
        .sort((a, b) => distance(b, pixelAt(image, 5, 5)) - distance(a, pixelAt(image, 5, 5)));
      const edited = { ...image, data: Uint8Array.from(image.data) };
      for (let y = 0; y < 12; y++) edited.data.set(draw(12, 1, () => colour).data, y * image.width * 4);
      box.write({ [join('out', path)]: await encodePng(edited) });
      await updateArchiveFile(box.path('game'), { folder: box.path('out') });

      expect(await extract('again')).toEqual(paths);
      const after = await open('again', path);
      expect(distance(pixelAt(after, 5, 5), colour)).toBeLessThanOrEqual(6);
      const rest = ({ data, width }) => sha256(withHiddenZeroed({ data: data.subarray(16 * width * 4) }).data);
      expect(rest(after)).toBe(rest(image));
      const others = (folder) =>
        paths.filter((other) => other !== path).map((other) => sha256(box.read(join(folder, other))));
      expect(others('again')).toEqual(others('out'));
    },
    60_000,
  );
});
