import { deflateSync } from 'node:zlib';
import { byte, bytesOf, field, le16, le32, le64 } from '../../support/bytes.js';
import { godotResource, variant } from '../godot-fixtures.js';

/** What every fixture holds. The first and the last share their storage wherever the format allows it. */
export const TEXTS = ['Open the door', 'Caf\xe9', 'Open the door'];
const DISTINCT = TEXTS.slice(0, 2);
const INDICES = [0, 1, 0];

const utf16 = (text) => Buffer.from(text, 'utf16le');
const counted = (bytes) => bytesOf(le32(bytes.length), bytes);
const starts = (parts) => parts.map((_, index) => bytesOf(parts.slice(0, index)).length);

function locres(version) {
  const string = (text) =>
    /^[ -~]*$/.test(text) ? counted(`${text}\0`) : [le32(-text.length - 1), utf16(`${text}\0`)];
  const hash = version >= 2 ? le32(0xabcd) : '';
  const keys = TEXTS.map((text, index) => [
    hash,
    string(`k${index}`),
    le32(77),
    version ? le32(INDICES[index]) : string(text),
  ]);
  const body = bytesOf(version >= 2 ? le32(3) : '', le32(1), hash, string('UI'), le32(3), keys);
  if (version === 0) return body;
  const pool = DISTINCT.map((text, index) => [string(text), version >= 2 ? le32(2 - index) : '']);
  return bytesOf(
    Buffer.from('0e147475674a03fc4a15909dc3377f1b', 'hex'),
    byte(version),
    le64(25 + body.length),
    body,
    le32(2),
    pool,
  );
}

export function bethesda(strings, indices = strings.map((_, index) => index), hasLengths = false) {
  const stored = strings.map((string) => (hasLengths ? counted(bytesOf(string, '\0')) : bytesOf(string, '\0')));
  const rows = indices.map((string, id) => [le32(id + 1), le32(starts(stored)[string])]);
  return bytesOf(le32(rows.length), le32(bytesOf(stored).length), rows, stored);
}

function gxt(game) {
  const stored = DISTINCT.map((text) => `${text.replace('\xe9', '\x9e')}\0`).map((text) =>
    game === 'sa' ? bytesOf(text) : utf16(text),
  );
  const section = (first, indices) => {
    const rows = indices.map((string, key) => [
      le32(starts(stored)[string]),
      game === 'sa' ? le32(first + key) : field(`K${first + key}`, 8),
    ]);
    const bytes = bytesOf('TKEY', counted(bytesOf(rows)), 'TDAT', counted(bytesOf(stored)));
    return game === 'iii' ? bytes : bytesOf(bytes, new Uint8Array(-bytes.length & 3));
  };
  if (game === 'iii') return section(0, INDICES);
  const version = game === 'sa' ? '\x04\0\x08\0' : '';
  const main = section(0, [0, 1]);
  const start = version.length + 32;
  const table = [field('MAIN', 8), le32(start), field('BANK', 8), le32(start + main.length)];
  return bytesOf(version, 'TABL', le32(24), table, main, field('BANK', 8), section(2, [0]));
}

export function csf(pairs) {
  const labels = pairs.map(([key, text], index) => [
    [' LBL', le32(1), counted(key)],
    [
      index === 1 ? 'WRTS' : ' RTS',
      le32(text.length),
      utf16(text).map((value) => ~value),
      index === 1 ? counted('voice7') : '',
    ],
  ]);
  return bytesOf(' FSC', [3, pairs.length, pairs.length, 0, 0].map(le32), labels);
}

function captions(version) {
  const stored = TEXTS.map((text) => utf16(`${text}\0`));
  const rows = stored.map(({ length }, index) => [
    le32(index + 1),
    version === 2 ? le32(0) : '',
    le32(0),
    le16(starts(stored)[index]),
    le16(length),
  ]);
  const padded = (parts, size) => bytesOf(parts, new Uint8Array(size)).subarray(0, size);
  return bytesOf(padded(['VCCD', [version, 1, 512, 3, 512].map(le32), rows], 512), padded(stored, 512));
}

export function mo(pairs) {
  const strings = [0, 1].flatMap((column) => pairs.map((pair) => bytesOf(pair[column], '\0')));
  const dataStart = 28 + 16 * pairs.length;
  const offsets = starts(strings);
  const rows = strings.map(({ length }, index) => [le32(length - 1), le32(dataStart + offsets[index])]);
  return bytesOf([0x950412de, 0, pairs.length, 28, 28 + 8 * pairs.length, 0, 0].map(le32), rows, strings);
}

const pickled = (text) => bytesOf('X', counted(Buffer.from(text)));

export function scriptPickle() {
  const node = (kind, line, fields) => [
    `crenpy.ast\n${kind}\n)\x81N}(`,
    pickled('linenumber'),
    'K',
    byte(line),
    fields,
    'u\x86b',
  ];
  const say = (line, what) => node('Say', line, [pickled('who'), pickled('eileen'), pickled('what'), what]);
  const menu = node('Menu', 4, [pickled('items'), ']h\x01NN\x87a']);
  const label = node('Label', 1, [pickled('name'), pickled('start')]);
  return bytesOf('\x80\x02}](', label, say(2, [pickled(TEXTS[0]), 'q\x01']), say(3, pickled(TEXTS[1])), menu, 'e\x86.');
}

