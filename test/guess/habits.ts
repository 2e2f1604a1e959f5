import { dice } from './contents.js';
import { framingOf, inventFormat } from './layouts.js';

/** An invented format with more of the habits that real ones have, in combinations that could still be read. */
export function inventVariedFormat(seed) {
  const roll = dice(seed + 2e6);
  const format = inventFormat(seed);
  for (const vary of [varyContent, varyNames, format.kind === 'records' ? varyRecords : varyTable]) vary(format, roll);
  return format;
}

function addField(format, field, roll) {
  format.fields.splice(roll.int(0, format.fields.length), 0, field);
}

function varyContent(format, roll) {
  format.style = {
    naming: roll.pick('words', 'words', 'words', 'capitals', 'numbers', 'bare', 'deep'),
    only: roll.pick(...Array(5), ['spr'], ['spr', 'txt', 'wav'], ['bin']),
  };
  format.extent = roll.pick({}, {}, {}, {}, { least: 3, most: 8 }, { least: 150, most: 1500, largest: 3000 });
  format.filler = roll.pick(0, 0, 0, 0xff, 0xcd);
  format.hasEmpty = !format.codec && roll.chance(0.15);
  format.countBytes = roll.pick(format.countBytes, format.countBytes, format.offsetBytes);
  if (roll.chance(0.2)) addField(format, 'zero', roll);
  if (!format.codec) return;
  format.codec = roll.pick(format.codec, format.codec, format.codec, 'gzip', 'lzma');
  const storing = roll.pick(undefined, undefined, 'equal', 'zero', 'flag');
  // With no stored size, the unpacked size of a stored entry would be the better answer.
  if (format.kind !== 'offsets') format.storing = storing;
  if (format.storing === 'flag') addField(format, 'isPacked', roll);
  format.hasSizeInEntry = !format.storing && roll.chance(0.25);
  if (format.hasSizeInEntry) format.fields = format.fields.filter((field) => field !== 'unpacked');
}

function varyNames(format, roll) {
  const { names, big } = format;
  if (names === 'tag') format.tags = roll.pick(undefined, ['TEXT', 'SND ', 'MESH', 'IMAG', 'Lvl0']);
  else format.isWide = !big && roll.chance(0.12);
  format.namePadding = format.isWide ? 'zeros' : roll.pick('zeros', 'zeros', 'zeros', 'zeros', 'spaces', 'junk');
  format.countsTerminator = roll.chance(0.3);
  format.nameAlignment = roll.pick(1, 1, 1, 1, 1, 4);
  if (names === 'pool' && !format.isWide && roll.chance(0.25)) addField(format, 'nameLength', roll);
}

function varyRecords(format, roll) {
  format.sizeBytes = roll.pick(4, 4, 4, 4, 8, 2);
  format.countsHeader = (format.names === 'tag' || format.names === 'fixed') && roll.chance(0.25);
  format.alignsRecords = roll.chance(0.4);
  if (!format.alignsRecords && !format.countsHeader && roll.chance(0.2)) format.trailer = ['hash'];
  if (!format.isCounted && roll.chance(0.3)) format.ending = 'blank';
  const { header } = framingOf(format);
  format.framing = { header: withExtras(header, ['fileSize', 'stamp', 'title'], roll) };
}

function varyTable(format, roll) {
  const { kind, names } = format;
  const hasOwnNames = ['fixed', 'terminated', 'counted'].includes(names);
  if (!hasOwnNames && roll.chance(0.2)) format.scrambling = roll.pick('zlib', 'xor');
  const isPlain = format.scrambling === 'none';
  if (format.scrambling === 'zlib') {
    format.place = roll.pick('pointer', 'pointer', 'start', 'footer', 'beside');
    format.tableCodec = roll.pick('zlib', 'zlib', 'zlib', 'zlib', 'gzip', 'zstd', 'deflate', 'lz4');
    format.isRelative = format.place === 'start' || (format.isRelative && format.place !== 'beside');
  }
  format.key = Buffer.from(roll.bytes(roll.pick(1, 1, 2, 3, 4, 8)).map((byte) => byte || 1));
  format.pointerBytes = format.offsetBytes;
  if (kind === 'offsets') format.alignment = roll.pick(1, 1, 1, 4, 16, 2048);
  if (kind === 'offsets') format.inSectors = format.alignment === 2048 && roll.chance(0.6);
  if (kind === 'sizes') format.sizeBytes = roll.pick(4, 4, 4, 8, 2);
  if (kind === 'pairs' && format.alignment === 16) format.inSectors = roll.chance(0.2);
  if (format.inSectors && format.alignment >= 512 && roll.chance(0.4)) format.offsetBytes = 2;
  else if (kind !== 'sizes' && roll.chance(0.08)) {
    Object.assign(format, { offsetBytes: 2, sizeBytes: 2, extent: { most: 24, largest: 1800 } });
    format.alignment = Math.min(format.alignment, 512);
  }
  format.isFromHeader = format.place !== 'beside' && !format.inSectors && roll.chance(0.12);
  format.hasEndRow = kind === 'offsets' && ['none', 'fixed'].includes(names) && roll.chance(0.5);
  format.isAllParallel = !format.hasEndRow && roll.chance(0.12);
  format.isPoolAbsolute = names === 'pool' && isPlain && roll.chance(0.25);
  format.isPoolFirst = names === 'pool' && isPlain && roll.chance(0.25);
  format.framing = varyFraming(format, roll);
}

function varyFraming(format, roll) {
  const { place, names, scrambling, kind } = format;
  const framing = framingOf(format);
  const side = place === 'footer' ? 'footer' : 'header';
  const isSimple = scrambling === 'none' && !format.isAllParallel && !format.isParallel && !format.hasEndRow;
  const canEnd = isSimple && names !== 'pool' && names !== 'apart';
  const count = roll.pick('count', 'count', 'count', 'count', 'prelude', 'tableSize', 'blank');
  const isMoved = count === 'prelude' ? scrambling === 'none' && !format.isPoolFirst : count !== 'count' && canEnd;
  if (isMoved && !(count === 'blank' && names === 'none' && kind !== 'pairs')) {
    framing[side] = framing[side].filter((field) => field !== 'count');
    if (count === 'prelude') framing.prelude.push('count');
    else if (count === 'blank') format.ending = 'blank';
    else framing[side].push('tableSize');
  }
  const needed = [
    ...(scrambling === 'zlib' ? ['tableSize', 'plainSize'] : []),
    ...(format.isPoolFirst ? ['tableAt', 'poolAt'] : []),
  ];
  framing[side] = [...new Set([...framing[side], ...needed])];
  const pool = names === 'pool' ? ['poolAt', 'poolSize'] : [];
  framing[side] = withExtras(framing[side], ['fileSize', 'dataAt', 'dataSize', 'tableSize', 'stamp', ...pool], roll);
  if (roll.chance(0.1)) framing.header.splice(format.magic.length > 0 ? 1 : 0, 0, 'title');
  if (place === 'footer' && roll.chance(0.5)) framing.footer.push('magic');
  if (place === 'footer' && roll.chance(0.3)) framing.header = [];
  return framing;
}

/** Fields in any order, with some of the optional ones among them. A signature stays in front. */
function withExtras(fields, optional, roll) {
  const all = [...new Set([...fields, ...optional.filter(() => roll.chance(0.2))])];
  return [...all.filter((field) => field === 'magic'), ...roll.shuffled(all.filter((field) => field !== 'magic'))];
}
