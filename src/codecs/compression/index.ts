import { type Registration, Registry } from '../registry.js';
import type { Codec } from '../types.js';
import type { Form } from './lzma/header.js';

type Load = () => Promise<Codec>;

/** `names` are separated by spaces. */
function decodeOnly(names: string, load: Load): Registration<Codec>[] {
  return [{ names: names.split(' '), writes: false, load }];
}

/** Scripts reach an encoder by adding `_compress` to its name, which makes packing the "decoding". */
function both(names: string, load: Load): Registration<Codec>[] {
  const packer = decodeOnly(names.replace(/\S+/g, '$&_compress'), async () => {
    const codec = await load();
    await codec.loadEncoder?.();
    const { encode } = codec as Required<Codec>;
    return { decode: (input, _, spec) => encode(input, spec) };
  });
  return [{ names: names.split(' '), writes: true, load }, ...packer];
}

function from<Module extends Record<Name, Codec>, Name extends string>(load: () => Promise<Module>, name: Name): Load {
  return async () => (await load())[name];
}

const deflate = () => import('./deflate.js');
const lzma = () => import('./lzma/index.js');
const lzss = () => import('./lzss.js');
const lzo1x = () => import('./lzo1x.js');
const bzip2 = () => import('./bzip2/index.js');
const nintendo = () => import('./nintendo.js');
const refpack = () => import('./refpack.js');
const nrv2 = () => import('./nrv2.js');
const rnc = () => import('./rnc.js');
const bpe = () => import('./bpe.js');
const lzhuf = () => import('./lzhuf.js');
const lha = () => import('./lha.js');
const prs = () => import('./prs.js');
const quickLz = () => import('./quicklz.js');
const flagged = () => import('./games/flagged.js');
const byteCodes = () => import('./games/byte-codes.js');
const chunked = () => import('./games/chunked.js');
const text = () => import('./text.js');

const LZMA_FORMS: [suffix: string, form: Omit<Form, 'version'>][] = [
  ['', {}],
  ['_86head', { sizeBytes: 8 }],
  ['_86dec', { filterByte: true }],
  ['_86dechead', { filterByte: true, sizeBytes: 8 }],
  ['_efs', { zipPrefix: true }],
];

/** Each form also comes without its properties, named with a final 0. The first version's `_` is optional. */
function lzmaFamily(prefix: string, version: 1 | 2): Registration<Codec>[] {
  const register = (suffix: string, form: Omit<Form, 'version'>): Registration<Codec>[] => {
    const alias = version === 1 && suffix ? ` ${prefix}${suffix.slice(1)}` : '';
    return both(prefix + suffix + alias, async () => (await lzma()).lzmaCodec({ ...form, version }));
  };
  return [
    ...LZMA_FORMS.flatMap(([suffix, form]) => [
      ...register(suffix, form),
      ...register(`${suffix || '_'}0`, { ...form, bare: true }),
    ]),
    ...both(`${prefix}_dynamic`, async () => (await lzma()).dynamicLzmaCodec(version)),
  ];
}

