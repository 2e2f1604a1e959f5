import { unzipSync } from 'fflate';
import { crytekCgf } from '../../src/formats/crytek/index.js';
import { microproseCat } from '../../src/formats/microprose-cat/index.js';
import { snowyArf } from '../../src/formats/snowy-arf.js';
import { zip } from '../../src/formats/zip/index.js';
import { buildArf, buildCat, buildCgf, buildZip, parseArf, parseCat, parseCgf } from '../support/builders.js';
import { describeContract } from './contract.js';

for (const alignment of [1, 2048]) {
  describeContract({
    format: microproseCat,
    label: `aligned to ${alignment}`,
    build: (files) => buildCat(files, { alignment }),
    parse: parseCat,
    name: (index) => `${String(index).padStart(4, '0')}.wvl`,
  });
}

describeContract({
  format: snowyArf,
  build: buildArf,
  parse: parseArf,
  name: (index) => `gfx/${'a'.repeat(index)}.dds`,
});

for (const [version, tableLast] of [
  [0x744, true],
  [0x744, false],
  [0x745, false],
  [0x746, false],
]) {
  const chunkOf = ({ content }, id) => ({ type: 0xcccc0001, version: 0x744, id, content });
  describeContract({
    format: crytekCgf,
    variant: `0x${version.toString(16)}`,
    label: `0x${version.toString(16)}, table ${tableLast ? 'last' : 'first'}`,
    build: (files) => buildCgf(files.map(chunkOf), { version, tableLast }),
    parse: parseCgf,
    mayEndEarly: version === 0x744 && !tableLast,
    disguises: version === 0x744 && !tableLast ? ['signature'] : undefined,
    name: (index) => `${String(index).padStart(4, '0')}_Helper_0744.bin`,
  });
}

for (const options of [
  {},
  { descriptors: true, comment: 'PK\x05\x06 is no end' },
  { zip64: true },
  { prefix: 'MZ program' },
]) {
  describeContract({
    format: zip,
    label: Object.keys(options).join(', '),
    disguises: options.prefix ? [] : undefined,
    build: (files) => buildZip(files, options),
    // fflate takes no prefix, and would take the comment for the end.
    parse: options.prefix || options.comment ? undefined : (bytes) => Object.values(unzipSync(bytes)),
    name: (index) => `folder${index % 2}/file${index}.bin`,
  });
}
