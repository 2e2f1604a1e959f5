import assert from 'node:assert';
import { crc32 } from 'node:zlib';
import { bytesOf, le16, le32, noise } from '../../support/bytes.js';
import { digest, groupsOf, lengthOf, reader } from './common.js';

const partName = (part) => `test_${String(part).padStart(3, '0')}.vpk`;

/** With `parts`, the files take turns among that many part files and the directory file. */
export function buildVpk(files, { version = 2, parts = 0, preload = 0, signed = false, signatureHead = false } = {}) {
  const data = Array.from({ length: parts + 1 }, () => []);
  const rows = files.map(({ name, content }, index) => {
    const [, folder = ' ', stem, extension = ' '] = /^(?:(.*)\/)?([^.]*)(?:\.(.*))?$/.exec(name);
    const [head, rest] = [content.subarray(0, preload), content.subarray(preload)];
    const slot = index % data.length;
    const place = [le16(slot === parts ? 0x7fff : slot), le32(lengthOf(data[slot])), le32(rest.length)];
    data[slot].push(rest);
    return {
      folder,
      extension,
      bytes: [stem, '\0', le32(crc32(content)), le16(head.length), place, le16(0xffff), head],
    };
  });
  const list = (values, keyOf, encode) => [
    groupsOf(values, keyOf).map(([key, group]) => [key, '\0', encode(group)]),
    '\0',
  ];
  const ofFolder = (group) => [group.map((row) => row.bytes), '\0'];
  const tree = bytesOf(
    list(
      rows,
      (row) => row.extension,
      (group) => list(group, (row) => row.folder, ofFolder),
    ),
  );
  const embedded = bytesOf(data.pop());
  const used = data.slice(0, files.length).map((part) => bytesOf(part));
  const header = [le32(0x55aa1234), le32(version), le32(tree.length)];
  let directory = bytesOf(header, tree, embedded);
  if (version === 2) {
    const hashes = bytesOf(used.map((part, index) => [le32(index), le32(0), le32(part.length), digest('md5', part)]));
    const head = signatureHead && [0x55aa1234, 1, signed ? 8 : 0, signed ? 16 : 0, 0].map(le32);
    const keyed = head ? [noise(8), noise(16)] : [le32(8), noise(8), le32(16), noise(16)];
    const signature = bytesOf(head || [], signed ? keyed : []);
    const sizes = [embedded.length, hashes.length, 48, head ? 20 : signature.length].map(le32);
    const body = bytesOf(header, sizes, tree, embedded, hashes, digest('md5', tree), digest('md5', hashes));
    directory = bytesOf(body, digest('md5', body), signature);
  }
  if (parts === 0) return directory;
  return { 'test_dir.vpk': directory, ...Object.fromEntries(used.map((part, index) => [partName(index), part])) };
}

export function parseVpk(bytes, files = {}) {
  const input = reader(bytes, 4);
  const [version, treeSize] = [input.number(4), input.number(4)];
  const [dataSize, hashesSize] = version === 2 ? [0, 1, 2, 3].map(() => input.number(4)) : [];
  const dataStart = input.at + treeSize;
  const dataOf = (part) => (part === 0x7fff ? bytes.subarray(dataStart) : files[partName(part)]);
  const contents = new Map();
  for (let extension = input.text(); extension; extension = input.text()) {
    for (let folder = input.text(); folder; folder = input.text()) {
      for (let stem = input.text(); stem; stem = input.text()) {
        const [crc, preload, part, offset, length] = [4, 2, 2, 4, 4, 2].map(input.number);
        const content = bytesOf(input.bytes(preload), length ? dataOf(part).subarray(offset, offset + length) : []);
        assert.equal(crc32(content), crc);
        contents.set(`${folder}/${stem}.${extension}`, content);
      }
    }
  }
  assert.equal(input.at, dataStart);
  if (version === 1) return contents;
  for (input.at += dataSize; input.at < dataStart + dataSize + hashesSize; ) {
    const [part, offset, length] = [4, 4, 4].map(input.number);
    assert.deepEqual(input.bytes(16), digest('md5', dataOf(part).subarray(offset, offset + length)));
  }
  const whole = digest('md5', bytes.subarray(0, input.at + 32));
  assert.deepEqual(input.bytes(48).subarray(32), whole);
  return contents;
}
