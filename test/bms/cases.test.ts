import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { command } from '../../src/cli/commands/bms.js';
import { reportFailures } from '../../src/cli/report.js';
import { GrafsError } from '../../src/io/index.js';
import { sandbox } from '../support/cli.js';
import { hasShared, samples, sha256, sharedPath } from '../support/samples.js';

vi.mock('../../src/cli/report.js');

/** Why each case that is meant to fail must fail, by its name. */
const REASONS = [
  [/size-too-small/, /holds more than the stated/],
  [/zlib-truncated/, /ends too early/],
  [/^comtype-unknown/, /the codec "nosuchcodec" is not supported/],
  [/^(clog|comtype)-/, /the compressed data is damaged/],
  [/^eof-|unterminated|past-end|out-of-range/, /the script (reads|goes) .* ends at \d+/],
  [/^function-missing/, /there is no function/],
  [/^get-unknown-type/, /is not a type/],
  [/^string-printf/, /needs more values/],
  [/single-operand|missing-argument/, /needs at least \d arguments/],
  [/^math-invalid-operator/, /is not a Math operator/],
  [/^open-missing/, /is not beside the archive/],
  [/^open-unopened/, /has not been opened/],
  [/bad-escape/, /is not a known escape/],
  [/unknown-command/, /is not a command/],
];

/** Runs `grafs bms -o` in this process, and describes what it wrote. */
async function run(script, input) {
  const box = sandbox({ 'out/.grafs': '' });
  vi.mocked(reportFailures).mockClear();
  const status = await command.main(['-o', '-Q', script, input, box.path('out')]).catch((error) => {
    if (error instanceof GrafsError) return error.message;
    throw error;
  });
  const describeFile = (path) => [
    path,
    { size: box.read(`out/${path}`).length, sha256: sha256(box.read(`out/${path}`)) },
  ];
  return { status, files: Object.fromEntries(box.list('out').map(describeFile)) };
}

describe.skipIf(!hasShared)('what QuickBMS was recorded doing', () => {
  it.each(hasShared ? readdirSync(sharedPath('bms/cases')) : [])('%s', async (name) => {
    const path = (file) => sharedPath('bms/cases', name, file);
    const expected = JSON.parse(readFileSync(path('expected.json'), 'utf8'));
    const { status, files } = await run(path('script.bms'), path('input.bin'));
    if (expected.ok) expect({ status, files }).toEqual({ status: 0, files: expected.files });
    else {
      const failures = vi.mocked(reportFailures).mock.calls.flatMap(([, listed]) => listed.map(({ reason }) => reason));
      expect(status === 1 ? failures.join() : status).toMatch(REASONS.find(([pattern]) => pattern.test(name))[1]);
      expect(files).toMatchObject(expected.files);
    }
  });

  // GRAFS_PUBLIC_SCRIPTS names a folder with a checkout of each public collection, as OWNER+NAME.
  const collections = process.env.GRAFS_PUBLIC_SCRIPTS;
  const pairs = hasShared && collections ? JSON.parse(readFileSync(sharedPath('bms/pairs.json'), 'utf8')) : [];
  for (const { script, archive, files } of pairs) {
    const sample = samples(archive).find(({ file }) => file === archive);
    if (!sample) continue;
    it(`${script.path} on ${archive}`, async () => {
      const path = `${collections}/${script.repo.replace('/', '+')}/${script.path}`;
      expect(await run(path, sample.location)).toEqual({ status: 0, files });
    });
  }
});
