/** The fields of one 128-bit block, from the lowest bit up. */
export class BlockBits {
  /** With a spare word, so that a field may span two. */
  readonly words: Int32Array = new Int32Array(5);
  position = 0;

  load(view: DataView, at: number): void {
    for (let word = 0; word < 4; word++) this.words[word] = view.getInt32(at + word * 4, true);
    this.position = 0;
  }

  read(bits: number): number {
    const word = this.position >> 5;
    const shift = this.position & 31;
    this.position += bits;
    return ((this.words[word] >>> shift) | ((this.words[word + 1] << 1) << (31 - shift))) & ((1 << bits) - 1);
  }

  clear(): void {
    this.words.fill(0);
    this.position = 0;
  }

  write(value: number, bits: number): void {
    const word = this.position >> 5;
    const shift = this.position & 31;
    this.position += bits;
    this.words[word] |= value << shift;
    this.words[word + 1] |= (value >>> 1) >>> (31 - shift);
  }

  store(view: DataView, at: number): void {
    for (let word = 0; word < 4; word++) view.setInt32(at + word * 4, this.words[word], true);
  }
}
