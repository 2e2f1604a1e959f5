import { deflateSync, gzipSync } from 'node:zlib';
import { describeFile, guessLayout, openArchive } from '../../../src/index.js';
import { archiveSignatures } from '../../../src/scan/archives.js';
import { MEASURES } from '../../../src/scan/lengths/index.js';
import { STREAMS } from '../../../src/scan/streams.js';
import { dice, png, wav } from '../../guess/contents.js';
import { buildArchive, inventFormat } from '../../guess/layouts.js';
import { bytesOf, noise } from '../../support/bytes.js';

const TEXT = Buffer.from('a line of text\n'.repeat(40));
const SMALL_NUMBERS = Uint8Array.from(noise(160), (byte, at) => (at % 4 === 0 ? byte % 40 : 0));

/** Every signature that a scan knows, with small numbers after it, so that each measure is entered. */
const signedSeeds = () =>
  [...[...MEASURES, ...STREAMS].map(({ magic, at }) => ({ bytes: magic[0], at })), ...archiveSignatures()].map(
    ({ bytes, at = 0 }) => bytesOf(new Uint8Array(at), bytes, SMALL_NUMBERS),
  );

export default [
  {
    name: 'scan',
    seeds: () => [
      bytesOf(noise(9), png(dice(1), 80), wav(dice(1), 60), deflateSync(TEXT), gzipSync(TEXT)),
      ...signedSeeds(),
    ],
    async run(input) {
      const archive = await openArchive(input, { format: 'scan' });
      for (const entry of archive.entries) await archive.read(entry);
    },
  },
  { name: 'identify', seeds: () => [png(dice(1), 80), ...signedSeeds()], run: (input) => describeFile(input) },
  {
    name: 'guess',
    async seeds() {
      const formats = Array.from({ length: 24 }, (_, seed) => inventFormat(seed + 1));
      const archives = await Promise.all(
        formats.map((format, seed) => buildArchive(format, seed, { most: 8, largest: 120 })),
      );
      return archives.map(({ data }) => data);
    },
    run: (input) => guessLayout(input),
  },
];