export const codecs: Registry<Codec> = new Registry('codec', () =>
  [
    both('zlib zlib1', from(deflate, 'zlib')),
    both('deflate inflate', from(deflate, 'deflate')),
    both('zlib_noerror', from(deflate, 'zlibNoError')),
    both('deflate_noerror', from(deflate, 'deflateNoError')),
    both('unzip_dynamic zlib_dynamic', from(deflate, 'unzipDynamic')),
    both('gzip gzip_strict', async () => (await import('./gzip.js')).gzip),
    both('deflate64', async () => (await import('./deflate64.js')).deflate64),
    lzmaFamily('lzma', 1),
    both('msf', async () => (await lzma()).lzmaCodec({ version: 1, bare: true })),
    lzmaFamily('lzma2', 2),
    both('lzss', from(lzss, 'lzss')),
    both('lzss0 puyo_lz01 saint_seya', from(lzss, 'lzss0')),
    both('lz4', async () => (await import('./lz4.js')).lz4),
    both('lz4f', async () => (await import('./lz4-frame.js')).loadLz4Frame()),
    both('lzo1x', from(lzo1x, 'lzo1x')),
    both('lzo1y', from(lzo1x, 'lzo1y')),
    both('lzo1z', from(lzo1x, 'lzo1z')),
    both('lzo2a', async () => (await import('./lzo2a.js')).lzo2a),
    both('xmemdecompress xmemlzx', async () => (await import('./lzx/index.js')).xmem),
    both('lz77wii nitrosdk', from(nintendo, 'lz77wii')),
    both('lz77wii_raw10', from(nintendo, 'raw10')),
    both('lz77wii_raw11', from(nintendo, 'raw11')),
    both('lz77wii_raw30', from(nintendo, 'raw30')),
    both('yaz0 szs', from(nintendo, 'yaz0')),
    both('dk2 ea refpack xrefpack qfs', from(refpack, 'refpack')),
    both('dbpf xrefpack0', from(refpack, 'bareRefpack')),
    both('explode pkware blast implode pkware_dcl', async () => (await import('./dcl.js')).dcl),
    both('ppmd ppmdi', async () => (await import('./ppmd/index.js')).ppmd),
    both('zstd', async () => (await import('./zstd.js')).loadZstd()),
    both('bzip2', from(bzip2, 'bzip2')),
    both('bzip2_file', from(bzip2, 'bzip2File')),
    both('snappy', async () => (await import('./snappy.js')).snappy),
    both('brotli', async () => (await import('./brotli.js')).brotli),
    both('lzf lzfx fastlz fastlzah evolution darksector_nochunks', async () => (await import('./lzf.js')).lzf),
    both('nislzs', async () => (await import('./nislzs.js')).nisLzs),
    (['nrv2b', 'nrv2d', 'nrv2e'] as const).flatMap((name) => decodeOnly(name, from(nrv2, name))),
    decodeOnly('rnc rncb', from(rnc, 'rnc')),
    decodeOnly('rnc2', from(rnc, 'rnc2')),
    decodeOnly('bpe', from(bpe, 'bpe')),
    decodeOnly('yuke_bpe', from(bpe, 'yukeBpe')),
    decodeOnly('lzah lzhuf lha_lh1', from(lzhuf, 'lzhuf')),
    decodeOnly('lzhufxr stalker_lza', from(lzhuf, 'stalker')),
    decodeOnly('pp20', async () => (await import('./powerpacker.js')).powerPacker),
    decodeOnly('shrink unshrink', async () => (await import('./shrink.js')).shrink),
    decodeOnly('oodle', async () => (await import('./oodle.js')).loadOodle()),
    decodeOnly('zip_implode', async () => (await import('./zip-implode.js')).zipImplode),
    [1, 2, 3, 4].flatMap((factor) =>
      decodeOnly(`reduce${factor}`, async () => (await import('./reduce.js')).reduceCodec(factor)),
    ),
    both('crilayla', async () => (await import('./crilayla.js')).crilayla),
    both('fallout_lzss', async () => (await import('./fallout-lzss.js')).falloutLzss),
    both('mpq_file', async () => (await import('./mpq/index.js')).mpq),
    both('yay0_file', async () => (await import('./yay0.js')).yay0File),
    decodeOnly('pbo_lzss', async () => (await import('./pbo-lzss.js')).pboLzss),
    both('mslzss', from(lzss, 'szdd')),
    both('prs', from(prs, 'prs')),
    both('prs_8ing', from(prs, 'eighting')),
    both('quicklz blackdesert', from(quickLz, 'quickLz')),
    both('lzrw1', from(flagged, 'lzrw1')),
    both('ea_comp', from(flagged, 'lzrw1a')),
    both('coreonline', from(flagged, 'coreOnline')),
    both('darkstone', from(flagged, 'darkstone')),
    both('lbalzss1', from(flagged, 'littleBigAdventure1')),
    both('lbalzss2', from(flagged, 'littleBigAdventure2')),
    both('lzrs_asobo', from(flagged, 'asobo')),
    both('mohlzss', from(flagged, 'medalOfHonor')),
    both('sega_lzs2', from(flagged, 'segaLzs2')),
    both('wp16', from(flagged, 'wp16')),
    both('yakuza', from(flagged, 'yakuza')),
    ([1, 2, 3] as const).flatMap((method) => both(`slz_0${method}`, async () => (await flagged()).triAce(method))),
    decodeOnly('aplib', async () => (await import('./aplib.js')).aplib),
    decodeOnly('compress uncompress', async () => (await import('./unix-compress.js')).unixCompress),
    decodeOnly('ds_blz', async () => (await import('./backwards-lz.js')).backwardsLz),
    decodeOnly('ds_huf', from(nintendo, 'raw28')),
    decodeOnly('doboz', from(quickLz, 'doboz')),
    decodeOnly('lha_lh5 lha_lh4 lzhlib', async () => (await lha()).lhaCodec(13)),
    decodeOnly('lha_lh6', async () => (await lha()).lhaCodec(15)),
    decodeOnly('lha_lh7', async () => (await lha()).lhaCodec(16)),
    decodeOnly('lha_lz5', from(lha, 'larc')),
    decodeOnly('dr12ae', from(byteCodes, 'danganronpa')),
    decodeOnly('ea_jdlz', from(byteCodes, 'jdlz')),
    decodeOnly('lzrrv', from(byteCodes, 'ridgeRacer')),
    decodeOnly('mohrle', from(byteCodes, 'packBits')),
    decodeOnly('mzx', from(byteCodes, 'mzx')),
    decodeOnly('rfpk', from(byteCodes, 'rfpk')),
    decodeOnly('rlew', from(byteCodes, 'wordRuns')),
    decodeOnly('wolf', from(byteCodes, 'dxLibrary')),
    decodeOnly('yappy', from(byteCodes, 'yappy')),
    decodeOnly('ykcmp', from(byteCodes, 'ykcmp')),
    decodeOnly('cpk', from(chunked, 'cpk')),
    decodeOnly('darksector', from(chunked, 'darkSector')),
    decodeOnly('lz2k', from(chunked, 'lz2k')),
    decodeOnly('lz4x', from(chunked, 'lz4Legacy')),
    decodeOnly('lzlib', from(chunked, 'lzip')),
    decodeOnly('mszip', from(chunked, 'mszip')),
    decodeOnly('sfl_block', from(chunked, 'sflBlock')),
    decodeOnly('sfl_block_chunked', from(chunked, 'sflChunks')),
    decodeOnly('uclpack', from(chunked, 'uclPack')),
    both('base64', from(text, 'base64')),
    both('hex', from(text, 'hex')),
    decodeOnly('byte2hex', from(text, 'byteToHex')),
  ].flat(),
);
