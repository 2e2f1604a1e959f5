import { expect, test } from 'vitest';
import { createArchive } from '../../src/index.js';
import { be32, bytesOf, field } from '../support/bytes.js';
import { buildWad } from './classic-builders.js';
import { asPut, edited, filesOf, open, textsIn } from './classic-support.js';

const isMarker = (name) => /_START|_END|^MAP\d\d$|^E\dM\d$/.test(name);
const lumps = (names) => names.split(' ').map((name, index) => [name, isMarker(name) ? '' : `${index}`]);
const wad = (names, options = {}) => buildWad(filesOf(lumps(names)), options);
const namesIn = async (bytes) => (await open(bytes)).entries.map(({ name }) => name).join(' ');
const created = async (names) => (await createArchive(asPut(lumps(names)), { format: 'doom-wad' })).archive.read();

const TWO_MAPS = 'MAP01 THINGS LINEDEFS BLOCKMAP MAP02 THINGS LINEDEFS REJECT BLOCKMAP';
const RANGES = 'S_START TROOA1 S_END F_START F1_START FLAT1 F1_END F_END';

test('a repeated name is replaced by itself, and the order stays', async () => {
  const bytes = await edited(wad(TWO_MAPS), { 'THINGS~2': 'second', 'map01/linedefs': 'first' });
  expect(await namesIn(bytes)).toBe(TWO_MAPS);
  expect(await textsIn(bytes)).toMatchObject({
    THINGS: '1',
    'THINGS~2': 'second',
    LINEDEFS: 'first',
    'LINEDEFS~2': '6',
  });
});

test.each([
  [TWO_MAPS, 'demo1', `${TWO_MAPS} DEMO1`],
  [TWO_MAPS, 'MAP01/SECTORS', TWO_MAPS.replace('LINEDEFS', 'LINEDEFS SECTORS')],
  [TWO_MAPS, 'MAP03/LINEDEFS MAP03/THINGS', `${TWO_MAPS} MAP03 THINGS LINEDEFS`],
  [TWO_MAPS, 'LINEDEFS~3 MAP03 THINGS~3', `${TWO_MAPS} MAP03 THINGS LINEDEFS`],
  ['E1M1 THINGS BLOCKMAP DEMO1', 'BEHAVIOR', 'E1M1 THINGS BLOCKMAP BEHAVIOR DEMO1'],
  ['MYMAP TEXTMAP ENDMAP', 'ZNODES', 'MYMAP TEXTMAP ZNODES ENDMAP'],
  [RANGES, 'TROOB2B8', RANGES.replace('S_END', 'TROOB2B8 S_END')],
  [RANGES, 'M_EPI5', `${RANGES} M_EPI5`],
  [RANGES, 'sprites/VILE/1', RANGES.replace('S_END', 'VILE\\1 S_END')],
  [RANGES, 'flats/FLAT2', RANGES.replace(' F_END', ' FLAT2 F_END')],
  ['DEMO1', 'sprites/POSSA1 sprites/POSSB1 flats/FLAT2', 'DEMO1 SS_START POSSA1 POSSB1 SS_END FF_START FLAT2 F_END'],
])('to %s, %s is added where the game finds it', async (before, added, after) => {
  expect(await namesIn(await edited(wad(before), lumps(added)))).toBe(after);
});

test('a lump of 64 by 64 bytes joins the flats', async () => {
  const bytes = await edited(wad(RANGES), { MUD: 'x'.repeat(4096) });
  expect(await namesIn(bytes)).toBe(RANGES.replace(' F_END', ' MUD F_END'));
});

test('a path with a folder finds its lump again, so that a second update adds nothing', async () => {
  const once = await edited(wad(RANGES), { 'sprites/POSSA1': 'a' });
  expect(await edited(once, { 'sprites/POSSA1': 'a' })).toEqual(once);
});

test('a lump whose map is in doubt is refused', async () => {
  await expect(edited(wad(TWO_MAPS), { BEHAVIOR: 'x' })).rejects.toThrow(/which map "BEHAVIOR"/);
  await expect(created('LINEDEFS LINEDEFS~2 MAP01 MAP02 THINGS THINGS~2')).rejects.toThrow(/which map/);
  await expect(created('S_END S_START TROOA1')).rejects.toThrow(/S_END/);
});

test("a new WAD keeps an extraction's order, and sorts the lumps of a lone map", async () => {
  const original = wad(`${TWO_MAPS} ${RANGES} DEMO1 DEMO1 S_START TROOA1 S_END`);
  const { archive } = await createArchive(asPut(await textsIn(original)), { format: 'doom-wad' });
  expect(await namesIn(archive.read())).toBe(await namesIn(original));
  expect(await namesIn(await created('BLOCKMAP E1M1 LINEDEFS THINGS'))).toBe('E1M1 THINGS LINEDEFS BLOCKMAP');
});

test('lumps that share their bytes are parted by an edit', async () => {
  const bytes = wad('ONE TWO');
  bytes[bytes.length - 16] = 12;
  expect(await textsIn(await edited(bytes, { ONE: 'new' }))).toEqual({ ONE: 'new', TWO: '0' });
});

test('a big-endian WAD is refused by name', async () => {
  await expect(open(bytesOf('IWAD', be32(1), be32(12), be32(0), be32(0), field('A', 8)))).rejects.toThrow(/Jaguar/);
});

test('a map or a range can be selected, hints its lumps, and is taken whole into a patch', async () => {
  const names = 'E1M1 THINGS LINEDEFS E1M2 THINGS LINEDEFS PLAYPAL FF_START F1_START FLAT1 FLAT2 F1_END F_END'.split(
    ' ',
  );
  const archive = await open(buildWad(filesOf(names.map((name) => [name, /_|E1M/.test(name) ? '' : 'x']))));
  const pathsOf = (entries) => entries.map(({ path }) => path).join(' ');
  expect(pathsOf(await archive.select(['e1m2/*']))).toBe('THINGS~2 LINEDEFS~2');
  expect(pathsOf(await archive.select(['THINGS']))).toBe('THINGS');
  expect(pathsOf(archive.entries.filter(({ hint }) => hint?.type === 'doom-flat'))).toBe('FLAT1 FLAT2');
  const changed = [archive.get('FLAT2'), archive.get('THINGS~2')];
  expect(pathsOf(archive.withCompanions(changed))).toBe('E1M2 THINGS~2 LINEDEFS~2 FF_START FLAT2 F_END');
});
