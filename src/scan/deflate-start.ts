const CHECKED_SYMBOLS = 48;

/**
 * Whether bytes may be the start of a deflate stream. zlib's two-byte header turns up every 16 kB by chance, and
 * starting an inflater for each would take longer than the whole search.
 */
export function mayStartDeflate(bytes: Uint8Array): boolean {
  let position = 0;
  const bits = (count: number): number => {
    let value = 0;
    for (let bit = 0; bit < count; bit++, position++) value |= ((bytes[position >> 3] >> (position & 7)) & 1) << bit;
    return value;
  };
  const isLast = bits(1) === 1;
  const type = bits(2);
  if (type === 0) return (bytes[1] ^ bytes[3]) === 0xff && (bytes[2] ^ bytes[4]) === 0xff;
  if (type === 1) return hasFixedSymbols(bits, isLast);
  if (type === 3 || bits(5) > 29 || bits(5) > 29) return false;
  // The code for the code lengths must be complete.
  let room = 128;
  for (let count = bits(4) + 4; count > 0; count--) room -= (128 >> bits(3)) & 127;
  return room === 0;
}

/** Whether the first matches reach no further back than there is output. */
function hasFixedSymbols(bits: (count: number) => number, isLast: boolean): boolean {
  const code = (count: number, start = 0): number => (count === 0 ? start : code(count - 1, 2 * start + bits(1)));
  let output = 0;
  for (let symbols = 0; symbols < CHECKED_SYMBOLS; symbols++) {
    let symbol = code(7);
    if (symbol === 0) return output > 0 || !isLast;
    if (symbol > 23) {
      symbol = code(1, symbol);
      if (symbol >= 200) bits(1);
      if (symbol < 192 || symbol >= 200) {
        output++;
        continue;
      }
      symbol -= 168;
    }
    if (symbol > 29) return false;
    const lengthBits = symbol < 9 || symbol === 29 ? 0 : (symbol - 5) >> 2;
    bits(lengthBits);
    const slot = code(5);
    const distanceBits = Math.max((slot >> 1) - 1, 0);
    const distance = (slot < 2 ? slot : (2 + (slot & 1)) << distanceBits) + bits(distanceBits) + 1;
    if (distance > output) return false;
    output += symbol === 29 ? 258 : 11 + (8 << lengthBits);
  }
  return true;
}
