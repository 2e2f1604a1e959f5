import { describe, expect, it } from 'vitest';
import { filesOf, printed } from './run.js';

// What QuickBMS's manual promises and the recorded cases do not show. Expected values are QuickBMS's, C's or OpenSSL's.

it.each([
  ['-100 u= 3', 3],
  ['-100 =u 3', 3],
  ['-100 u>>= 3', 536_870_899],
  ['7 ?exp2 0', 128],
  ['-11 ?ilogb 0', 3],
  ['7 ?ldexpf 2', 28],
  ['-11 ?fabs 4', 11],
  ['7 ?remainder 2', -1],
  ['5 ?copysignl -3', -5],
  ['5 ?fdim -3', 8],
  ['5 ?fmaxf 9', 9],
  ['7 ?fma 2', 21],
  ['7 ?tgamma 0', 720],
  ['7 ?lgamma 0', 6],
  ['7 ?erf 0', 1],
  ['5 ?pow -3', 0],
  ['7 ?powf 2', 49],
])('Math %s', async (sum, result) => {
  const [left, ...rest] = sum.split(' ');
  expect(await printed(`math A = ${left}\nmath A ${rest.join(' ')}\nprint "%A%"`)).toBe(String(result));
});

it.each([
  ['before', -1],
  ['append', 0],
  ['"Overwrite"', 1],
  ['insert', 2],
])('Append %s is Append %i', async (word, number) => {
  const script = (
    mode,
  ) => `set MEMORY_FILE binary "abcdef"\ngoto 2 MEMORY_FILE\nappend ${mode}\nputdstring "XY" 2 MEMORY_FILE\nappend
    get SIZE asize MEMORY_FILE\nlog out 0 SIZE MEMORY_FILE`;
  expect(await filesOf(script(word))).toEqual({ out: ['XYabcdef', 'abcdefXY', 'abXYef', 'abXYcdef'][number + 1] });
});

it.each([
  [0, '0 8'],
  [2, '2 10'],
  [17, '2 9'],
  [18, '196610 12'],
  [12, '7 18'],
])('a variant of type %i', async (type, result) => {
  const input = `${String.fromCharCode(type)}\0\0\0\0\0\0\0\x02\0\x03\0\0\0\0\0\x07\0`;
  expect(await printed('get V variant\nsavepos P\nprint "%V% %P%"', input)).toBe(result);
});

describe('Encryption', () => {
  const through = async (line, hex) => {
    const { out } = await filesOf(
      `encryption ${line}\nlog out 0 ${hex.length / 2}`,
      Buffer.from(hex, 'hex').toString('latin1'),
    );
    return out;
  };

  it.each([
    ['cast5 0123456789abcdef', '6788ae9dccf868a61302786a685b6344'],
    ['cast5_cbc 0123456789abcdef', '6788ae9dccf868a61302786a685b6344'],
    ['rc2 0123456789abcdef', 'def9a68bc89f436d6046d9d6d74cfb4c'],
    ['rc2_40_cbc 01234', '2bc249064b65f75a2efbeb6662de1fbe'],
    ['rc2_64_cbc 01234567', 'e252e5a5595576e1b6d2a62536b3b5d6'],
    ['des_ede 0123456789abcdef', '8b78dfc76135add130c632c1a9083412'],
    ['des_ede2 0123456789abcdef', '8b78dfc76135add130c632c1a9083412'],
    ['des_ede3 0123456789abcdefghijklmn', '0c5ff1d3c1878293a9edd0a2eb379f18'],
  ])('%s with an IV is CBC', async (line, hex) => {
    const [name, key] = line.split(' ');
    expect(await through(`${name} "${key}" "ivecivec"`, hex)).toBe('sixteen letters.');
  });

  it.each([
    ['cast5', '0123456712', '7ac816d16e9b302e', '0123456789abcdef'],
    ['ice', 'deadbeef01234567', 'de240d83a00a9cc0', 'fedcba9876543210'],
    ['ice', 'deadbeef01234567'.repeat(2), '7d6ef1ef30d47a96', 'fedcba9876543210'],
    ['ice', '00112233445566778899aabbccddeeff'.repeat(2), 'f94840d86972f21c', 'fedcba9876543210'],
  ])('%s gives the published vector for the key %s', async (name, key, hex, plain) => {
    const out = await through(`${name} "${key.replace(/../g, '\\x$&')}"`, hex);
    expect(Buffer.from(out, 'latin1').toString('hex')).toBe(plain);
  });
});