export function rpyc(hasSlots, pickle = scriptPickle()) {
  const stream = deflateSync(pickle);
  if (!hasSlots) return bytesOf(stream, 'the MD5 of a rpy');
  const slots = [1, 46, stream.length, 2, 46 + stream.length, stream.length, 0, 0, 0].map(le32);
  return bytesOf('RENPY RPC2', slots, stream, stream, 'the MD5 of a rpy');
}

const rubyRun = (bytes) => bytesOf(byte(bytes.length + 5), bytes);
const rubyText = (text) => ['"', rubyRun(Buffer.from(text))];
const rubyItem = (name) => ['o:', rubyRun('RPG::Item'), '\x06:', rubyRun('@name'), name];

const rubyInt = (value) => ['i\x02', le16(value)];
const rubyArray = (...members) => ['[', byte(members.length + 5), members];
const rubyCommand = (code, ...parameters) => [
  ['o:', rubyRun('RPG::EventCommand'), '\x07'],
  [':', rubyRun('@code'), rubyInt(code)],
  [':', rubyRun('@parameters'), rubyArray(...parameters)],
];

/** A hash with one event's commands: a face, a line that is marked as UTF-8, a choice, and its branch. */
export const EVENTS = bytesOf(
  '\x04\x08{\x06',
  rubyInt(1),
  rubyArray(
    rubyCommand(101, rubyText('Actor1'), rubyInt(2)),
    rubyCommand(401, ['I', rubyText('Hello'), '\x06:', rubyRun('E'), 'T']),
    rubyCommand(102, rubyArray(rubyText('Yes')), ['u:', rubyRun('Table'), rubyRun('data')]),
    rubyCommand(402, rubyInt(0), rubyText('Yes')),
  ),
);

export const SCRIPTS = bytesOf(
  '\x04\x08[\x07',
  ['Game: Main', ''].map((title) => ['[\x08i\x06', rubyText(title), '"', rubyRun(deflateSync(title && 'puts 1\r\n'))]),
);

function hashedTranslation() {
  // The first is packed with smaz: four literals, then " ", "the", " d", "o" and "or", and a literal NUL.
  const stored = [
    bytesOf('\xff\x03Open\x00\x01\xa5\x06\x2a\xfe\0'),
    Buffer.from(`${TEXTS[1]}\0`),
    bytesOf(`${TEXTS[2]}\0`),
  ];
  const elements = stored.flatMap(({ length }, index) => [
    index + 1,
    starts(stored)[index],
    length,
    index ? length : 14,
  ]);
  const tables = { hash_table: variant.ints([0]), bucket_table: variant.ints([3, 1, ...elements]) };
  return godotResource([['PHashTranslation', { ...tables, strings: variant.bytes(bytesOf(stored)) }]]);
}

function scene(options) {
  const nodes = INDICES.flatMap((value, index) => [index ? 0 : -1, 0, 0, 2 + index, -1, 1, 1, value, 0]);
  const _bundled = variant.dictionary({
    names: variant.strings(['Label', 'text', 'Menu', 'Title', 'Hint']),
    nodes: variant.ints(nodes),
    variants: variant.array(DISTINCT.map(variant.string)),
  });
  return godotResource(
    [
      ['Script', { 'script/source': variant.string('extends Node') }],
      ['PackedScene', { _bundled }],
    ],
    options,
  );
}

const UTF8_HEADER = 'Content-Type: text/plain; charset=UTF-8\n';
const utf8Texts = DISTINCT.map((text) => Buffer.from(text));

/** By converter, then by file name. */
export const TABLES = {
  'unreal-locres': Object.fromEntries([0, 1, 2, 3].map((version) => [`v${version}.locres`, locres(version)])),
  'bethesda-strings': { 'a.STRINGS': bethesda(utf8Texts, INDICES), 'a.dlstrings': bethesda(utf8Texts, INDICES, true) },
  'gta-gxt': { 'iii.gxt': gxt('iii'), 'vc.gxt': gxt('vc'), 'sa.gxt': gxt('sa') },
  'westwood-csf': { 'a.csf': csf(TEXTS.map((text, index) => [`GUI:${index}`, text])) },
  'valve-captions': { 'v1.dat': captions(1), 'v2.dat': captions(2) },
  'gettext-mo': { 'a.mo': mo([['', UTF8_HEADER], ...TEXTS.map((text, index) => [`id${index}`, Buffer.from(text)])]) },
  'renpy-rpyc': { 'a.rpyc': rpyc(true), 'old.rpyc': rpyc(false) },
  'rpg-maker-data': {
    'Items.rxdata': bytesOf('\x04\x08[\x090', DISTINCT.map(rubyText).map(rubyItem), rubyItem('@\x07')),
  },
  'godot-text': {
    'a.translation': hashedTranslation(),
    'a.scn': scene({}),
    'compressed.scn': scene({ isCompressed: true }),
    'plain.res': godotResource([
      ['Translation', { messages: variant.strings(TEXTS.flatMap((text, index) => [`k${index}`, text])) }],
    ]),
  },
};
